// Puts new OIDC tokens into a kubeconfig, and leaves every other byte as it is.
import { isUtf8 } from 'node:buffer';
import {
  isAlias,
  isMap,
  isScalar,
  isSeq,
  type Document,
  type ParsedNode,
  type YAMLMap,
} from 'yaml';
import type { OidcTokens } from '../profile';
import { parseYamlTree } from './yaml';

interface Edit {
  readonly start: number;
  readonly end: number;
  readonly text: string;
}

interface Entry {
  readonly map: YAMLMap.Parsed;
  readonly key: ParsedNode;
  readonly value: ParsedNode | null;
}

/** Text in any style of YAML, and never a number, a flag or null. */
const NEEDS_NO_QUOTES = /^[a-z][\w.=/+~-]{5,}$/i;

export async function withTokens(bytes: Buffer, user: string, tokens: OidcTokens): Promise<Buffer> {
  const isBigEndian = bytes[0] === 0xfe;
  const inOrder = (buffer: Buffer) => (isBigEndian ? Buffer.from(buffer).swap16() : buffer);
  const encoding = isBigEndian || bytes[0] === 0xff ? 'utf16le' : isUtf8(bytes) ? 'utf8' : 'latin1';
  const text = inOrder(bytes).toString(encoding);
  const edited = editsFor(text, await parseYamlTree(text, 'the kubeconfig'), user, tokens)
    .sort((a, b) => b.start - a.start)
    .reduce((whole, edit) => whole.slice(0, edit.start) + edit.text + whole.slice(edit.end), text);
  return inOrder(Buffer.from(edited, encoding));
}

function editsFor(
  text: string,
  document: Document.Parsed | undefined,
  user: string,
  { idToken = '', refreshToken = '' }: OidcTokens,
): Edit[] {
  if (!document) return [];
  const resolved = (node?: ParsedNode | null) =>
    isAlias(node) ? (node.resolve(document) as ParsedNode) : node;
  const itemsOf = (node?: ParsedNode | null) => (isSeq(node) ? node.items : [node]);
  const entryOf = (node: ParsedNode | null | undefined, name: string): Entry | undefined => {
    const map = resolved(node);
    if (!isMap(map)) return undefined;
    const named = (source: string) =>
      map.items.findLast(({ key }) => isScalar(key) && key.source === source);
    const own = named(name);
    if (own) return { map, key: own.key, value: own.value };
    return itemsOf(resolved(named('<<')?.value))
      .map((merged) => entryOf(merged, name))
      .find(Boolean);
  };
  const at = (node: ParsedNode | null | undefined, ...path: string[]) =>
    path.reduce((parent, name) => resolved(entryOf(parent, name)?.value), node);

  const named = itemsOf(at(document.contents, 'users')).findLast((item) => {
    const name = at(item, 'name');
    return isScalar(name) && name.source === user;
  });
  const config = at(named, 'user', 'auth-provider', 'config');
  const [id, refresh] = [entryOf(config, 'id-token'), entryOf(config, 'refresh-token')];
  if (!refresh) return [];
  return [
    id ? replacement(text, id, idToken) : insertionBefore(text, refresh, 'id-token', idToken),
    replacement(text, refresh, refreshToken),
  ];
}

function replacement(text: string, { key, value }: Entry, token: string): Edit {
  const quoted = JSON.stringify(token);
  if (!value) return { start: key.range[1], end: key.range[1], text: `: ${quoted}` };
  const [start] = value.range;
  const written = text.slice(start, value.range[1]).trimEnd();
  const old = isScalar(value) && typeof value.value === 'string' ? value.value.trim() : '';
  const end = start + written.length;
  if (old && written.includes(old) && NEEDS_NO_QUOTES.test(token))
    return { start, end, text: written.replace(old, token) };
  const [before, after] = [!written && text[start - 1] === ':', text[end] === '#'];
  return { start, end, text: `${before ? ' ' : ''}${quoted}${after ? ' ' : ''}` };
}

function insertionBefore(text: string, { map, key }: Entry, name: string, token: string): Edit {
  const [start] = key.range;
  const lineStart = Math.max(text.lastIndexOf('\n', start), text.lastIndexOf('\r', start)) + 1;
  const lineEnd = /\r\n?|\n/.exec(text)?.[0] ?? '\n';
  const added = map.flow
    ? `"${name}": ${JSON.stringify(token)}, `
    : `${name}: ${JSON.stringify(token)}${lineEnd}${' '.repeat(start - lineStart)}`;
  return { start, end: start, text: added };
}
