import type { Area } from '../framework';

export const develop: Area = {
  title: 'Your code and the cluster',
  commands: [],
};
