import { HELM_SETTING } from '../../editor/helm/program';
import { VALUES_SCHEME } from '../../editor/helm/values';
import type { Area } from '../framework';
import { getRelease, listReleasesCommand, releaseHistoryCommand } from './read';
import { rollbackRelease, uninstallRelease, upgradeRelease } from './write';

export const releases: Area = {
  title: 'Helm',
  commands: [
    listReleasesCommand,
    getRelease,
    releaseHistoryCommand,
    upgradeRelease,
    rollbackRelease,
    uninstallRelease,
  ],
  activationEvents: [`onFileSystem:${VALUES_SCHEME}`],
  settings: {
    [HELM_SETTING]: {
      markdownDescription:
        'The helm executable, version 3.14 or later. It is not needed to read releases.',
      type: 'string',
      default: 'helm',
      scope: 'machine-overridable',
      restricted: true,
    },
  },
};
