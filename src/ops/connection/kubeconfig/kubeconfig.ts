import { resolve } from 'node:path';
import { isRecord } from '../../model';
import { decodeBase64Text, nonEmptyText } from '../content';
import { parseFlag } from '../settings/fields';
import { parseYaml } from './yaml';
import { invalidConfig, sourced, type FileOrText, type Sourced } from '../profile';

/** A named cluster, user or context, or a map inside one. */
export interface KubeconfigEntry {
  readonly values: Readonly<Record<string, unknown>>;
  /** `user "admin" in /home/me/.kube/config` */
  readonly label: string;
  /** What its relative paths start from. */
  readonly folder: string;
  /** Absent inside an entry, and for inline data. */
  readonly file?: string;
  /** Absent inside an entry. */
  readonly name?: string;
}

export interface Kubeconfig {
  /** It has no text at all, unlike one from which everything was deleted. */
  readonly isBlank?: boolean;
  readonly currentContext?: Sourced<string>;
  readonly clusters: ReadonlyMap<string, KubeconfigEntry>;
  readonly users: ReadonlyMap<string, KubeconfigEntry>;
  readonly contexts: ReadonlyMap<string, KubeconfigEntry>;
}

export async function parseKubeconfig(
  text: string,
  name: string,
  place: Pick<KubeconfigEntry, 'folder' | 'file'>,
): Promise<Kubeconfig> {
  const root = (await parseYaml(text, name)) ?? {};
  if (!isRecord(root) || (root.kind ?? 'Config') !== 'Config') {
    throw invalidConfig(name, 'is not a kubeconfig');
  }
  const entries = (type: string) => {
    const items = root[`${type}s`] ?? [];
    if (!Array.isArray(items) || !items.every(isRecord)) {
      throw invalidConfig(`"${type}s" in ${name}`, 'must be a list of named entries');
    }
    return new Map(
      items.map((item) => {
        const own = nonEmptyText(item.name) ?? '';
        const values = isRecord(item[type]) ? item[type] : {};
        return [own, { values, name: own, label: `${type} "${own}" in ${name}`, ...place }];
      }),
    );
  };
  return {
    isBlank: text.trim() === '',
    currentContext: sourced(nonEmptyText(root['current-context']), `current-context in ${name}`),
    clusters: entries('cluster'),
    users: entries('user'),
    contexts: entries('context'),
  };
}

/** As in kubectl, the first file to define a name or a current context wins. */
export function mergeKubeconfigs(configs: readonly Kubeconfig[]): Kubeconfig {
  const merge = (list: 'clusters' | 'users' | 'contexts') => {
    const merged = new Map<string, KubeconfigEntry>();
    for (const [name, entry] of configs.flatMap((config) => [...config[list]])) {
      if (!merged.has(name)) merged.set(name, entry);
    }
    return merged;
  };
  return {
    currentContext: configs.find((config) => config.currentContext)?.currentContext,
    clusters: merge('clusters'),
    users: merge('users'),
    contexts: merge('contexts'),
  };
}

function read<T>(
  entry: KubeconfigEntry | undefined,
  key: string,
  expected: string,
  parse: (value: unknown) => T | undefined,
): Sourced<T> | undefined {
  const raw = entry?.values[key] ?? '';
  if (!entry || raw === '') return undefined;
  const source = `"${key}" of ${entry.label}`;
  const value = parse(raw);
  if (value === undefined) throw invalidConfig(source, `must be ${expected}`);
  return { value, source };
}

export function stringField(
  entry: KubeconfigEntry | undefined,
  key: string,
): Sourced<string> | undefined {
  return read(entry, key, 'a string', nonEmptyText);
}

export function booleanField(
  entry: KubeconfigEntry | undefined,
  key: string,
): Sourced<boolean> | undefined {
  return read(entry, key, 'true or false', parseFlag);
}

export function stringListField(
  entry: KubeconfigEntry | undefined,
  key: string,
): Sourced<string[]> | undefined {
  return read(entry, key, 'a list of strings', (value) =>
    Array.isArray(value) && value.every((item) => typeof item === 'string') ? value : undefined,
  );
}

export function mapField(
  entry: KubeconfigEntry | undefined,
  key: string,
): KubeconfigEntry | undefined {
  const map = read(entry, key, 'a map', (value) => (isRecord(value) ? value : undefined));
  return entry && map && { values: map.value, label: map.source, folder: entry.folder };
}

export function mapListField(entry: KubeconfigEntry, key: string): KubeconfigEntry[] {
  const maps = read(entry, key, 'a list of maps', (value) =>
    Array.isArray(value) && value.every(isRecord) ? value : undefined,
  );
  return maps?.value.map((values) => ({ values, label: maps.source, folder: entry.folder })) ?? [];
}

export function fileField(entry: KubeconfigEntry | undefined, key: string): FileOrText | undefined {
  const path = stringField(entry, key);
  return (
    entry && path && { value: { file: resolve(entry.folder, path.value) }, source: path.source }
  );
}

/** `key-data`, else the file that `key` names. */
export function dataOrFileField(
  entry: KubeconfigEntry | undefined,
  key: string,
): FileOrText | undefined {
  const data = stringField(entry, `${key}-data`);
  if (!data) return fileField(entry, key);
  return { value: { text: decodeBase64Text(data.value, data.source) }, source: data.source };
}
