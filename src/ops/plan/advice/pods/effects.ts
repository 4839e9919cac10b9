import { namedKey, type Named } from '../../../cluster';
import {
  groupBy,
  groupKind,
  NAMESPACE,
  sameKind,
  type KubeObject,
  type Ref,
  type Type,
  type TypeRef,
} from '../../../model';

/** What a plan does to one object, as its dry run showed. Null stands for no object. */
export interface Effect {
  readonly ref: Ref;
  readonly before: KubeObject | null;
  readonly after: KubeObject | null;
}

/** The cluster as a plan would leave it, as far as the plan has a say. */
export interface Planned {
  readonly effects: readonly Effect[];
  /** Null if the plan deletes it, and undefined if the plan leaves it alone. */
  after(named: Named): KubeObject | null | undefined;
  /** Those on objects of these kinds that are in the namespace, are it, or hold for all namespaces. */
  affecting(namespace: string, kinds: readonly TypeRef[]): Effect[];
  /** The objects of a kind in a namespace, given those that are there now. */
  list<T extends KubeObject>(type: Type<T>, namespace: string, live: readonly T[]): T[];
}

export function plannedBy(effects: readonly Effect[]): Planned {
  const byName = new Map(effects.map(({ ref, after }) => [namedKey(ref), after]));
  const byKind = groupBy(effects, ({ ref }) => groupKind(ref));
  const affecting: Planned['affecting'] = (namespace, kinds) =>
    kinds
      .flatMap((kind) => byKind.get(groupKind(kind)) ?? [])
      .filter(({ ref }) => (scopeOf(ref) ?? namespace) === namespace);
  return {
    effects,
    after: (named) => byName.get(namedKey(named)),
    affecting,
    list: <T extends KubeObject>(type: Type<T>, namespace: string, live: readonly T[]) => [
      ...live.filter(
        ({ metadata: { name } }) => !byName.has(namedKey({ ...type, namespace, name })),
      ),
      ...affecting(namespace, [type]).flatMap(({ after }) => (after as T | null) ?? []),
    ],
  };
}

function scopeOf(ref: Ref): string | undefined {
  return sameKind(ref, NAMESPACE) ? ref.name : ref.namespace;
}
