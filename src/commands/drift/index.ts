import { DRIFT_SETTING } from '../../editor/drift/drift-view';
import type { Area } from '../framework';
import { checkDriftCommand } from './check';
import { removeField } from './remove-field';

export const drift: Area = {
  title: 'Drift',
  commands: [checkDriftCommand, removeField],
  settings: {
    [DRIFT_SETTING]: {
      type: 'boolean',
      default: true,
      scope: 'resource',
      markdownDescription:
        'Show how an open manifest differs from its target cluster, once that is connected. This sends dry runs.',
    },
  },
};
