// The files that a container gets from ConfigMaps and Secrets.
import { posix } from 'node:path';
import type { Lookup } from '../../cluster';
import { CONFIG_MAP, SECRET, type Container, type Pod, type PodSpec, type Type } from '../../model';
import { bytesOf, namedIn, readNamed } from '../env/data';
import { expandReferences } from '../env/expand';
import type { ValueSpan } from './addresses';

type Volume = NonNullable<PodSpec['volumes']>[number];
type Projection = Pick<NonNullable<Volume['configMap']>, 'name' | 'items' | 'optional'>;

export interface Mounts {
  /** The mount paths that can be had locally. */
  readonly paths: readonly string[];
  /** By their path in the container. */
  readonly files: ReadonlyMap<string, Buffer>;
  /** The mount paths of all other volumes. */
  readonly others: readonly string[];
  /** Why some files are lacking, as sentences. */
  readonly faults: readonly string[];
}

const SERVICE_ACCOUNT_PATH = '/var/run/secrets/kubernetes.io/serviceaccount';

export function mountsOf(
  { metadata, spec }: Pod,
  { volumeMounts = [] }: Container,
  valueOf: (name: string) => string | undefined,
  lookup: Lookup,
): Mounts {
  const [paths, others, faults]: [string[], string[], string[]] = [[], [], []];
  const files = new Map<string, Buffer>();
  const filesOf = ([type, { name, items, optional }]: [Type, Projection]) => {
    const read = readNamed(lookup, namedIn(metadata, type, name));
    if (read.state !== 'found') {
      if (read.state === 'unread' || !optional) faults.push(read.why);
      return [];
    }
    const bytes = bytesOf(read.object);
    if (!items?.length) return [...bytes];
    return items.flatMap(({ key, path }) => {
      const content = bytes.get(key);
      if (!content && !optional) faults.push(`${type.kind} ${name ?? ''} has no key ${key}.`);
      return content ? [[path, content] as const] : [];
    });
  };

  // A mount covers what one above it has in that place.
  const mounts = volumeMounts
    .map((mount) => ({ ...mount, mountPath: posix.resolve('/', mount.mountPath) }))
    .filter(({ mountPath }) => mountPath !== SERVICE_ACCOUNT_PATH)
    .sort((a, b) => a.mountPath.length - b.mountPath.length);
  for (const { name, mountPath, subPath, subPathExpr = '' } of mounts) {
    for (const path of files.keys()) if (isWithin(path, mountPath)) files.delete(path);
    const sources = sourcesOf(spec?.volumes?.find((volume) => volume.name === name));
    (sources.length > 0 ? paths : others).push(mountPath);
    const part = posix.resolve('/', subPath ?? expandReferences(subPathExpr, valueOf));
    for (const [path, content] of sources.flatMap(filesOf)) {
      const inVolume = posix.resolve('/', path);
      if (isWithin(inVolume, part))
        files.set(posix.join(mountPath, posix.relative(part, inVolume)), content);
    }
  }
  return { paths, files, others, faults };
}

function isWithin(path: string, folder: string): boolean {
  return `${path}/`.startsWith(posix.join(folder, '/'));
}

function sourcesOf(volume: Volume | undefined): [Type, Projection][] {
  const { configMap, secret, projected } = volume ?? {};
  const own = { configMap, secret: secret && { ...secret, name: secret.secretName } };
  return [own, ...(projected?.sources ?? [])].flatMap((source): [Type, Projection][] => {
    if (source.configMap) return [[CONFIG_MAP, source.configMap]];
    return source.secret ? [[SECRET, source.secret]] : [];
  });
}

const PATH = /(?<=^|[\s=,;:"']|file:\/\/)\/[^/\s,;:"'&?][^\s,;:"'&?]*/g;

/** The paths in a value that lead into what is mounted. */
export function mountedPathsIn(
  variable: string,
  value: string,
  { paths, others }: Mounts,
): ValueSpan[] {
  const depthIn = (folders: readonly string[], path: string) =>
    Math.max(0, ...folders.filter((each) => isWithin(path, each)).map(({ length }) => length));
  return [...value.matchAll(PATH)]
    .filter(([path]) => depthIn(paths, path) > depthIn(others, path))
    .map(({ 0: path, index }) => ({ variable, start: index, end: index + path.length }));
}
