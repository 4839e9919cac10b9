// Whether a container may hold old values, where nobody has looked inside it.
import { isRecord, type ObjectMeta } from '../../model';

/** When one field manager last wrote to a ConfigMap or a Secret, and the keys that it holds. */
export interface DataWrite {
  readonly time: string;
  readonly keys: readonly string[];
}

export function dataWritesOf({ managedFields = [] }: ObjectMeta): DataWrite[] {
  return managedFields.flatMap(({ time, fieldsV1 = {} }) => {
    const keys = ['f:data', 'f:binaryData', 'f:stringData']
      .map((field) => fieldsV1[field])
      .flatMap((held) => (isRecord(held) ? Object.keys(held) : []))
      .flatMap((step) => (step.startsWith('f:') ? step.slice(2) : []));
    return time && keys.length > 0 ? { time, keys } : [];
  });
}

/** A manager's time is that of its last write to any of its fields, so these are likely, and not certain. */
export function keysWrittenSince(readAt: string, writes: readonly DataWrite[]): Set<string> {
  return new Set(writes.flatMap(({ time, keys }) => (time > readAt ? keys : [])));
}
