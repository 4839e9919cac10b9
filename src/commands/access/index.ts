import type { Area } from '../framework';
import { canI, canSubject, whoCan } from './can';
import { showPermissions, showSubjectPermissions } from './permissions';

export const access: Area = {
  title: 'Permissions',
  commands: [canI, canSubject, whoCan, showPermissions, showSubjectPermissions],
};
