import type { Area } from '../framework';
import { cordon, uncordon } from './cordon';
import { drainNodes } from './drain';
import { taint, untaint } from './taint';

export const nodes: Area = {
  title: 'Nodes',
  commands: [cordon, uncordon, drainNodes, taint, untaint],
};
