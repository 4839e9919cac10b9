// Where kustomize took each object from. It tells only on request, so the build is made again.
import { mkdtemp, realpath, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, relative, resolve } from 'node:path';
import { groupKind, valueAt } from '../model';
import { readTextFile } from './files';
import { buildKustomization } from './kustomize';
import { scanManifests, type Manifest } from './parse';
import type { Source } from './source';

const ORIGIN = 'config.kubernetes.io/origin';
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
  const files = filesByBuild.get(source) ?? filesOf(source.file);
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

async function filesOf(folder: string): Promise<ReadonlyMap<string, string>> {
  const wrapper = await realpath(await mkdtemp(join(tmpdir(), 'kubeops-origins-')));
  try {
    const resources = [relative(wrapper, folder)];
    const kustomization = JSON.stringify({ resources, buildMetadata: ['originAnnotations'] });
    await writeFile(join(wrapper, 'kustomization.yaml'), kustomization);
    // The first build was allowed, so the workspace is trusted.
    const traced = await buildKustomization(wrapper, true, UNTIL_DONE, folder);
    const { manifests } = await scanManifests(traced, UNTIL_DONE);
    return new Map(
      manifests.flatMap((manifest) => {
        // What is generated or comes from another repository has other keys.
        const [, path] = /^path: (.+)\n?$/.exec(metadataOf(manifest, 'annotations', ORIGIN)) ?? [];
        return path ? [[keyOf(manifest), resolve(wrapper, path)] as const] : [];
      }),
    );
  } finally {
    await rm(wrapper, { recursive: true });
  }
}
