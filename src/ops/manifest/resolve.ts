import type { Cluster } from '../cluster';
import {
  CRD,
  hasCode,
  isRecord,
  OpsError,
  refOf,
  sameKind,
  toOpsError,
  typeKey,
  valueAt,
  type KubeObject,
  type Notice,
  type Ref,
  type TypeRef,
} from '../model';
import { invalidField, locate } from './locator';
import type { Manifest, WrittenObject } from './parse';
import { describeRemoval } from './removed-apis';
import { describeWarning, errorAt } from './source';

/** A manifest with its place on a cluster. */
export interface ResolvedManifest {
  readonly manifest: Manifest;
  /** Its name is empty if the manifest has `generateName` instead. */
  readonly ref: Ref;
  /** As written, but with the namespace that it goes to, or none if its kind has none. */
  readonly object: KubeObject;
  /** What its file's rule leaves as it is on the cluster. */
  readonly ignored?: IgnoreOptions;
  /** What there is to say about the way that it came. */
  readonly notices?: readonly Notice[];
}

export interface IgnoreOptions {
  readonly ignoreLabels?: readonly string[];
  readonly ignoreAnnotations?: readonly string[];
  /** JSON pointers. */
  readonly ignoreFields?: readonly string[];
}

interface ResolveOptions {
  /** For objects that name none. A function is called for each of those. */
  readonly namespace?: string | ((manifest: Manifest) => Promise<string | undefined>);
  /** Take a kind that the cluster lacks as it is, instead of refusing it. */
  readonly allowUnserved?: boolean;
  /** Told of each object that has no place, which is then left out. */
  readonly onFault?: (error: OpsError, manifest: Manifest) => void;
}

/** Decides where each object goes. It never assumes a namespace. */
export async function resolveManifests(
  cluster: Cluster,
  manifests: readonly Manifest[],
  options: ResolveOptions,
  signal: AbortSignal,
): Promise<ResolvedManifest[]> {
  const crds = manifests.map(({ object }) => object).filter((each) => sameKind(each, CRD));
  const scopes = new Map<string, boolean | undefined>();
  const eachOf = async <T>(some: readonly Manifest[], step: (manifest: Manifest) => Promise<T>) => {
    const passed: T[] = [];
    for (const manifest of some) {
      try {
        passed.push(await step(manifest));
      } catch (error) {
        if (!options.onFault || signal.aborted || hasCode(error, 'Cancelled')) throw error;
        options.onFault(toOpsError(error), manifest);
      }
    }
    return passed;
  };
  // All are checked before anyone is asked for a namespace.
  const sound = await eachOf(manifests, async (manifest) => {
    await checkMetadata(manifest);
    const key = typeKey(manifest.object);
    if (!scopes.has(key))
      scopes.set(key, await isNamespaced(cluster, manifest, crds, options, signal));
    return manifest;
  });
  return eachOf(sound, (manifest) =>
    place(cluster, manifest, scopes.get(typeKey(manifest.object)), options),
  );
}

async function place(
  { alias }: Cluster,
  manifest: Manifest,
  namespaced: boolean | undefined,
  { namespace: fallback, onFault }: ResolveOptions,
): Promise<ResolvedManifest> {
  const { namespace: own, ...metadata } = (manifest.object as KubeObject).metadata;
  const given = async () =>
    typeof fallback !== 'function' ? fallback : namespaced && (await fallback(manifest));
  const namespace = namespaced !== false && (own || (await given()));
  if (namespaced && !namespace) {
    const error = withoutNamespace(manifest);
    // `onFault` is given the manifest too. Finding a line in each of hundreds would take long.
    throw onFault ? error : errorAt(error, (await locate(manifest)).startOf(['metadata']));
  }
  const object = { ...manifest.object, metadata: { ...metadata, ...(namespace && { namespace }) } };
  return { manifest, object, ref: { ...refOf(alias, object), name: metadata.name || '' } };
}

/** What reading had to say about an object's text. */
export function sourceNotices({ ref, manifest, notices = [] }: ResolvedManifest): Notice[] {
  const warnings = manifest.warnings.map(describeWarning);
  return [
    ...warnings.map((message): Notice => ({ code: 'SourceWarning', ref, message })),
    ...notices,
  ];
}

/** Whether a CustomResourceDefinition is that of a type. */
export function defines(crd: WrittenObject, { apiVersion, kind }: TypeRef): boolean {
  const group = valueAt(crd, ['spec', 'group']);
  return valueAt(crd, ['spec', 'names', 'kind']) === kind && group === apiVersion.split('/')[0];
}

async function isNamespaced(
  { discovery }: Cluster,
  manifest: Manifest,
  crds: readonly WrittenObject[],
  { allowUnserved }: ResolveOptions,
  signal: AbortSignal,
): Promise<boolean | undefined> {
  const { object } = manifest;
  const crd = crds.find((each) => defines(each, object));
  if (crd) return valueAt(crd, ['spec', 'scope']) !== 'Cluster';
  try {
    return (await discovery.require(object, signal)).namespaced;
  } catch (error) {
    if (!(error instanceof OpsError) || error.code !== 'NotFound') throw error;
    const removal = describeRemoval(object);
    // The object may well exist under the successor, so it must not pass for absent.
    if (removal) throw await invalidField(manifest, ['apiVersion'], removal);
    if (allowUnserved && !(await servedElsewhere())) return undefined;
    throw errorAt(error, (await locate(manifest)).startOf(['kind']));
  }

  async function servedElsewhere() {
    return (await discovery.resources(signal)).some((resource) => sameKind(resource, object));
  }
}

async function checkMetadata(manifest: Manifest): Promise<void> {
  const { kind, metadata } = manifest.object;
  if (!isRecord(metadata) || (metadata.name ?? metadata.generateName ?? '') === '') {
    throw await invalidField(manifest, ['metadata', 'name'], `This ${kind} has no metadata.name.`);
  }
  for (const field of ['name', 'generateName', 'namespace']) {
    const value = metadata[field] ?? '';
    if (typeof value === 'string' && !/^\.\.?$|[/%]/.test(value)) continue;
    const rule =
      typeof value === 'string'
        ? 'cannot be "." or "..", nor contain "/" or "%"'
        : 'must be text. Put it in quotes';
    throw await invalidField(manifest, ['metadata', field], `metadata.${field} ${rule}.`);
  }
}

function withoutNamespace(manifest: Manifest): OpsError {
  const { kind, metadata } = manifest.object as KubeObject;
  const name = metadata.name || (metadata.generateName ?? '');
  const reason = `${kind} ${name} has no namespace, and none was given.`;
  const hint = 'Set metadata.namespace, or give a "namespace" with the cluster.';
  return new OpsError('InvalidArgument', reason, { hint });
}
