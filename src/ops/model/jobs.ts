import { JOB } from './types';
import { JOB_LABELS, valueAt, type FieldPath, type KubeObject } from './object';
import { sameKind } from './types';

/** The selector and labels that the server makes for each new Job. Other objects have none. */
export function generatedJobFields(object: KubeObject): FieldPath[] {
  if (!sameKind(object, JOB) || valueAt(object, ['spec', 'manualSelector'])) return [];
  return [
    ['spec', 'selector'],
    ...JOB_LABELS.map((key) => ['metadata', 'labels', key]),
    ...JOB_LABELS.map((key) => ['spec', 'template', 'metadata', 'labels', key]),
  ];
}
