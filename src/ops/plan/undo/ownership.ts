import { fieldsIn, toFieldSet, type Steps } from '../../fields';
import type { KubeObject, ManagedFieldsEntry } from '../../model';
import { madeBy } from './past';

/** Marks what an undo wrote, for the moment until its fields go back to their former owners. */
export const UNDO_MANAGER = 'kubeops-undo';

/** Each member is the JSON of the steps to one field. */
type Fields = ReadonlySet<string>;

interface Owner {
  readonly entry: ManagedFieldsEntry;
  readonly fields: Fields;
}

/** The object around the change that is undone, and the manager that the change wrote as. */
export interface FormerOwnership {
  readonly before: KubeObject;
  /** Absent if the change deleted the object. */
  readonly after?: KubeObject;
  readonly fieldManager?: string;
}

/**
 * The managed fields as if the change had not been made: its manager gives up what it gained, and
 * every manager gets back what it lost to the change or to the undo. So the next apply neither
 * conflicts with the undo nor leaves behind a field that it no longer lists.
 */
export function formerOwners(
  restored: KubeObject,
  versions: FormerOwnership,
): ManagedFieldsEntry[] {
  const isOurs = madeBy(versions);
  const before = ownersIn(versions.before);
  const after = ownersIn(versions.after);
  const now = ownersIn(restored);
  const rewritten = new Set(
    [...now.values()].flatMap(({ entry, fields }) =>
      entry.manager === UNDO_MANAGER ? [...fields] : [],
    ),
  );
  const entries = [...new Map([...before, ...now])].flatMap(([id, { entry }]) => {
    if (entry.manager === UNDO_MANAGER) return [];
    if (entry.subresource === 'status') return now.has(id) ? entry : [];
    const had = (owners: ReadonlyMap<string, Owner>) => owners.get(id)?.fields ?? new Set<string>();
    // What an undo creates anew is all its own at first, defaults included.
    const gained = (field: string) =>
      !had(before).has(field) && (!versions.after || had(after).has(field));
    const fields = [
      ...[...had(now)].filter((field) => !(isOurs(entry.manager ?? '') && gained(field))),
      ...[...had(before)].filter((field) => !had(after).has(field) || rewritten.has(field)),
    ];
    const fieldsV1 = toFieldSet(fields.map((field) => JSON.parse(field) as Steps));
    return fields.length > 0 ? { ...entry, fieldsV1 } : [];
  });
  // The server ignores an empty list, and takes one empty entry for "nobody".
  return entries.length > 0 ? entries : [{}];
}

/** `kubectl scale` from 0 to 0 makes the server list one manager twice, each time with a part of its fields. */
function ownersIn(object: KubeObject | undefined): Map<string, Owner> {
  const owners = new Map<string, Owner>();
  for (const entry of object?.metadata.managedFields ?? []) {
    const { manager, operation, subresource, apiVersion, fieldsV1 = {} } = entry;
    const id = JSON.stringify([
      manager,
      operation,
      subresource,
      operation === 'Update' && apiVersion,
    ]);
    const fields = fieldsIn(fieldsV1).map((steps) => JSON.stringify(steps));
    owners.set(id, { entry, fields: new Set([...(owners.get(id)?.fields ?? []), ...fields]) });
  }
  return owners;
}
