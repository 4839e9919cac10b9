import { matchResource, type Item, type Resource } from '../cluster';

export interface Search {
  readonly resource?: Resource;
  readonly namespace?: string;
  readonly name: string;
}

/** Reads `web`, `deploy/web`, `shop/web` and `deploy/shop/web`. A kind wins over a namespace. */
export function parseSearch(text: string, kinds: readonly Resource[]): Search {
  const parts = text.trim().toLowerCase().split('/');
  const name = parts.pop() ?? '';
  const resource = parts[0] ? matchResource(kinds, parts[0]) : undefined;
  return { resource, namespace: parts[resource ? 1 : 0], name };
}

/** The matching candidates: exact names, then those that start with the text, then the rest. */
export function rankMatches<T>(
  candidates: readonly T[],
  nameOf: (candidate: T) => Item['metadata'],
  search: Search,
): T[] {
  const ranks: [T[], T[], T[]] = [[], [], []];
  for (const candidate of candidates) {
    const { name, namespace = '' } = nameOf(candidate);
    const at = name.toLowerCase().indexOf(search.name);
    if (at < 0 || !namespace.startsWith(search.namespace ?? '')) continue;
    ranks[at > 0 ? 2 : name.length === search.name.length ? 0 : 1].push(candidate);
  }
  return ranks.flat();
}
