// A template as plain YAML of the same length, so that the help for manifests works between its actions.
import type { Span } from '../../manifest';
import { bundled } from '../../schema';
import { touches, type ParsedAction, type Template, type TemplateNode } from './syntax';

const HEAD = /^(apiVersion|kind): *["']?$/;
const OLD_VERSION = /^\s*(?:apiVersion: *["']?)?[\w./]*v\d+(?:alpha|beta)\d/;

/**
 * Of the branches of an `if`, only one stays: that with the offset, or else the first that is not
 * for an old API version. `textsOf` gives what an action may print, the most likely first.
 */
export function withoutActions(
  { source: { text }, actions, body }: Template,
  offset: number,
  textsOf: (action: ParsedAction) => readonly string[],
): string {
  const characters = text.split('');
  const fill = ({ start, end }: Span, word = '') => {
    for (let at = start; at < end; at++)
      if (!/[\r\n]/.test(text.charAt(at))) characters[at] = word.charAt(at - start) || ' ';
  };
  for (const action of actions) fill(action);
  const blank = characters.join('');
  const versions: ParsedAction[] = [];
  for (const action of actions) {
    const word = standInFor(action, blank);
    const field = word && HEAD.exec(lineBefore(blank, action))?.[1];
    fill(action, (field === 'kind' && textsOf(action)[0]) || word);
    if (field === 'apiVersion') versions.push(action);
  }
  for (const span of branchesAside(text, body, offset)) fill(span);
  const withKinds = characters.join('');
  for (const action of versions)
    if (withKinds.charAt(action.start) !== ' ') fill(action, versionAt(withKinds, action));
  // A word must reach the quote that closes it.
  return characters.join('').replace(/^((?:apiVersion|kind): *["'][\w./-]+)( +)(["'])/gm, '$1$3$2');
}

function lineBefore(text: string, { start }: Span): string {
  return text.slice(text.lastIndexOf('\n', start) + 1, start);
}

/** The API version of the kind that the same document has. */
function versionAt(text: string, { start }: Span): string {
  const document = text.slice(Math.max(0, text.lastIndexOf('\n---', start)));
  const kind = /^kind: *["']?(\w+)/m.exec(document)?.[1];
  return bundled().kinds.findLast((each) => each.kind === kind)?.apiVersion ?? '';
}

/** An action that prints a part of a key or a value must stay a word. */
function standInFor(
  { start, end, keyword, isElse, variables, tokens }: ParsedAction,
  blank: string,
): string {
  if (keyword ?? (isElse || variables.length > 0 || tokens.some(({ text }) => text === 'nindent')))
    return '';
  const before = lineBefore(blank, { start, end });
  const after = /.*/.exec(blank.slice(start))?.[0] ?? '';
  if ((before + after).trim() === '') return '';
  return 'x'.repeat(Math.min(end - start, after.length));
}

function branchesAside(text: string, nodes: readonly TemplateNode[], offset: number): Span[] {
  return nodes.flatMap((node) => {
    if (!('branches' in node)) return [];
    const branches = node.branches.map(({ head, end, body }) => ({
      start: head.end,
      end,
      head,
      body,
    }));
    const printing = branches.filter(({ head }) => head.keyword !== 'define');
    const kept =
      branches.find((each) => touches(each, offset)) ??
      printing.find(({ start, end }) => !OLD_VERSION.test(text.slice(start, end))) ??
      printing[0];
    return [
      ...branches.filter((each) => each !== kept),
      ...branchesAside(text, kept?.body ?? [], offset),
    ];
  });
}
