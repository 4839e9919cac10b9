// Ways to guard a value other than with a block or a function around it.
import type { ChartFile } from '../chart';
import { RULES } from './functions';
import { parsedTemplateOf, type ParsedAction, type TemplateNode } from './syntax';

const tested = new WeakMap<ChartFile, ReadonlySet<ParsedAction>>();

export function mayLeaveLoop(node: TemplateNode): boolean {
  if (!('branches' in node)) return /^(?:break|continue)$/.test(node.tokens[0]?.text ?? '');
  return node.branches.some(
    ({ head, body }) => head.keyword !== 'range' && body.some(mayLeaveLoop),
  );
}

/** The actions that set a variable which a condition, or a function such as `default`, looks at later. */
export function testedAssignmentsIn(source: ChartFile): ReadonlySet<ParsedAction> {
  const known = tested.get(source);
  if (known) return known;
  const [found, later] = [new Set<ParsedAction>(), new Set<string>()];
  for (const action of parsedTemplateOf(source).actions.toReversed()) {
    const { keyword, variables, tokens } = action;
    if (variables.some(({ text }) => later.has(text))) found.add(action);
    if (keyword === 'define') later.clear();
    else if (keyword ?? tokens.some(({ text }) => RULES.has(text)))
      for (const { text } of tokens) later.add(text);
  }
  tested.set(source, found);
  return found;
}
