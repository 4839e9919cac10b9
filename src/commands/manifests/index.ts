import type { Area } from '../framework';

export const manifests: Area = { title: 'Manifests', commands: [] };
