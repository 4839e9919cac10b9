import {
  describeSteps,
  fieldsIn,
  isApplyBy,
  isWithin,
  partAt,
  pathIn,
  spellSteps,
  toFieldSet,
  uniteFieldSets,
  valueIn,
  withoutFields,
  type Steps,
} from '../../fields';
import type { KubeObject, ManagedFieldsEntry } from '../../model';
import type { ApplyChange, ConflictCause } from '../change';
import { adoptableEntries } from './adoption';
import { displacedFields } from './displaced';
import { ignoredIn, keepIgnored } from './ignored';
import { sentObject } from './nulls';

/**
 * An apply removes only what its own manager set. So what else has to go is given to that manager
 * first: all that client-side apply set, and the fields that the manifest displaces.
 */
export interface Handover {
  /** The applier's entry afterwards. */
  readonly own: ManagedFieldsEntry;
  readonly others: readonly ManagedFieldsEntry[];
  /** The managers whose updates become the applier's own. */
  readonly adopted: readonly (string | undefined)[];
  /** One for each other owner of a displaced field. */
  readonly conflicts: readonly ConflictCause[];
}

/** The server's name for whoever wrote an object that has no managed fields. */
const UNTRACKED: ManagedFieldsEntry = { manager: 'before-first-apply', operation: 'Update' };

/** Undefined if the apply can do without one. */
export function handoverFor(change: ApplyChange, live: KubeObject): Handover | undefined {
  const { fieldManager: manager } = change;
  const entries = live.metadata.managedFields ?? [];
  const applied = entries.filter((entry) => isApplyBy(manager, entry));
  const adopted = change.adopt ? adoptableEntries(live) : [];
  const folded = [...applied, ...adopted];
  const others = entries.filter((entry) => !folded.includes(entry));
  const ignored = ignoredIn(change, live);
  const ownersOf = (steps: Steps) => (entries.length > 0 ? owning(others, steps) : [UNTRACKED]);
  const displaced = displacedFields(keepIgnored(change, live), live).filter(({ steps, by }) => {
    if (ignored.some((kept) => isWithin(kept, steps) || isWithin(steps, kept))) return false;
    // A null that is sent takes the live value's place as any other value does.
    if (change.nullable?.length && valueIn(sentObject(change, live), steps) === null) return false;
    if (ownersOf(steps).length > 0) return true;
    // What nobody owns is a default, which a null would only bring back.
    return !isWithin(by, steps) && owning(folded, steps).length === 0;
  });
  if (adopted.length === 0 && displaced.length === 0) return undefined;

  const taken = displaced.map(({ steps }) => steps);
  const fieldsV1 = toFieldSet([...folded.flatMap(fieldsOwnedBy), ...taken]);
  const blank = { apiVersion: live.apiVersion, fieldsType: 'FieldsV1' };
  return {
    own: { ...blank, ...folded[0], manager, operation: 'Apply', fieldsV1 },
    others: others.flatMap((entry) => {
      const kept = fieldsOwnedBy(entry).filter((own) => !taken.some((at) => isWithin(own, at)));
      return kept.length > 0 ? { ...entry, fieldsV1: toFieldSet(kept) } : [];
    }),
    adopted: adopted.map((entry) => entry.manager),
    conflicts: displaced.flatMap(({ steps, by }) =>
      ownersOf(steps).map(({ manager: owner = 'unknown', operation }) => ({
        reason: 'FieldManagerConflict',
        field: spellSteps(by),
        message: `it would remove ${describeSteps(steps)}, which is owned by ${owner}`,
        found: {
          owner,
          byUpdate: operation === 'Update',
          displaced: isWithin(by, steps) ? undefined : describeSteps(steps),
        },
      })),
    ),
  };
}

/** `merged` as an apply of `sent` leaves it after the handover: without what only the applier had set. */
export function pruned(merged: KubeObject, sent: KubeObject, handover: Handover): KubeObject {
  const dropped = fieldsOwnedBy(handover.own).flatMap((steps) => {
    const depth = pathIn(sent, steps).length;
    return depth < steps.length ? [steps.slice(0, depth + 1), steps] : [];
  });
  const kept = uniteFieldSets(handover.others.map(({ fieldsV1 = {} }) => fieldsV1));
  return withoutFields(merged, toFieldSet(dropped), kept) as KubeObject;
}

function owning(entries: readonly ManagedFieldsEntry[], steps: Steps): ManagedFieldsEntry[] {
  return entries.filter(({ fieldsV1 = {} }) => partAt(fieldsV1, steps));
}

function fieldsOwnedBy({ fieldsV1 = {} }: ManagedFieldsEntry): Steps[] {
  return fieldsIn(fieldsV1);
}
