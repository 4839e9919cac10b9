import type { Area } from '../framework';

export const connection: Area = { title: 'Connections', commands: [] };
