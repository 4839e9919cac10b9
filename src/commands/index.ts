import { browse } from './browse';
import { connection } from './connection';
import { create } from './create';
import { health } from './health';
import { manifests } from './manifests';
import { nodes } from './nodes';
import { objects } from './objects';
import { pods } from './pods';
import { safety } from './safety';
import { workloads } from './workloads';
import type { Area } from './framework';

export const AREAS: readonly Area[] = [
  browse,
  connection,
  manifests,
  objects,
  create,
  health,
  workloads,
  nodes,
  pods,
  safety,
];
