import type { Area } from '../framework';

export const health: Area = { title: 'Health', commands: [] };
