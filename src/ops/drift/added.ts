// What a person's tool has set that a manifest leaves out. Applying the manifest would not remove it.
import {
  describeSteps,
  fieldsIn,
  isItemStep,
  isLeaf,
  isWithin,
  partAt,
  pathIn,
  toPointer,
  valueIn,
  type Steps,
} from '../fields';
import { FIELD_MANAGER, isSecret, type KubeObject, type ManagedFieldsEntry } from '../model';
import type { Schema } from '../schema';
import { withoutAllocated } from './allocated';
import { FREE_MAPS, isDefault } from './defaults';
import { describeLiveField, isHidden, isToolsOwn, type DriftField } from './fields';

export interface AddedField extends DriftField {
  readonly manager: string;
  /** Where the live object has it. */
  readonly pointer: string;
}

/** A manager is only a name. One that does not sound like a controller or a deploy tool counts as a person's. */
const AUTOMATED =
  /controller|operator|scheduler|injector|autoscaler|provisioner|(^|-)manager$|^(kubelet|kube-apiserver|k3s|rke2|helm|argocd|cert-manager|keda|before-first-apply|clusterrole-aggregation)/i;
const NEVER_BY_HAND = /^f:(status|metadata f:(finalizers|ownerReferences))\b/;

function isByHand({ manager = '', operation, subresource }: ManagedFieldsEntry): boolean {
  const isOwnApply = manager === FIELD_MANAGER && operation === 'Apply';
  return !isOwnApply && subresource !== 'status' && !AUTOMATED.test(manager);
}

export function hasFieldsByHand({ metadata }: KubeObject): boolean {
  return metadata.managedFields?.some(isByHand) ?? false;
}

interface Comparing {
  readonly live: KubeObject;
  readonly written: KubeObject;
  readonly schema: Schema | undefined;
  /** What is ignored, or is drift already. */
  readonly settled: readonly Steps[];
}

export function addedFields({ live, written, schema, settled }: Comparing): AddedField[] {
  const entries = (live.metadata.managedFields ?? []).toSorted((a, b) =>
    (a.time ?? '').localeCompare(b.time ?? ''),
  );
  const others = entries.filter((entry) => !isByHand(entry));
  const isWritten = (steps: Steps) =>
    [
      steps,
      ...(isSecret(live) && steps[0] === 'f:data' ? [steps.with(0, 'f:stringData')] : []),
    ].some((spelled) => valueIn(written, spelled) !== undefined);
  const chosen = withoutAllocated(live);
  const added = new Map<string, AddedField>();
  for (const { manager = 'unknown', fieldsV1 = {} } of entries.filter(isByHand)) {
    for (const leaf of fieldsIn(fieldsV1)) {
      const path = pathIn(chosen, leaf);
      if (path.length < leaf.length || !isLeaf(partAt(fieldsV1, leaf) ?? {}) || isWritten(leaf))
        continue;
      if (NEVER_BY_HAND.test(leaf.join(' ')) || isToolsOwn(leaf) || isDefault(live, path, schema))
        continue;
      if (isSettled(leaf, written, settled)) continue;
      const steps = wholeOf(leaf, written, others);
      const [name, pointer] = [describeSteps(steps), toPointer(path.slice(0, steps.length))];
      const canTake = !isHidden(live, steps);
      const inFile = pathIn(written, steps);
      const note = `${manager} added ${describeLiveField(chosen, steps, inFile.length)}`;
      added.set(pointer, {
        steps,
        name,
        pointer,
        manager,
        note,
        canTake,
        path: inFile,
        isWritten: false,
      });
    }
  }
  return [...added.values()];
}

/** An item that the manifest has under another key is no addition, and nor is any field of it. */
function isSettled(leaf: Steps, written: KubeObject, settled: readonly Steps[]): boolean {
  const unwritten = leaf.slice(0, pathIn(written, leaf).length + 1);
  const whole = isItemStep(unwritten.at(-1)) ? unwritten : leaf;
  return settled.some((steps) => isWithin(leaf, steps) || isWithin(steps, whole));
}

/** A new probe is one addition, and not one for each of its fields. It takes in nothing of a controller's. */
function wholeOf(leaf: Steps, written: KubeObject, others: readonly ManagedFieldsEntry[]): Steps {
  const isShared = (steps: Steps) => others.some(({ fieldsV1 = {} }) => partAt(fieldsV1, steps));
  const isMapOfKeys = (length: number) =>
    leaf.slice(length - 1, -1).some((step) => FREE_MAPS.test(step.slice(2)));
  let length = pathIn(written, leaf).length + 1;
  while (
    length < leaf.length &&
    (isItemStep(leaf[length]) ||
      isShared(leaf.slice(0, length)) ||
      (!isItemStep(leaf[length - 1]) && isMapOfKeys(length)))
  )
    length++;
  return leaf.slice(0, length);
}
