import type { Area } from '../framework';
import { debugCopy } from './debug-copy';
import { copyEnvironment, environment, revealEnvironment } from './environment';

export const develop: Area = {
  title: 'Your code and the cluster',
  commands: [environment, revealEnvironment, copyEnvironment, debugCopy],
};
