import { dirname, join } from 'node:path';
import {
  isKustomization,
  KUSTOMIZATION_NAMES,
  mayHoldManifests,
  readTextFile,
  type Manifest,
  type Source,
} from '../manifest';
import {
  CONFIG_MAP,
  CRD,
  fileKey,
  groupKind,
  SECRET,
  textsAt,
  timeSlicer,
  type FieldPath,
  type Ref,
  type TypeRef,
} from '../model';
import { namespaceOf, podLabelsOf } from '../relations';
import { kindsDefinedBy, type DefinedKind } from '../schema';
import { NAME, objectName } from './contents';
import { piecesIn } from './pieces';
import { headOfNode, nodeAt, objectsInPiece } from './places';

/** An object in a file. */
export interface WorkspaceObject {
  readonly source: Source;
  readonly object: TypeRef;
  readonly name: string;
  /** Where its name starts. */
  readonly offset: number;
  /** A generator or a controller makes it from what is written, so only its name is known. */
  readonly isMade: boolean;
}

/** A base may leave fields to its overlays, and a patch has only those that it changes. */
export type ManifestRole = 'whole' | 'base' | 'patch';

/** What has a ConfigMap or a Secret made. The first pattern that gives a name counts. */
const MAKERS: Record<string, readonly (readonly [TypeRef, ...patterns: string[]])[] | undefined> = {
  Kustomization: [
    [CONFIG_MAP, 'configMapGenerator[].name'],
    [SECRET, 'secretGenerator[].name'],
  ],
  'Certificate.cert-manager.io': [[SECRET, 'spec.secretName']],
  'ExternalSecret.external-secrets.io': [[SECRET, 'spec.target.name', 'metadata.name']],
  'SealedSecret.bitnami.com': [[SECRET, 'metadata.name']],
};

const LISTED_AS = {
  patch: ['patches[]', 'patches[].path', 'patchesStrategicMerge[]'],
  base: ['resources[]'],
};
const NAMED_AS_PATCH = /(?<![a-z])patch(?:es)?(?![a-z])[^\\/]*(?:[\\/][^\\/]*)?$/i;
const FOLDERS_SEARCHED = 3;

interface IndexedFile {
  readonly text: string;
  objects: readonly WorkspaceObject[];
}

/** The objects that are written in files. It also answers with those of its `parent`. */
export class Workspace {
  /** Set until all files have been read. No object counts as missing before that. */
  filling?: Promise<void>;

  /** Files and folders are known by their `fileKey` throughout. */
  readonly #files = new Map<string, IndexedFile>();
  /** A file is in each folder above it. */
  readonly #byFolder = new Index<string>();
  readonly #byTag = new Index<WorkspaceObject>();
  readonly #listings = new Map<string, Map<string, ManifestRole>>();
  readonly #definitions = new WeakMap<WorkspaceObject, DefinedKind[]>();

  constructor(private readonly parent?: Workspace) {}

  get whenFilled(): Promise<void> | undefined {
    return this.filling ?? this.parent?.whenFilled;
  }

  has(file: string): boolean {
    return this.#files.has(fileKey(file));
  }

  /** Gives whether that can have changed any answer. */
  async set(file: string, text: string): Promise<boolean> {
    const key = fileKey(file);
    const former = this.#files.get(key);
    if (former?.text === text) return false;
    if (!isKustomization(file) && !mayHoldManifests(text)) return this.delete(file);
    const indexed = { text, objects: former?.objects ?? [] };
    this.#files.set(key, indexed);
    if (!former) this.#byFolder.add(key, foldersAbove(key));
    const [source, pause, objects] = [{ text, file }, timeSlicer(), [] as WorkspaceObject[]];
    const listing = new Map<string, ManifestRole>();
    for (const piece of piecesIn(text)) {
      for (const found of objectsInPiece(text, piece)) {
        const offsetOf = (path: FieldPath) => headOfNode(nodeAt(found.node, path).node).start;
        objects.push(...writtenIn(source, found.object, offsetOf));
        if (isKustomization(file)) addListed(listing, file, found.object);
      }
      await pause();
    }
    if (this.#files.get(key) !== indexed) return false;
    this.#replace(indexed, objects);
    if (isKustomization(file)) this.#listings.set(key, listing);
    return true;
  }

  /** For objects that have been read already, and that will not change. Each is placed at its document. */
  add(manifests: readonly Manifest[]): void {
    for (const { object, document } of manifests)
      for (const written of writtenIn(document.source, object, () => document.start))
        this.#byTag.add(written, tagsOf(written));
  }

  /** Takes a file or a folder. */
  delete(path: string, { isFolder = false } = {}): boolean {
    const key = fileKey(path);
    const files = [key, ...(isFolder ? this.#byFolder.get(key) : [])];
    const known = files.filter((file) => this.#files.has(file));
    for (const file of known) {
      this.#replace(this.#files.get(file), []);
      this.#files.delete(file);
      this.#byFolder.delete(file, foldersAbove(file));
      this.#listings.delete(file);
    }
    return known.length > 0;
  }

  /** Reads the kustomizations that are likely to list a file, which may lie outside the workspace. */
  async addKustomizationsAbove(file: string): Promise<void> {
    const folders = Array.from({ length: FOLDERS_SEARCHED }, (_, up) =>
      join(dirname(file), '../'.repeat(up)),
    );
    const reading = folders
      .flatMap((folder) => KUSTOMIZATION_NAMES.map((name) => join(folder, name)))
      .map(async (path) => {
        const text = await readTextFile(path).catch(() => undefined);
        if (text !== undefined) await this.set(path, text);
      });
    await Promise.all(reading);
  }

  roleOf(file: string): ManifestRole {
    const key = fileKey(file);
    const roles = [...this.#listings.values()].map((listing) => listing.get(key));
    if (roles.includes('patch')) return 'patch';
    if (roles.includes('base')) return 'base';
    return this.parent?.roleOf(file) ?? (NAMED_AS_PATCH.test(file) ? 'patch' : 'whole');
  }

  all(): WorkspaceObject[] {
    return this.#tagged('');
  }

  ofKind(type: TypeRef, namespace?: string): WorkspaceObject[] {
    return this.#tagged(groupKind(type), namespace);
  }

  named(to: Omit<Ref, 'cluster'>): WorkspaceObject[] {
    return this.#tagged(`${groupKind(to)}/${to.name}`, to.namespace);
  }

  /** The pods and workloads that have the first of these labels, or all if there is none. */
  withPods(labels: Record<string, string> = {}, namespace?: string): WorkspaceObject[] {
    return this.#tagged(labelTag(Object.entries(labels)[0]), namespace);
  }

  definedKinds(): DefinedKind[] {
    return this.ofKind(CRD).flatMap((crd) => {
      const kinds = this.#definitions.get(crd) ?? kindsDefinedBy(crd.object);
      this.#definitions.set(crd, kinds);
      return kinds;
    });
  }

  #tagged(tag: string, namespace?: string): WorkspaceObject[] {
    const own = this.#byTag
      .get(tag)
      .filter(({ object }) => mayShareNamespace(namespaceOf(object), namespace));
    return this.parent ? [...own, ...this.parent.#tagged(tag, namespace)] : own;
  }

  #replace(indexed: IndexedFile | undefined, objects: readonly WorkspaceObject[]): void {
    if (!indexed) return;
    for (const written of indexed.objects) this.#byTag.delete(written, tagsOf(written));
    indexed.objects = objects;
    for (const written of objects) this.#byTag.add(written, tagsOf(written));
  }
}

/** Finds items by any of their keys. */
class Index<T> {
  readonly #items = new Map<string, Set<T>>();

  get(key: string): T[] {
    return [...(this.#items.get(key) ?? [])];
  }

  add(item: T, keys: readonly string[]): void {
    for (const key of keys) {
      const items = this.#items.get(key);
      if (items) items.add(item);
      else this.#items.set(key, new Set<T>().add(item));
    }
  }

  delete(item: T, keys: readonly string[]): void {
    for (const key of keys) {
      const items = this.#items.get(key);
      if (items?.delete(item) && items.size === 0) this.#items.delete(key);
    }
  }
}

function foldersAbove(file: string): string[] {
  return [...file.matchAll(/[\\/]/g)].map(({ index }) => file.slice(0, index));
}

/** A manifest that names no namespace can be applied to any. */
export function mayShareNamespace(a: string | undefined, b: string | undefined): boolean {
  return a === undefined || b === undefined || a === b;
}

function tagsOf({ object, name }: WorkspaceObject): string[] {
  const labels = podLabelsOf(object)?.value;
  const ofPods = labels ? [undefined, ...Object.entries(labels)].map(labelTag) : [];
  return ['', groupKind(object), `${groupKind(object)}/${name}`, ...ofPods];
}

function labelTag(label: [string, unknown] | undefined): string {
  return typeof label?.[1] === 'string' ? `pods ${label[0]}=${label[1]}` : 'pods';
}

function writtenIn(
  source: Source,
  object: TypeRef,
  offsetOf: (path: FieldPath) => number,
): WorkspaceObject[] {
  const isConfig = isKustomization(source.file ?? '');
  const makers = Object.hasOwn(MAKERS, groupKind(object)) ? MAKERS[groupKind(object)] : [];
  const made = ((isConfig ? MAKERS.Kustomization : makers) ?? []).flatMap(([type, ...patterns]) => {
    const names = patterns.map((at) => textsAt(object, at)).find(({ length }) => length > 0);
    return (names ?? []).map(({ value: name, path }) => {
      const stub = { ...type, metadata: { name, namespace: namespaceOf(object) } };
      return { source, object: stub, name, offset: offsetOf(path), isMade: true };
    });
  });
  const name = objectName(object);
  if (isConfig || !name || !object.kind) return made;
  return [{ source, object, name, offset: offsetOf(NAME), isMade: false }, ...made];
}

function addListed(listing: Map<string, ManifestRole>, file: string, kustomization: TypeRef): void {
  for (const role of ['base', 'patch'] as const)
    for (const { value } of LISTED_AS[role].flatMap((at) => textsAt(kustomization, at)))
      listing.set(fileKey(join(dirname(file), value)), role);
}
