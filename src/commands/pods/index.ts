import { FILE_SCHEME } from '../../editor/pods/container-files';
import { POD_DEFAULTS } from '../../editor/pods/settings';
import { HAS_FORWARDS } from '../../tree/forwards';
import { FORWARDS_VIEW } from '../../tree/view-ids';
import type { Area } from '../framework';
import { copyFromCommand, copyToCommand, refreshFiles } from './copy';
import { debug } from './debug';
import { execCommand, terminal } from './exec';
import { copyForwardAddress, openForward, portForward, stopForward } from './forward';
import { logs, showLogs, showLogsByLabel } from './logs';
import { browseVolume } from './volume';

export const pods: Area = {
  title: 'Inside pods',
  commands: [
    showLogs,
    showLogsByLabel,
    logs,
    terminal,
    execCommand,
    debug,
    copyToCommand,
    copyFromCommand,
    refreshFiles,
    browseVolume,
    portForward,
    openForward,
    copyForwardAddress,
    stopForward,
  ],
  views: [{ id: FORWARDS_VIEW, name: 'Port Forwards', when: HAS_FORWARDS }],
  activationEvents: [`onFileSystem:${FILE_SCHEME}`, 'onWebviewPanel:kubeops.logs'],
  settings: {
    'kubeops.logs.tailLines': {
      type: 'integer',
      minimum: 0,
      default: POD_DEFAULTS['logs.tailLines'],
      markdownDescription: 'How many past lines of each container a log view starts with.',
    },
    'kubeops.logs.maxLines': {
      type: 'integer',
      minimum: 100,
      default: POD_DEFAULTS['logs.maxLines'],
      markdownDescription:
        'The most lines that a log view keeps. Older ones are dropped and counted.',
    },
    'kubeops.logs.maxMegabytes': {
      type: 'number',
      minimum: 1,
      default: POD_DEFAULTS['logs.maxMegabytes'],
      markdownDescription: 'The most text that a log view keeps.',
    },
    'kubeops.debug.image': {
      type: 'string',
      default: POD_DEFAULTS['debug.image'],
      restricted: true,
      markdownDescription:
        'The image of the ephemeral container that **Debug** adds, and of the helper pod for a node shell or a PVC. It must have `sh`.',
    },
  },
};
