import {
  isSecret,
  CHANGED_SECRET_MASK,
  describeRef,
  FIELD_MANAGER,
  isRecord,
  type Action,
  type KubeObject,
  type Ref,
} from '../../model';
import type { FormerValue } from '../change';

/** What a commit did to one object, as the journal has it. Secret values are masked. */
export interface PastChange {
  readonly ref: Ref;
  /** The `type` of the change. A later release may have more of them. */
  readonly type: string;
  readonly action: Action;
  /** Null if the object did not exist, and undefined if it is not known. */
  readonly before?: KubeObject | null;
  readonly after?: KubeObject | null;
  readonly fieldManager?: string;
  readonly subresource?: string;
  readonly formerUid?: string;
  readonly isBookkeeping?: true;
  readonly error?: string;
  /** Of what helm did: the values that others had set, and that it wrote over. */
  readonly overwritten?: readonly FormerValue[];
}

export function isChanging(action: string): boolean {
  return ['created', 'configured', 'deleted'].includes(action);
}

export function mayHaveChanged(action: string): boolean {
  return isChanging(action) || action === 'unknown';
}

/** Whether a manager is one under which the change was written. */
export function madeBy({
  fieldManager,
}: Pick<PastChange, 'fieldManager'>): (manager: string) => boolean {
  return (manager) =>
    manager === fieldManager ||
    manager === FIELD_MANAGER ||
    manager.startsWith(`${FIELD_MANAGER}-`);
}

/** Says that a change took away Secret values, if it did. */
export function lostSecretValues({
  ref,
  action,
  before,
  after,
}: Pick<PastChange, 'ref' | 'action' | 'before' | 'after'>): string | undefined {
  if (!isSecret(ref) || !isChanging(action) || !isRecord(before?.data)) return undefined;
  const kept = action !== 'deleted' && isRecord(after?.data) ? after.data : {};
  const lost = Object.keys(before.data).some(
    (key) => !Object.hasOwn(kept, key) || kept[key] === CHANGED_SECRET_MASK,
  );
  return lost ? secretLost(ref) : undefined;
}

export function secretLost(ref: Ref): string {
  return `The former values of ${describeRef(ref)} cannot be brought back by Undo: the journal keeps no Secret values.`;
}
