// Where kustomize took each object from. It tells only on request, so the build is made again.
import { mkdtemp, realpath, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import { groupKind, valueAt } from '../model';
import { readTextFile } from './files';
import { buildKustomization } from './kustomize';
import { scanManifests, type Manifest } from './parse';
import type { Source } from './source';

const ORIGIN = 'config.kubernetes.io/origin';
const WRAPPER_PREFIX = '.kubeops-origins-';
const UNTIL_DONE = new AbortController().signal;

const filesByBuild = new WeakMap<Source, Promise<ReadonlyMap<string, string>>>();

const metadataOf = ({ object }: Manifest, ...path: string[]) =>
  String(valueAt(object, ['metadata', ...path]));
const keyOf = (manifest: Manifest) =>
  [
    groupKind(manifest.object),
    metadataOf(manifest, 'namespace'),
    metadataOf(manifest, 'name'),
  ].join();

/** An object of a kustomization as a person wrote it. Undefined where that cannot be told. */
export function originOf(built: Manifest): Promise<Manifest | undefined> {
  return findOrigin(built).catch(() => undefined);
}

async function findOrigin(built: Manifest): Promise<Manifest | undefined> {
  const { source } = built.document;
  if (!source.builtBy || !source.file) return undefined;
  const files = filesByBuild.get(source) ?? filesOf(source.file, source.buildFlags);
  filesByBuild.set(source, files);
  const file = (await files).get(keyOf(built));
  if (!file) return undefined;
  const { manifests } = await scanManifests({ text: await readTextFile(file), file }, UNTIL_DONE);
  // An overlay may put something before and after the name.
  const [origin, rival] = manifests.filter(
    (each) =>
      each.object.kind === built.object.kind &&
      metadataOf(built, 'name').includes(metadataOf(each, 'name')),
  );
  return rival ? undefined : origin;
}

async function filesOf(
  folder: string,
  kustomizeFlags?: readonly string[],
): Promise<ReadonlyMap<string, string>> {
  const wrapper = await folderBeside(folder);
  try {
    const resources = [relative(wrapper, folder).replaceAll(sep, '/')];
    const kustomization = JSON.stringify({ resources, buildMetadata: ['originAnnotations'] });
    await writeFile(join(wrapper, 'kustomization.yaml'), kustomization);
    // The first build was allowed, so the workspace is trusted.
    const traced = await buildKustomization(
      wrapper,
      { trusted: true, kustomizeFlags },
      UNTIL_DONE,
      folder,
    );
    const { manifests } = await scanManifests(traced, UNTIL_DONE);
    return new Map(
      manifests.flatMap((manifest) => {
        // What is generated or comes from another repository has other keys.
        const [, path] = /^path: (.+)\n?$/.exec(metadataOf(manifest, 'annotations', ORIGIN)) ?? [];
        return path ? [[keyOf(manifest), resolve(wrapper, path)] as const] : [];
      }),
    );
  } finally {
    await rm(wrapper, { recursive: true, maxRetries: 5 });
  }
}

/** A new folder with a relative path to `folder`, as kustomize takes no other. None leads to another drive. */
async function folderBeside(folder: string): Promise<string> {
  const temporary = await realpath(tmpdir());
  return isAbsolute(relative(temporary, folder))
    ? highestFolderIn(dirname(folder))
    : mkdtemp(join(temporary, WRAPPER_PREFIX));
}

/** As near to the drive's root as the user may write, which is usually outside the project. */
function highestFolderIn(parent: string): Promise<string> {
  const here = () => mkdtemp(join(parent, WRAPPER_PREFIX));
  return dirname(parent) === parent ? here() : highestFolderIn(dirname(parent)).catch(here);
}
