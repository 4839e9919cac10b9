import { scanManifests, type Manifest, type Source } from '../manifest';
import {
  isRecord,
  sameKind,
  valueAt,
  withValueAt,
  type FieldPath,
  type KubeObject,
  type Ref,
} from '../model';
import { placedContainers, settingsOf, type ResourceEdit, type ResourceSetting } from '../plan';
import { editFor } from './take';

/**
 * The text with the resources of one container edited, and all else as it is written. Undefined if it
 * does not have that container exactly once, or if an alias would spread the edit elsewhere.
 */
export async function withResources(
  source: Source,
  ref: Omit<Ref, 'cluster'>,
  edit: ResourceEdit & { readonly container: string },
  signal: AbortSignal,
): Promise<string | undefined> {
  let { text } = source;
  for (const setting of settingsOf(edit)) {
    const { manifests } = await scanManifests({ ...source, text }, signal);
    const [manifest, another] = manifests.filter(({ object }) => isManifestOf(ref, object));
    if (!manifest || another) return undefined;
    const object = manifest.object as KubeObject;
    const container = placedContainers(object).find(({ name }) => name === edit.container);
    if (!container) return undefined;
    const field = fieldToWrite(object, container.path, setting);
    if (valueAt(object, field.path) === field.value) continue;
    const change = await editFor(manifest, field, signal);
    if (!change) return undefined;
    text = text.slice(0, change.start) + change.text + text.slice(change.end);
  }
  return text;
}

function isManifestOf(ref: Omit<Ref, 'cluster'>, object: Manifest['object']): boolean {
  const [name, namespace = ref.namespace] = ['name', 'namespace'].map((key) =>
    valueAt(object, ['metadata', key]),
  );
  return sameKind(object, ref) && name === ref.name && namespace === ref.namespace;
}

/** The outermost field that has to be added, or that a removal would leave empty. */
function fieldToWrite(
  object: KubeObject,
  container: FieldPath,
  { bound, resource, quantity }: ResourceSetting,
) {
  const path = [...container, 'resources', bound, resource];
  const holderOf = (depth: number) => valueAt(object, path.slice(0, depth - 1));
  const isWritten = valueAt(object, path) !== undefined;
  const goesUp = (holder: unknown) =>
    quantity === null
      ? isWritten && isRecord(holder) && Object.keys(holder).length === 1
      : !isRecord(holder);
  let depth = path.length;
  while (depth > container.length + 1 && goesUp(holderOf(depth))) depth--;
  const value = quantity === null ? undefined : withValueAt({}, path.slice(depth), quantity);
  return { path: path.slice(0, depth), value };
}
