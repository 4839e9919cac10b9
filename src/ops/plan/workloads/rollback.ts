import { templateOf, type History } from '../../around';
import { isDeepStrictEqual } from 'node:util';
import type { Cluster } from '../../cluster';
import {
  DEPLOYMENT,
  describeRef,
  LAST_APPLIED,
  OpsError,
  REVISION_ANNOTATION,
  sameKind,
  type KubeObject,
} from '../../model';
import type { RollbackChange } from '../change';
import { onlyAt } from '../json-patch';
import type { Plan } from '../plan';
import { planOne } from '../single';
import { findRevision } from './history';
import { refuseIfPaused } from './kinds';
import { templateNotices } from './template';

/** Bookkeeping, which keeps the Deployment's values. Its other annotations go back with the template. */
const KEPT_ANNOTATIONS = new Set([
  LAST_APPLIED,
  REVISION_ANNOTATION,
  'deployment.kubernetes.io/revision-history',
  'deployment.kubernetes.io/desired-replicas',
  'deployment.kubernetes.io/max-replicas',
  'deprecated.deployment.rollback.to',
]);

export function requireRollable({ ref, workload }: History): void {
  refuseIfPaused(ref, workload, 'rolled back');
}

/** Without `toRevision`, or with 0, it goes to the revision before the current one. */
export function planRollback(cluster: Cluster, history: History, toRevision?: number): Plan {
  requireRollable(history);
  const { ref, workload: before } = history;
  const target = findRevision(history, toRevision);
  const title = `Roll ${describeRef(ref)} back to revision ${target.revision}`;
  if (target.current) {
    const message = `Revision ${target.revision} is the current one.`;
    return planOne(cluster, 'rollback', title, {
      type: 'patch',
      ref,
      before,
      notices: [{ code: 'NothingToDo', ref, message }],
      patchType: 'merge',
      patch: {},
    });
  }
  return planOne(cluster, 'rollback', title, {
    type: 'rollback',
    ref,
    before,
    summary: `restore revision ${target.revision} (${target.images.join(', ')})`,
    notices: templateNotices(ref, before),
    revision: target,
  });
}

/** The JSON patch for one version of the workload. It throws if that is no longer the one planned for. */
export function rollbackPatch(live: KubeObject, change: RollbackChange): unknown[] {
  refuseIfOvertaken(live, change);
  const { template, annotations } = change.revision;
  const patch = [onlyAt(live), { op: 'replace', path: '/spec/template', value: template }];
  if (!sameKind(live, DEPLOYMENT)) return patch;
  const value = Object.fromEntries([
    ...Object.entries(live.metadata.annotations ?? {}).filter(([key]) => KEPT_ANNOTATIONS.has(key)),
    ...Object.entries(annotations).filter(([key]) => !KEPT_ANNOTATIONS.has(key)),
  ]);
  return [...patch, { op: 'add', path: '/metadata/annotations', value }];
}

function refuseIfOvertaken(live: KubeObject, { ref, before: workload }: RollbackChange): void {
  refuseIfPaused(ref, live, 'rolled back');
  const same = live.metadata.uid === workload.metadata.uid;
  if (same && isDeepStrictEqual(templateOf(live), templateOf(workload))) return;
  throw new OpsError(
    'Conflict',
    'Someone changed its pod template after the rollback was planned.',
    {
      hint: 'Look at its history again.',
    },
  );
}
