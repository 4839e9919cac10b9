// What an expression of a template stands for, as far as that can be told without running it.
import type { ChartScope } from '../chart';
import type { ChartPlace, ValuePath } from '../values';

/** A key of a value's path, and where a template spells it. */
export interface Step {
  readonly key: string;
  readonly place?: ChartPlace;
}

export interface ValueTerm {
  readonly type: 'value';
  readonly steps: readonly Step[];
  /** Something else stands in if it is absent. */
  readonly isOptional?: boolean;
}

export type Term =
  | ValueTerm
  /** The object that a template starts with, or one of its parts other than `.Values`. */
  | { readonly type: 'context'; readonly scope: ChartScope; readonly path: readonly string[] }
  | { readonly type: 'dict'; readonly entries: Map<string, Meaning> }
  | { readonly type: 'list'; readonly items: Meaning };

export interface Meaning {
  /** It is one of these, or something that is not followed. */
  readonly terms: readonly Term[];
  /** What it comes to under the chosen values, if that is certain. */
  readonly known?: { readonly value: unknown };
}

export const UNKNOWN: Meaning = { terms: [] };

const MOST_TERMS = 20;

export function constant(value: unknown): Meaning {
  return { terms: [], known: { value } };
}

export function contextOf(scope: ChartScope): Meaning {
  return { terms: [{ type: 'context', scope, path: [] }] };
}

export function pathOf({ steps }: Pick<ValueTerm, 'steps'>): ValuePath {
  return steps.map(({ key }) => key);
}

/** Any one of them, so none has to be there. */
export function anyMeaningOf(meanings: readonly Meaning[]): Meaning {
  const terms = [...new Set(meanings.flatMap((each) => each.terms))].slice(0, MOST_TERMS);
  return {
    terms: terms.map((term) => (term.type === 'value' ? { ...term, isOptional: true } : term)),
  };
}

/** By Go's rule: false, 0, nil and what is empty are not true. */
export function truthOf({ known }: Meaning): boolean | undefined {
  if (!known) return undefined;
  const { value } = known;
  return typeof value === 'object' && value ? Object.keys(value).length > 0 : Boolean(value);
}

/** The values that it is or holds. */
export function valuesIn({ terms }: Meaning, seen = new Set<Term>()): ValueTerm[] {
  return terms.flatMap((term) => {
    if (seen.size === seen.add(term).size || term.type === 'context') return [];
    if (term.type === 'value') return term;
    const parts = term.type === 'list' ? [term.items] : [...term.entries.values()];
    return parts.flatMap((part) => valuesIn(part, seen));
  });
}

/** The same for two meanings that a named template would treat alike. */
export function meaningKey(
  { terms, known }: Meaning,
  depth = 0,
  seen = new Map<Term, number>(),
): string {
  const parts = terms.map((term) => {
    if (term.type === 'value') return `${pathOf(term).join('.')}${term.isOptional ? '?' : '!'}`;
    if (term.type === 'context') return `$${term.scope.path.join('/')}.${term.path.join('.')}`;
    if (depth > 3) return term.type;
    // Spelling it out each time would multiply the text's length at each level.
    if (seen.has(term)) return `@${String(seen.get(term))}`;
    seen.set(term, seen.size);
    const entries = term.type === 'list' ? [['', term.items] as const] : [...term.entries];
    return `{${entries.map(([key, each]) => `${key}:${meaningKey(each, depth + 1, seen)}`).join()}}`;
  });
  return parts.join('|') || (typeof known?.value === 'string' ? known.value : '');
}
