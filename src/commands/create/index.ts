import type { Area } from '../framework';

export const create: Area = { title: 'Creating', commands: [] };
