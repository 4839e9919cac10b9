import type { Area } from '../framework';

export const workloads: Area = { title: 'Workloads', commands: [] };
