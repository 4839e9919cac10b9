// A template as plain YAML of the same length, so that the help for manifests works between its actions.
import type { Span } from '../../manifest';
import { bundled } from '../../schema';
import { touches, type Action, type Template, type TemplateNode } from './syntax';

/** Of the branches of an `if`, only one stays: that with the offset, or else the first. */
export function withoutActions(
  { source: { text }, actions, body }: Template,
  offset: number,
): string {
  const characters = text.split('');
  const fill = ({ start, end }: Span, word = '') => {
    for (let at = start; at < end; at++)
      if (!/[\r\n]/.test(text.charAt(at))) characters[at] = word.charAt(at - start) || ' ';
  };
  for (const action of actions) fill(action);
  const blank = characters.join('');
  for (const action of actions) fill(action, standInFor(action, blank));
  for (const span of branchesAside(body, offset)) fill(span);
  return characters.join('');
}

/** An action that prints a part of a key or a value must stay a word. */
function standInFor(
  { start, end, keyword, isElse, variables, tokens }: Action,
  blank: string,
): string {
  if (keyword ?? (isElse || variables.length > 0 || tokens.some(({ text }) => text === 'nindent')))
    return '';
  const before = blank.slice(blank.lastIndexOf('\n', start) + 1, start);
  const after = /.*/.exec(blank.slice(start))?.[0] ?? '';
  if ((before + after).trim() === '') return '';
  if (before !== 'apiVersion: ') return 'x'.repeat(Math.min(end - start, after.length));
  const kind = /^kind: *(\w+)/m.exec(blank.slice(start))?.[1];
  return bundled().kinds.findLast((each) => each.kind === kind)?.apiVersion ?? '';
}

function branchesAside(nodes: readonly TemplateNode[], offset: number): Span[] {
  return nodes.flatMap((node) => {
    if (!('branches' in node)) return [];
    const branches = node.branches.map(({ head, end, body }) => ({
      start: head.end,
      end,
      head,
      body,
    }));
    const kept =
      branches.find((each) => touches(each, offset)) ??
      branches.find(({ head }) => head.keyword !== 'define');
    return [
      ...branches.filter((each) => each !== kept),
      ...branchesAside(kept?.body ?? [], offset),
    ];
  });
}
