// What the functions that pass values on, or test them, make of their arguments.
import { anyMeaningOf, constant, truthOf, UNKNOWN, type Meaning } from './terms';

type Rule = (args: readonly Meaning[]) => Meaning;

const unknown: Rule = () => UNKNOWN;
const not: Rule = ([first = UNKNOWN]) => (first.known ? constant(!truthOf(first)) : UNKNOWN);

/** One argument that has the truth `decisive` settles it. */
const logical =
  (decisive: boolean): Rule =>
  (args) => {
    const settling = args.find((each) => truthOf(each) === decisive);
    const isKnown = args.every(({ known }) => known);
    return { ...anyMeaningOf(args), known: isKnown ? (settling ?? args.at(-1))?.known : undefined };
  };

const equals =
  (wanted: boolean): Rule =>
  (args) => {
    const [first = null, ...others] = args.map(({ known }) => known?.value ?? null);
    return args.every(({ known }) => known) ? constant(others.includes(first) === wanted) : UNKNOWN;
  };

const dict: Rule = (args) => {
  const entries = new Map<string, Meaning>();
  for (let at = 0; at + 1 < args.length; at += 2) {
    const key = args[at]?.known?.value;
    entries.set(typeof key === 'string' ? key : `#${at}`, args[at + 1] ?? UNKNOWN);
  }
  return { terms: [{ type: 'dict', entries }] };
};

const list: Rule = (args) => ({ terms: [{ type: 'list', items: anyMeaningOf(args) }] });

export const MERGES = ['merge', 'mergeOverwrite', 'mustMerge', 'mustMergeOverwrite'];

/** None of these prints its arguments, and each takes one that is absent. Any other function may do both. */
export const RULES = new Map<string, Rule>([
  ...Object.entries({ not, empty: not, and: logical(false), or: logical(true), dict, list }),
  ...Object.entries({ eq: equals(true), ne: equals(false), tuple: list }),
  ...['default', 'coalesce', 'required', 'deepCopy', 'concat', 'compact', ...MERGES].map(
    (name) => [name, anyMeaningOf] as const,
  ),
  ...['kindIs', 'kindOf', 'typeIs', 'typeOf'].map((name) => [name, unknown] as const),
  ['ternary', (args) => anyMeaningOf(args.slice(0, 2))],
]);
