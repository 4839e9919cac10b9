import { isDeepStrictEqual } from 'node:util';
import { listObjects, requireObject, type Cluster } from '../../cluster';
import {
  CONTROLLER_REVISION,
  controllerOf,
  DEPLOYMENT,
  describeRef,
  isKind,
  KINDS_WITH_HISTORY,
  OpsError,
  podSelectorOf,
  REPLICA_SET,
  REVISION_ANNOTATION,
  sameKind,
  valueAt,
  type KubeObject,
  type PodTemplateSpec,
  type Ref,
} from '../../model';
import { isPaused, requireKind } from './kinds';

export interface Revision {
  readonly revision: number;
  /** Whether the workload has this template now. */
  readonly current: boolean;
  /** The ReplicaSet or ControllerRevision that holds it. */
  readonly name: string;
  readonly created?: string;
  readonly images: readonly string[];
  readonly changeCause?: string;
  readonly annotations: Readonly<Record<string, string>>;
  readonly template: PodTemplateSpec;
}

export interface History {
  readonly ref: Ref;
  readonly workload: KubeObject;
  /** Oldest first. */
  readonly revisions: readonly Revision[];
}

export async function readHistory(
  cluster: Cluster,
  ref: Ref,
  signal: AbortSignal,
): Promise<History> {
  requireKind(ref, KINDS_WITH_HISTORY, 'has revisions');
  const workload = await requireObject(cluster, ref, signal);
  const type = sameKind(ref, DEPLOYMENT) ? REPLICA_SET : CONTROLLER_REVISION;
  const selection = { type, namespace: ref.namespace, labelSelector: podSelectorOf(workload) };
  return historyOf(ref, workload, await listObjects<KubeObject>(cluster, selection, signal));
}

export function historyOf(ref: Ref, workload: KubeObject, holders: readonly KubeObject[]): History {
  const revisions = holders
    .filter(({ metadata }) => controllerOf(metadata)?.uid === workload.metadata.uid)
    .map(revisionIn)
    .filter(({ revision }) => revision > 0)
    .sort((a, b) => a.revision - b.revision);
  const live = templateOf(workload);
  // A ControllerRevision from an older server lacks newer defaults, and so equals nothing.
  const current =
    revisions.findLast(({ template }) => isDeepStrictEqual(template, live)) ??
    (isRecorded(workload) ? revisions.at(-1) : undefined);
  return {
    ref,
    workload,
    revisions: revisions.map((each) => ({ ...each, current: each === current })),
  };
}

/**
 * Without a number, the newest that is not the current one. That is the second highest, except
 * just after a change that the controller has not recorded yet, when it would be one too far back.
 */
export function findRevision({ ref, revisions }: History, number?: number): Revision {
  const found = revisions.findLast(({ revision, current }) =>
    number ? revision === number : !current,
  );
  if (found) return found;
  const wanted = number ? `revision ${number}` : 'earlier revision';
  const known = revisions.map(({ revision }) => revision).join(', ') || 'none';
  throw new OpsError('NotFound', `${describeRef(ref)} has no ${wanted}. Its revisions: ${known}.`, {
    cluster: ref.cluster,
    ref,
  });
}

export function templateOf(workload: KubeObject): PodTemplateSpec {
  return valueAt(workload, ['spec', 'template']) as PodTemplateSpec;
}

function isRecorded(workload: KubeObject): boolean {
  const observed = valueAt(workload, ['status', 'observedGeneration']);
  return observed === workload.metadata.generation && !isPaused(workload);
}

function revisionIn(holder: KubeObject): Omit<Revision, 'current'> {
  const { name, creationTimestamp, annotations = {} } = holder.metadata;
  const [revision, template] = isKind(holder, CONTROLLER_REVISION)
    ? [holder.revision, withoutPatchDirective(valueAt(holder, ['data', 'spec', 'template']))]
    : [annotations[REVISION_ANNOTATION], withoutHash(templateOf(holder))];
  const { initContainers = [], containers = [] } = template.spec ?? {};
  return {
    revision: Number(revision),
    name,
    created: creationTimestamp,
    images: [...containers, ...initContainers].flatMap(({ image }) => image ?? []),
    changeCause: annotations['kubernetes.io/change-cause'],
    annotations,
    template,
  };
}

function withoutPatchDirective(stored: unknown = {}): PodTemplateSpec {
  const { $patch, ...template } = stored as PodTemplateSpec & { $patch?: string };
  return template;
}

function withoutHash(template: PodTemplateSpec): PodTemplateSpec {
  const { 'pod-template-hash': hash, ...labels } = template.metadata?.labels ?? {};
  return { ...template, metadata: { ...template.metadata, labels } };
}
