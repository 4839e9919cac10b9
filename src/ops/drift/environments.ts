// The live objects of two environments, side by side.
import { getObjects, type Cluster } from '../cluster';
import { differences, pathIn, toPointer } from '../fields';
import { objectsOfRelease, readRelease } from '../helm';
import {
  controllerOf,
  COUNTING_ANNOTATIONS,
  groupKind,
  hasCode,
  LAST_APPLIED,
  listSome,
  MARK_PATHS,
  maskPair,
  NAMESPACE,
  OpsError,
  refKey,
  refOf,
  sameKind,
  valuesAt,
  valueAt,
  withoutServerFields,
  withValueAt,
  type ApplySet,
  type FieldPath,
  type KubeObject,
  type Ref,
  type ReleaseName,
} from '../model';
import { listMembers, readParent, scopeOf } from '../plan';
import { referencesOf } from '../relations';
import { allocatedIn } from './allocated';
import { ANY_RELEASE, pairObjects, type EnvironmentSide, type Pair } from './pairing';

const annotation = (key: string) => ['metadata', 'annotations', key];

/** What differs between any two copies of an object. */
const INCIDENTAL: readonly FieldPath[] = [
  ...MARK_PATHS,
  ...[LAST_APPLIED, ...COUNTING_ANNOTATIONS].map(annotation),
  ...['meta.helm.sh/release-name', 'meta.helm.sh/release-namespace'].map(annotation),
  ['metadata', 'namespace'],
];

/** By kind: what the cluster chooses. */
const ASSIGNED: Partial<Record<string, readonly string[]>> = {
  PersistentVolumeClaim: ['spec.volumeName'],
  'Job.batch': ['spec.selector', 'metadata.labels', 'spec.template.metadata.labels'],
  Pod: ['spec.nodeName'],
};

/** Labels that charts fill with the name of the release, or of an object. */
const NAMING_LABEL = /^(?:app|release|app\.kubernetes\.io\/(?:instance|name))$/;
const LABEL_MAP = /^(?:labels|matchLabels|selector)$/;

/** What has the set's label, and what the source names, which another tool may have applied. */
export async function liveMembers(
  cluster: Cluster,
  set: ApplySet,
  source: readonly { readonly ref: Ref }[],
  signal: AbortSignal,
): Promise<KubeObject[]> {
  const parent = await readParent(cluster, set, signal);
  const { members, unread } = await listMembers(cluster, set, parent, scopeOf([]), signal);
  if (unread.kinds.length > 0)
    throw new OpsError(
      'Forbidden',
      `Not every ${listSome(unread.kinds)} on ${cluster.alias} can be listed.`,
      {
        cluster: cluster.alias,
      },
    );
  const own = members.filter(({ metadata }) => !controllerOf(metadata));
  const found = new Set(own.map((each) => refKey(refOf(cluster.alias, each))));
  const others = source.map(({ ref }) => ref).filter((ref) => !found.has(refKey(ref)));
  return [...own, ...(await getObjects(cluster, others, signal)).filter((each) => each !== null)];
}

/** None if the release is absent. */
export async function liveObjectsOfRelease(
  cluster: Cluster,
  release: ReleaseName,
  signal: AbortSignal,
): Promise<KubeObject[]> {
  const { record } = await readRelease(cluster, release, signal).catch((error: unknown) => {
    if (hasCode(error, 'NotFound')) return { record: release };
    throw error;
  });
  const refs = (await objectsOfRelease(cluster, record, signal)).map((each) =>
    refOf(cluster.alias, each),
  );
  return (await getObjects(cluster, refs, signal)).filter((object) => object !== null);
}

/** One object as two environments have it, with Secret values masked. */
export interface Counterparts {
  readonly apiVersion: string;
  readonly kind: string;
  /** Without what only one environment adds to it, if both have the object. */
  readonly name: string;
  readonly from: KubeObject | null;
  readonly to: KubeObject | null;
  readonly fields: readonly { path: string; from: unknown; to: unknown }[];
}

/** Those that differ, or that one side lacks. */
export function compareEnvironments(one: EnvironmentSide, other: EnvironmentSide): Counterparts[] {
  const pairs = pairObjects(one, other);
  const [left, right] = [comparer(one, pairs, 'from'), comparer(other, pairs, 'to')];
  const synonyms = new Map([
    ...pairs.map(
      ({ name, from, to }) =>
        [`${from?.metadata.name ?? ''} ${to?.metadata.name ?? ''}`, name] as const,
    ),
    [`${one.naming.release ?? ''} ${other.naming.release ?? ''}`, ANY_RELEASE],
  ]);
  const all = pairs.flatMap(({ name, ...pair }) => {
    const [was, is] = [pair.from && left(pair.from, name), pair.to && right(pair.to, name)];
    const [from, to] =
      was && is ? maskPair(...withSharedLabels(was, is, synonyms)) : maskPair(was, is);
    const fields = (from && to ? differences(from, to) : []).map((field) => ({
      path: toPointer(pathIn(field.to === undefined ? from : to, field.steps)),
      from: field.from ?? null,
      to: field.to ?? null,
    }));
    const either = to ?? from;
    if (!either || (from && to && fields.length === 0)) return [];
    return { apiVersion: either.apiVersion, kind: either.kind, name, from, to, fields };
  });
  const keyOf = (each: Counterparts) => `${groupKind(each)} ${each.name}`;
  return all.sort((a, b) => (keyOf(a) < keyOf(b) ? -1 : 1));
}

/** Gives one side's objects, and their references to each other, the names that both sides share. */
function comparer(side: EnvironmentSide, pairs: readonly Pair[], which: 'from' | 'to') {
  const shared = new Map(
    pairs.flatMap(({ name, [which]: object }) =>
      object ? [[refKey(refOf('', object)), name] as const] : [],
    ),
  );
  return (object: KubeObject, name: string): KubeObject => {
    let renamed = withValueAt(object, ['metadata', 'name'], name);
    const homes: FieldPath[] = [];
    for (const { to, path } of referencesOf(object)) {
      renamed = withValueAt(renamed, path, shared.get(refKey({ ...to, cluster: '' })) ?? to.name);
      if (to.namespace === side.namespace) homes.push([...path.slice(0, -1), 'namespace']);
    }
    const named = sameKind(object, NAMESPACE)
      ? [['metadata', 'labels', 'kubernetes.io/metadata.name']]
      : [];
    return withoutEnvironmentFields(renamed as KubeObject, [
      ...named,
      ...homes,
      ...allocatedIn(object),
    ]);
  };
}

/** `synonyms` has the shared name for two names with a space between them. */
function withSharedLabels(
  from: KubeObject,
  to: KubeObject,
  synonyms: ReadonlyMap<string, string>,
): [KubeObject, KubeObject] {
  let both: [unknown, unknown] = [from, to];
  for (const path of namingLabelsIn(from)) {
    const [was, is] = [valueAt(from, path), valueAt(to, path)];
    const name = was !== is && synonyms.get(`${String(was)} ${String(is)}`);
    if (name) both = [withValueAt(both[0], path, name), withValueAt(both[1], path, name)];
  }
  return both as [KubeObject, KubeObject];
}

function namingLabelsIn(value: unknown, path: FieldPath = []): FieldPath[] {
  if (typeof value === 'object' && value !== null)
    return Object.entries(value).flatMap(([key, child]) =>
      namingLabelsIn(child, [...path, Array.isArray(value) ? Number(key) : key]),
    );
  return LABEL_MAP.test(String(path.at(-2))) && NAMING_LABEL.test(String(path.at(-1)))
    ? [path]
    : [];
}

function withoutEnvironmentFields(object: KubeObject, more: readonly FieldPath[]): KubeObject {
  const assigned = (ASSIGNED[groupKind(object)] ?? [])
    .flatMap((pattern) => valuesAt(object, pattern))
    .map(({ path }) => path);
  const without = (root: unknown, path: FieldPath) =>
    valueAt(root, path) === undefined ? root : withValueAt(root, path, undefined);
  const bare = [...INCIDENTAL, ...assigned, ...more].reduce(without, withoutServerFields(object));
  const emptied = [
    ['metadata', 'labels'],
    ['metadata', 'annotations'],
  ].filter((path) => Object.keys(valueAt(bare, path) ?? {}).length === 0);
  return emptied.reduce(without, bare) as KubeObject;
}
