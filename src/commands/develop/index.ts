import type { Area } from '../framework';
import { debugCopy } from './debug-copy';

export const develop: Area = {
  title: 'Your code and the cluster',
  commands: [debugCopy],
};
