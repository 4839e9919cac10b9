import {
  groupKind,
  isAmong,
  type Ability,
  type ObjectState,
  type Protection,
  type Resource,
  type TypeRef,
} from '../ops';

// A row's `contextValue` lists its traits as `;object;kind=Pod;verb=get;`, and a menu's `when`
// tests for them. Both sides are written here, so that they cannot drift apart.

type RowType =
  | 'cluster'
  | 'namespace'
  | 'kind'
  | 'object'
  | 'container'
  | 'problem'
  | 'check'
  | 'application'
  | 'environment'
  | 'release';
export type RowState =
  | ObjectState
  | Protection
  | 'unready'
  | 'favourite'
  | 'filtered'
  | 'pinned'
  | 'configured'
  | 'muted'
  | 'crashed'
  | 'blocked'
  | 'starved'
  | 'disconnected';

/** Which kinds something applies to. */
export interface KindFilter {
  readonly kinds?: readonly TypeRef[];
  readonly verb?: string;
  readonly subresource?: string;
}

export interface RowFilter extends KindFilter {
  /** By default `object`. A namespace's row is both a `namespace` and an `object`. */
  readonly on?: readonly RowType[];
  readonly state?: RowState;
  readonly notState?: RowState;
  /** What RBAC must not forbid. By default the `verb`, or scaling for that subresource. */
  readonly needs?: Ability;
}

export function traitsOf(
  types: readonly RowType[],
  states: readonly RowState[],
  resource?: Resource,
): string {
  const ofKind = resource && [
    `kind=${groupKind(resource)}`,
    ...resource.verbs.map((verb) => `verb=${verb}`),
    ...resource.subresources.map((name) => `sub=${name}`),
  ];
  return `;${[...types, ...states.map((state) => `state=${state}`), ...(ofKind ?? [])].join(';')};`;
}

/** Those that all rows have, and the kind of the first. */
export function sharedTraits([first = '', ...others]: readonly string[]): string {
  const distinct = [...new Set(others)];
  const isShared = (trait: string) =>
    trait.startsWith('kind=') || distinct.every((each) => each.includes(`;${trait};`));
  return first
    .split(';')
    .filter((trait) => !trait || isShared(trait))
    .join(';');
}

/** Adds what does not come from the object: what RBAC forbids, and that other rows are selected too. */
export function withContextTraits(
  traits: string,
  denied: readonly Ability[],
  isOneOfSeveral: boolean,
): string {
  const added = [...denied.map((each) => `deny=${each}`), ...(isOneOfSeveral ? ['several'] : [])];
  return traits + added.map((trait) => `${trait};`).join('');
}

/** The patterns of the traits that a row must have, and of those that it must not. */
function patternsOf({
  on = ['object'],
  kinds,
  verb,
  subresource,
  state,
  notState,
  needs,
}: RowFilter) {
  const kindNames = kinds?.map((type) => groupKind(type).replaceAll('.', '\\.'));
  const ability = needs ?? (subresource === 'scale' ? subresource : verb);
  const patterns = (...traits: (string | undefined)[]) =>
    traits.flatMap((trait) => (trait ? `;${trait};` : []));
  return {
    wanted: patterns(
      `(${on.join('|')})`,
      kindNames && `kind=(${kindNames.join('|')})`,
      verb && `verb=${verb}`,
      subresource && `sub=${subresource}`,
      state && `state=${state}`,
    ),
    unwanted: patterns(notState && `state=${notState}`, ability && `deny=${ability}`),
  };
}

export function whenClause(filter: RowFilter): string {
  const { wanted, unwanted } = patternsOf(filter);
  const has = (pattern: string) => `viewItem =~ /${pattern}/`;
  return [...wanted.map(has), ...unwanted.map((pattern) => `!(${has(pattern)})`)].join(' && ');
}

/** What the editor makes of `whenClause`. */
export function passes(filter: RowFilter, traits: string): boolean {
  const { wanted, unwanted } = patternsOf(filter);
  const has = (pattern: string) => new RegExp(pattern).test(traits);
  return wanted.every(has) && !unwanted.some(has);
}

export function acceptsKind({ kinds, verb, subresource }: KindFilter, resource: Resource): boolean {
  return (
    (!kinds || isAmong(resource, kinds)) &&
    (!verb || resource.verbs.includes(verb)) &&
    (!subresource || resource.subresources.includes(subresource))
  );
}
