import type { Area } from '../framework';

export const objects: Area = { title: 'Objects', commands: [] };
