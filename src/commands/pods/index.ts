import type { Area } from '../framework';

export const pods: Area = { title: 'Inside pods', commands: [] };
