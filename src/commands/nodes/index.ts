import { POD_DEFAULTS } from '../../editor/pods/settings';
import type { Area } from '../framework';
import { cordon, uncordon } from './cordon';
import { drainNodes } from './drain';
import { nodeShell } from './shell';
import { taint, untaint } from './taint';

export const nodes: Area = {
  title: 'Nodes',
  commands: [cordon, uncordon, drainNodes, taint, untaint, nodeShell],
  settings: {
    'kubeops.nodeShell.privileged': {
      type: 'boolean',
      default: POD_DEFAULTS['nodeShell.privileged'],
      restricted: true,
      markdownDescription:
        'Make the pod of **Open Node Shell…** privileged, which `dmesg`, `iptables` and `mount` need.',
    },
  },
};
