import { SCHEMAS_SETTING } from '../../editor/language/setting';
import type { Area } from '../framework';
import { validateManifest } from './validate';

export const language: Area = {
  title: 'Writing manifests',
  commands: [validateManifest],
  settings: {
    [SCHEMAS_SETTING]: {
      markdownDescription:
        'Use schemas for completion, hover, navigation and checks in manifests and charts. If this is off, only broken YAML and removed API versions are marked.',
      type: 'boolean',
      default: true,
      scope: 'resource',
    },
  },
};
