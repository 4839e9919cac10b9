// The parent of an ApplySet (KEP-3659), which records where the members are to be looked for.
import { createHash, randomUUID } from 'node:crypto';
import { getObject, type Cluster } from '../../cluster';
import {
  CONFIG_MAP,
  describeRef,
  describeSet,
  groupKind,
  OpsError,
  SET_ID_LABEL,
  type ApplySet,
  type KubeObject,
  type Ref,
} from '../../model';
import type { Change } from '../change';

const TOOLING = 'applyset.kubernetes.io/tooling';
const TOOL = 'kubeops/';
const KINDS = 'applyset.kubernetes.io/contains-group-kinds';
const NAMESPACES = 'applyset.kubernetes.io/additional-namespaces';
// What the two above have lost. An undo, or another window, can put members there at any time.
const FORMER_KINDS = 'kubeops/former-group-kinds';
const FORMER_NAMESPACES = 'kubeops/former-namespaces';
/** Names the latest run that may prune. */
const TURN = 'kubeops/pruning-run';

/** Kinds, as `Deployment.apps`, and the namespaces to look for them in. */
export interface SetScope {
  readonly kinds: readonly string[];
  readonly namespaces: readonly string[];
}

export function uniteScopes(...scopes: readonly SetScope[]): SetScope {
  const all = (field: keyof SetScope) => [...new Set(scopes.flatMap((each) => each[field]))].sort();
  return { kinds: all('kinds'), namespaces: all('namespaces') };
}

export function scopeOf(refs: readonly Ref[]): SetScope {
  return uniteScopes({
    kinds: refs.map(groupKind),
    namespaces: refs.flatMap(({ namespace }) => namespace ?? []),
  });
}

/** `current` is where members are known to be, and `ever` where any has been. */
export function recordedScopes(parent: KubeObject | null): Record<'current' | 'ever', SetScope> {
  const list = (key: string) => parent?.metadata.annotations?.[key]?.match(/[^,\s]+/g) ?? [];
  const current = { kinds: list(KINDS), namespaces: list(NAMESPACES) };
  const former = { kinds: list(FORMER_KINDS), namespaces: list(FORMER_NAMESPACES) };
  return { current, ever: uniteScopes(current, former) };
}

/** `kubeops.shop.dev`. Two names that an object's name cannot tell apart get a hash. */
export function parentName({ application, environment }: Omit<ApplySet, 'namespace'>): string {
  const names = [application, environment];
  const plain = names.map(
    (name) =>
      name
        .toLowerCase()
        .match(/[a-z\d]+/g)
        ?.join('-') ?? 'x',
  );
  const isPlain = names.every((name, index) => name === plain[index] && name.length <= 60);
  if (isPlain) return ['kubeops', ...names].join('.');
  const hash = createHash('sha256').update(JSON.stringify(names)).digest('hex').slice(0, 12);
  return ['kubeops', ...plain.map((name) => name.slice(0, 60).replace(/-$/, '')), hash].join('.');
}

export function parentRef({ alias }: Cluster, set: ApplySet): Ref {
  return { cluster: alias, ...CONFIG_MAP, namespace: set.namespace, name: parentName(set) };
}

export function applySetId(set: ApplySet): string {
  const parent = [parentName(set), set.namespace, CONFIG_MAP.kind, ''].join('.');
  return `applyset-${createHash('sha256').update(parent).digest('base64url')}-v1`;
}

function isOwnParent({ metadata: { labels, annotations } }: KubeObject): boolean {
  return labels?.[SET_ID_LABEL] !== undefined && annotations?.[TOOLING]?.startsWith(TOOL) === true;
}

/** Null until the first apply. Rejects if something else has its name. */
export async function readParent(
  cluster: Cluster,
  set: ApplySet,
  signal: AbortSignal,
): Promise<KubeObject | null> {
  const ref = parentRef(cluster, set);
  const parent = await getObject(cluster, ref, signal);
  if (!parent) return null;
  if (isOwnParent(parent) && parent.metadata.labels?.[SET_ID_LABEL] === applySetId(set))
    return parent;
  throw new OpsError(
    'Conflict',
    `${describeRef(ref)} would record the objects of ${describeSet(set)}, but Kube Ops did not make it.`,
    { cluster: cluster.alias, ref, hint: 'Delete it, or give the application another name.' },
  );
}

/**
 * The parent is the lock of all that prunes. A run writes its own id there, over the one that it saw
 * when it was planned, and goes on only while that id stands. So a killed run blocks nobody.
 */
export interface Turn {
  readonly id: string;
  readonly after: string | undefined;
}

export function turnAfter(parent: KubeObject | null): Turn {
  return { id: randomUUID(), after: parent?.metadata.annotations?.[TURN] };
}

export function refuseIfOutOfTurn(set: ApplySet, turn: Turn, parent: KubeObject | null): void {
  const latest = parent?.metadata.annotations?.[TURN];
  if (latest === turn.id || latest === turn.after) return;
  throw new OpsError(
    'Conflict',
    `Someone else has applied or deleted ${describeSet(set)} meanwhile.`,
    {
      hint: 'Run the command again, to see what it would change now.',
    },
  );
}

/** What the parent's current scope is to be. */
export interface ScopeRecord {
  readonly set: ApplySet;
  readonly scope: SetScope;
  /** `scope` adds to the current one, and does not replace it. */
  readonly isAdded?: true;
  readonly turn?: Turn;
}

/** The write, if one is needed, after which the parent has the scope. */
export async function recordScope(
  cluster: Cluster,
  record: ScopeRecord,
  signal: AbortSignal,
): Promise<Change[]> {
  const { set } = record;
  const ref = parentRef(cluster, set);
  const before = await readParent(cluster, set, signal);
  const annotations = annotationsOver(before, record);
  if (!before) {
    const metadata = {
      name: ref.name,
      namespace: ref.namespace,
      labels: { [SET_ID_LABEL]: applySetId(set) },
      annotations: { [TOOLING]: `${TOOL}v1`, ...annotations },
    };
    return [
      { type: 'create', ref, before, object: { ...CONFIG_MAP, metadata }, isBookkeeping: true },
    ];
  }
  const recorded = before.metadata.annotations ?? {};
  if (Object.entries(annotations).every(([key, value]) => recorded[key] === value)) return [];
  const [patch, rebase] = [scopePatch(before, record), { type: 'scope', record } as const];
  return [{ type: 'patch', patchType: 'merge', ref, before, patch, rebase, isBookkeeping: true }];
}

export function scopePatch(parent: KubeObject, record: ScopeRecord): unknown {
  const { resourceVersion } = parent.metadata;
  return { metadata: { resourceVersion, annotations: annotationsOver(parent, record) } };
}

function annotationsOver(parent: KubeObject | null, { set, scope, isAdded, turn }: ScopeRecord) {
  if (turn) refuseIfOutOfTurn(set, turn, parent);
  const { current, ever } = recordedScopes(parent);
  const { kinds, namespaces } = isAdded ? uniteScopes(current, scope) : uniteScopes(scope);
  const except = (all: readonly string[], left: readonly string[]) =>
    all.filter((each) => !left.includes(each)).join();
  return {
    [KINDS]: kinds.join(),
    [NAMESPACES]: except(namespaces, [set.namespace]),
    [FORMER_KINDS]: except(ever.kinds, kinds),
    [FORMER_NAMESPACES]: except(ever.namespaces, namespaces),
    ...(turn && { [TURN]: turn.id }),
  };
}
