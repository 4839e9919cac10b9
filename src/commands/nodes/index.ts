import type { Area } from '../framework';

export const nodes: Area = { title: 'Nodes', commands: [] };
