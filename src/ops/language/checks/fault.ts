import type { FieldPath } from '../../model';

export type FindingSeverity = 'error' | 'warning' | 'hint';

export type FindingCode =
  | 'syntax'
  | 'template'
  | 'unset-value'
  | 'unread-value'
  | 'values-schema'
  | 'not-checked'
  | 'removed-api'
  | 'unknown-kind'
  | 'unknown-field'
  | 'wrong-type'
  | 'bad-value'
  | 'bad-format'
  | 'conflict'
  | 'missing-field'
  | 'bad-name'
  | 'duplicate-item'
  | 'selector-mismatch'
  | 'missing-part'
  | 'missing-file'
  | 'resources'
  | 'missing-object';

/** Something wrong with a field of an object, wherever that is written. */
export interface Fault {
  readonly code: FindingCode;
  readonly severity: FindingSeverity;
  readonly message: string;
  readonly path: FieldPath;
  /** The key is at fault, not its value. */
  readonly isInKey?: boolean;
  /** What was probably meant in its place. */
  readonly meant?: string;
  /** The value is right once it is in quotes, or without them. */
  readonly quotes?: 'add' | 'remove';
}

export function didYouMean(meant: string | undefined): string {
  return meant === undefined ? '' : ` Did you mean "${meant}"?`;
}

export function missingField(path: FieldPath): Fault {
  const message = `The required field "${String(path.at(-1))}" is missing.`;
  return { code: 'missing-field', severity: 'error', message, path };
}

/** `replicas`, or `An item of args` */
export function fieldLabelOf(path: FieldPath): string {
  const key = String(path.findLast((step) => typeof step === 'string'));
  return typeof path.at(-1) === 'number' ? `An item of ${key}` : key;
}
