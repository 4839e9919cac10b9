// The local files and folders that a kustomization names.
import { readdir, stat } from 'node:fs/promises';
import { basename, dirname, resolve } from 'node:path';
import { groupBy, textsAt, type Located } from '../model';
import { kustomizationIn } from './kustomization-file';
import { closestTo } from './spelling';

export interface NamedPath extends Located<string> {
  /** What stands before the path in the value: the `key=` of a generator's file. */
  readonly prefix: string;
  readonly takes: 'file' | 'folder' | 'both';
}

/** `path` is that of the field, and `meant` is a whole value for it. */
export interface MissingPath extends Located<string> {
  readonly message: string;
  readonly meant?: string;
}

const GENERATED_FROM = ['files[]', 'envs[]', 'env'].flatMap((field) => [
  `configMapGenerator[].${field}`,
  `secretGenerator[].${field}`,
]);
const FIELDS = {
  both: ['resources[]', 'bases[]', 'generators[]', 'transformers[]', 'validators[]'],
  folder: ['components[]'],
  file: [
    ...[
      'patches[].path',
      'patchesJson6902[].path',
      'patchesStrategicMerge[]',
      'replacements[].path',
    ],
    ...['crds[]', 'configurations[]', 'openapi.path', ...GENERATED_FROM],
  ],
};
/** A URL, a Git address, YAML in place of a path, or a variable. */
const NOT_LOCAL = /:\/\/|^git::|^[\w.-]+@|^[\w-]+(?:\.[\w-]+)+[:/]|\n|: |^\{|\$/;

export function pathsNamedIn(kustomization: unknown): NamedPath[] {
  return (['both', 'folder', 'file'] as const).flatMap((takes) =>
    FIELDS[takes].flatMap((field) =>
      textsAt(kustomization, field).flatMap(({ value, path }) => {
        const prefix = (field.endsWith('.files[]') && /^[^=]*=/.exec(value)?.[0]) || '';
        const local = value.slice(prefix.length);
        return NOT_LOCAL.test(local) ? [] : { value: local, path, prefix, takes };
      }),
    ),
  );
}

/** `file` is the kustomization's own. */
export async function missingPathsOf(file: string, kustomization: unknown): Promise<MissingPath[]> {
  // Aliases can name one path a hundred thousand times.
  const alike = groupBy(
    pathsNamedIn(kustomization),
    (each) => `${each.takes} ${each.prefix}${each.value}`,
  );
  const checked = [...alike.values()].map(async (all) => {
    const missing = await whyMissing(dirname(file), all[0]);
    return missing ? all.map(({ path }) => ({ ...missing, path })) : [];
  });
  return (await Promise.all(checked)).flat();
}

async function whyMissing(
  folder: string,
  { value, path, prefix, takes }: NamedPath,
): Promise<MissingPath | undefined> {
  const target = resolve(folder, value);
  const found = await stat(target).catch((error: unknown) => (error as NodeJS.ErrnoException).code);
  if (typeof found === 'object') {
    if (!found.isDirectory() || (takes !== 'file' && (await kustomizationIn(target))))
      return undefined;
    const message =
      takes === 'file'
        ? `${value} is a folder, and this field takes a file.`
        : `The folder ${value} has no kustomization.yaml.`;
    return { value, path, message };
  }
  if (found !== 'ENOENT' && found !== 'ENOTDIR') return undefined;
  const what = { file: 'file', folder: 'folder', both: 'file or folder' }[takes];
  const message = `There is no ${what} ${value}.${value.includes('*') ? ' Kustomize does not expand "*".' : ''}`;
  const name = basename(value);
  const near = closestTo(name, await readdir(dirname(target)).catch(() => []));
  return {
    value,
    path,
    message,
    meant: near && prefix + value.slice(0, value.lastIndexOf(name)) + near,
  };
}
