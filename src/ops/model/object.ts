export interface OwnerReference {
  apiVersion: string;
  kind: string;
  name: string;
  uid: string;
  controller?: boolean;
}

export interface ManagedFieldsEntry {
  manager?: string;
  operation?: 'Apply' | 'Update';
  apiVersion?: string;
  subresource?: string;
  time?: string;
  fieldsType?: string;
  fieldsV1?: Record<string, unknown>;
}

export interface ObjectMeta {
  /** Empty in a manifest that uses `generateName`. */
  name: string;
  generateName?: string;
  namespace?: string;
  uid?: string;
  resourceVersion?: string;
  generation?: number;
  creationTimestamp?: string;
  deletionTimestamp?: string;
  labels?: Record<string, string>;
  annotations?: Record<string, string>;
  finalizers?: string[];
  ownerReferences?: OwnerReference[];
  managedFields?: ManagedFieldsEntry[];
}

/** An object as raw JSON. An integer that a `number` cannot hold exactly is a `bigint`. */
export interface KubeObject {
  apiVersion: string;
  kind: string;
  metadata: ObjectMeta;
  [field: string]: unknown;
}

/** The path to one field: keys of maps and indexes of lists. */
export type FieldPath = readonly (string | number)[];

export const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';
export const REVISION_ANNOTATION = 'deployment.kubernetes.io/revision';
/** The cluster counts a workload's templates in these. */
export const COUNTING_ANNOTATIONS = [
  REVISION_ANNOTATION,
  'deprecated.daemonset.template.generation',
];
/** The labels by which the server ties a Job and its pods together. */
export const JOB_LABELS = ['controller-uid', 'job-name'].flatMap((key) => [
  key,
  `batch.kubernetes.io/${key}`,
]);

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function valueAt(root: unknown, path: FieldPath): unknown {
  let value = root;
  for (const step of path) {
    if (typeof value !== 'object' || value === null || !Object.hasOwn(value, step))
      return undefined;
    value = (value as Record<string | number, unknown>)[step];
  }
  return value;
}

/** A value, and where it is in its object. */
export interface Located<T = unknown> {
  readonly value: T;
  readonly path: FieldPath;
}

/** Patterns are the code's own, and so are few. Each of 10,000 pods is searched for dozens. */
const STEPS_OF_PATTERNS = new Map<string, readonly string[]>();

function stepsOf(pattern: string): readonly string[] {
  let steps = STEPS_OF_PATTERNS.get(pattern);
  if (!steps) STEPS_OF_PATTERNS.set(pattern, (steps = pattern.match(/\[\]|[^.[]+/g) ?? []));
  return steps;
}

/** What is at a pattern such as `containers[].name`, from `start` on. `[]` is each item of a list. */
export function valuesAt(root: unknown, pattern: string, start: FieldPath = []): Located[] {
  const found: Located[] = [];
  collect(valueAt(root, start), stepsOf(pattern), 0, [...start], found);
  return found;
}

/** `path` leads to `value`, and is as it was when this returns. */
function collect(
  value: unknown,
  steps: readonly string[],
  depth: number,
  path: (string | number)[],
  found: Located[],
): void {
  const step = steps[depth];
  if (step === undefined) found.push({ value, path: [...path] });
  else if (step !== '[]') {
    if (!isRecord(value) || value[step] === undefined) return;
    path.push(step);
    collect(value[step], steps, depth + 1, path, found);
    path.pop();
  } else if (Array.isArray(value))
    for (const [index, item] of value.entries()) {
      path.push(index);
      collect(item, steps, depth + 1, path, found);
      path.pop();
    }
}

/** The texts among `valuesAt` that are not empty. */
export function textsAt(root: unknown, pattern: string, start?: FieldPath): Located<string>[] {
  return valuesAt(root, pattern, start).filter(
    (found): found is Located<string> => typeof found.value === 'string' && found.value !== '',
  );
}

/** A copy with one field set, or with `undefined` removed. Maps on the way are made as needed. */
export function withValueAt(root: unknown, path: FieldPath, value: unknown): unknown {
  const [step, ...rest] = path;
  if (step === undefined) return value;
  if (value === undefined && valueAt(root, path) === undefined) return root;
  const child = withValueAt(valueAt(root, [step]), rest, value);
  if (Array.isArray(root))
    return root.toSpliced(Number(step), 1, ...(child === undefined ? [] : [child]));
  const entries = Object.entries({ ...(isRecord(root) && root), [step]: child });
  return Object.fromEntries(entries.filter(([, item]) => item !== undefined));
}

function hasNulls(value: unknown): boolean {
  return value === null || (typeof value === 'object' && Object.values(value).some(hasNulls));
}

/** Without the fields that are null, which a manifest uses for "not set". `kept` has no list indexes. */
export function withoutNulls<T>(value: T, kept: readonly (readonly string[])[] = []): T {
  if (!hasNulls(value)) return value;
  if (Array.isArray(value)) return value.map((item: unknown) => withoutNulls(item, kept)) as T;
  if (!isRecord(value)) return value;
  const entries = Object.entries(value).flatMap(([key, field]) => {
    const within = kept.filter(([first]) => first === key).map((keys) => keys.slice(1));
    const isDropped = field === null && !within.some((keys) => keys.length === 0);
    return isDropped ? [] : [[key, withoutNulls(field, within)] as const];
  });
  return Object.fromEntries(entries) as T;
}

export function controllerOf(metadata: ObjectMeta): OwnerReference | undefined {
  return metadata.ownerReferences?.find((owner) => owner.controller);
}

/**
 * The object without what the server writes by itself: what a person would put in a manifest. The
 * head of it has one order, as a list's items and a read's answer differ there, which a diff would show.
 */
export function withoutServerFields(object: KubeObject): KubeObject {
  const { apiVersion, kind, metadata: whole, status, ...rest } = object;
  const { uid, resourceVersion, generation, creationTimestamp, managedFields, ...metadata } = whole;
  return { apiVersion, kind, metadata, ...rest };
}

/** Without the copy of itself that `kubectl apply` keeps in an annotation. */
export function withoutLastApplied(object: KubeObject): KubeObject {
  const { [LAST_APPLIED]: copy, ...others } = object.metadata.annotations ?? {};
  if (copy === undefined) return object;
  const annotations = Object.keys(others).length > 0 ? others : undefined;
  return withValueAt(object, ['metadata', 'annotations'], annotations) as KubeObject;
}
