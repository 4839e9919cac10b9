// Credentials in YAML text that only a key above them gives away, as in `secrets:`. Each line is read
// once.
import { isGroupName, isHarmlessValue, isMemberName } from './names';
import { LINE_PREFIX, type SecretSpan } from './spans';

const MAY_HAVE_GROUP = /(?:secrets|credentials|creds|passwords|tokens|keys)["']?:/i;
const LINE = new RegExp(
  String.raw`^${LINE_PREFIX}( *)(- +)?(?:["']?([\w./-]{1,253})["']?:(?: +|$))?(.*)`,
  'gm',
);
const IN_FLOW = /[{,] ?["']?([\w.-]{1,100})["']?: ?("[^"]*"|'[^']*'|[^,{}[\]]+)/g;
const QUOTED = /^"(?:[^"\\]|\\.){0,9999}"|^'(?:[^']|''){0,9999}'/;

interface Level {
  readonly indent: number;
  readonly holds: 'members' | 'block' | 'other';
  hasName?: boolean;
}

export function* groupedSpans(text: string): Generator<SecretSpan> {
  if (!MAY_HAVE_GROUP.test(text)) return;
  const levels: Level[] = [];
  for (const match of text.matchAll(LINE)) {
    const { 0: line, 1: spaces = '', 2: dash = '', 3: key, 4: rest = '', index } = match;
    const end = index + line.length;
    const start = end - rest.length;
    if (!key && (rest === '' || rest.startsWith('#'))) continue;
    while ((levels.at(-1)?.indent ?? -1) >= spaces.length) levels.pop();
    const outer = levels.at(-1);
    if (outer?.holds === 'block') {
      yield [end - line.slice(line.indexOf(spaces) + spaces.length).length, end];
      continue;
    }
    // The items of a list are references, as those of a ServiceAccount are.
    if (dash) levels.push({ indent: spaces.length, holds: 'other' });
    if (!key) continue;
    if (outer && /name$/i.test(key)) outer.hasName ||= !/user/i.test(key);
    const isMember = !dash && outer?.holds === 'members' && isMemberName(key, outer.hasName);
    const indent = spaces.length + dash.length;
    const holdsMembers = isMember || isGroupName(key);
    if (rest === '' || rest.startsWith('#'))
      levels.push({ indent, holds: holdsMembers ? 'members' : 'other' });
    else if (/^[|>][+\d-]{0,2}\s*$/.test(rest))
      levels.push({ indent, holds: isMember ? 'block' : 'other' });
    else if (holdsMembers && /^\{(?!\{)/.test(rest)) yield* flowSpans(rest, start);
    else if (isMember && !rest.startsWith('[')) yield* scalarSpans(rest, start);
  }
}

function* flowSpans(map: string, from: number): Generator<SecretSpan> {
  const hasName = /\b(?:secretN|n)ame["']?:/.test(map);
  for (const { 0: pair, 1: key = '', 2: value = '', index } of map.matchAll(IN_FLOW)) {
    if (isMemberName(key, hasName))
      yield* scalarSpans(value, from + index + pair.length - value.length);
  }
}

function* scalarSpans(rest: string, from: number): Generator<SecretSpan> {
  const quoted = QUOTED.exec(rest)?.[0];
  const value = quoted?.slice(1, -1) ?? (rest.split(' #', 1)[0] ?? '').trimEnd();
  const start = from + (quoted ? 1 : 0);
  if (!isHarmlessValue(value)) yield [start, start + value.length];
}
