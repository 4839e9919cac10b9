import type { Area } from '../framework';

export const safety: Area = { title: 'Safety', commands: [] };
