// The table's command line: `pods`, `deploy shop`, `svc all`, `po app=web /api @dev @prod`.
import type { Suggestion } from '../../../webview/table/protocol';
import { findKinds, OpsError, pluralTitle, splitSelector, type Resource } from '../../ops';
import { ofKind, onClusters, type TableRequest } from './request';

const ALL = 'all';
const MOST_SUGGESTIONS = 50;

export interface TableCommand {
  readonly kind?: string;
  readonly namespaces: readonly string[];
  readonly clusters: readonly string[];
  readonly filters: readonly string[];
  readonly selectors: readonly string[];
}

/** What the words of a command can stand for. */
export interface Names {
  readonly kinds: readonly Resource[];
  readonly aliases: readonly string[];
  /** Undefined where they cannot be listed, and any name is then taken as it is typed. */
  readonly namespaces?: readonly string[];
}

/** `ctx prod`, as k9s has it, is `@prod`. */
export function parseCommand(text: string): TableCommand {
  const [first, ...rest] = text.match(/\S+/g) ?? [];
  const words = isContext(first) ? rest.map((word) => `@${word}`) : [first ?? [], rest].flat();
  const after = (sign: string) =>
    words.filter((word) => word.startsWith(sign)).map((word) => word.slice(1));
  const unsigned = words.filter((word) => !/^[@/]/.test(word));
  const [kind, ...namespaces] = unsigned.filter((word) => !word.includes('='));
  const selectors = unsigned.filter((word) => word.includes('='));
  return { kind, namespaces, clusters: after('@'), filters: after('/'), selectors };
}

const isContext = (word: string | undefined) => word === 'ctx' || word === 'context';

/** The name itself, and then those that start with it. */
function namesFor(word: string, names: readonly string[]): string[] {
  const longer = names.filter((name) => name !== word && name.startsWith(word));
  return names.includes(word) ? [word, ...longer] : longer;
}

function nameFor(word: string, names: readonly string[], what: string): string {
  const [name] = namesFor(word, names);
  if (name === undefined) throw new OpsError('NotFound', `There is no ${what} "${word}".`);
  return name;
}

export function aliasesIn({ clusters }: TableCommand, aliases: readonly string[]): string[] {
  return clusters.map((word) => nameFor(word, aliases, 'cluster'));
}

/** What the command leaves out stays as it is in `from`, except the filters. */
export function tableFor(command: TableCommand, from: TableRequest, names: Names): TableRequest {
  const { kind, filters, selectors } = command;
  const [resource] = kind === undefined ? [] : findKinds(names.kinds, kind);
  if (kind !== undefined && !resource)
    throw new OpsError('NotFound', `There is no kind "${kind}".`);
  const namespaces = command.namespaces.includes(ALL)
    ? []
    : command.namespaces.map((word) => nameFor(word, names.namespaces ?? [word], 'namespace'));
  const { cluster, clusters, type, plural, isClusterScoped } = from;
  const aliases = aliasesIn(command, names.aliases);
  return {
    ...(aliases.length > 0 ? onClusters(aliases) : { cluster, clusters }),
    ...(resource ? ofKind(resource) : { type, plural, isClusterScoped }),
    namespaces: command.namespaces.length > 0 ? [...new Set(namespaces)] : from.namespaces,
    ...splitSelector(selectors.join()),
    text: filters.join(' '),
  };
}

/** Completions of the last word. The first is what Enter takes that word for. */
export function suggestionsFor(text: string, names: Names): Suggestion[] {
  const word = /\S*$/.exec(text)?.[0] ?? '';
  const before = text.slice(0, text.length - word.length);
  const offer = (all: readonly string[], description: string, sign = '') =>
    namesFor(word.slice(sign.length), all)
      .slice(0, MOST_SUGGESTIONS)
      .map((label) => ({ label, description, text: before + sign + label }));
  if (isContext(before.trim().split(' ')[0])) return offer(names.aliases, 'cluster');
  if (word.startsWith('@')) return offer(names.aliases, 'cluster', '@');
  if (/^\/|=/.test(word)) return [];
  if (parseCommand(before).kind !== undefined)
    return [...offer([ALL], 'namespaces'), ...offer(names.namespaces ?? [], 'namespace')];
  return findKinds(names.kinds, word)
    .slice(0, MOST_SUGGESTIONS)
    .map((resource) => {
      const { plural, group, shortNames, apiVersion } = resource;
      const isPlain = findKinds(names.kinds, plural)[0] === resource;
      return {
        label: pluralTitle(resource),
        description: [...shortNames, apiVersion].join(' · '),
        text: before + (isPlain ? plural : `${plural}.${group}`),
      };
    });
}
