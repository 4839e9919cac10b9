import { isRecord, type KubeObject, type ManagedFieldsEntry } from '../../model';
import { normalStep, type Steps } from './steps';

/** The `fieldsV1` of one manager, or a part of it. */
export type FieldSet = Record<string, unknown>;

export function fieldSetsOf(object: KubeObject): FieldSet[] {
  return (object.metadata.managedFields ?? []).map(({ fieldsV1 = {} }) => fieldsV1);
}

export function descend(set: FieldSet, step: string): FieldSet | undefined {
  const escaped = /^[kv]:.*[<>&]/.test(step)
    ? Object.keys(set).find((key) => key !== '.' && normalStep(key) === step)
    : step;
  const child = escaped === undefined ? undefined : set[escaped];
  return isRecord(child) ? child : undefined;
}

/** The managers that own a field, a part of it, or an atomic value that holds it. The latest is first. */
export function ownersOf(object: KubeObject, steps: Steps): string[] {
  const owners = (object.metadata.managedFields ?? [])
    .filter((entry) => owns(entry, steps))
    .sort((a, b) => (b.time ?? '').localeCompare(a.time ?? ''));
  return [...new Set(owners.map(({ manager = 'unknown' }) => manager))];
}

function owns({ fieldsV1 = {} }: ManagedFieldsEntry, steps: Steps): boolean {
  let set = fieldsV1;
  for (const [depth, step] of steps.entries()) {
    const child = descend(set, step);
    if (!child) return depth > 0 && Object.keys(set).length === 0;
    set = child;
  }
  return true;
}
