import { withValueAt, type FieldPath, type KubeObject } from './object';
import { groupKind, qualifiedName } from './ref';

export const APPLICATIONS_SETTING = 'kubeops.applications';

/** One environment of one application. Its objects are an ApplySet, whose parent is in `namespace`. */
export interface ApplySet {
  readonly application: string;
  readonly environment: string;
  readonly namespace: string;
}

export const PART_OF_LABEL = 'applyset.kubernetes.io/part-of';
export const SET_ID_LABEL = 'applyset.kubernetes.io/id';
/** Names the set and the object itself, because controllers and people copy labels to other objects. */
const TRACKING_ANNOTATION = 'kubeops/tracking-id';

const SET_LABEL_PATH: FieldPath = ['metadata', 'labels', PART_OF_LABEL];
const TRACKING_PATH: FieldPath = ['metadata', 'annotations', TRACKING_ANNOTATION];
/** Where an object says that it belongs to an application. */
export const MARK_PATHS = [SET_LABEL_PATH, TRACKING_PATH];

function identityOf(object: KubeObject): string {
  return `${groupKind(object)}/${qualifiedName(object.metadata)}`;
}

/** Whether an object has an application's marks, be they its own or copied from another object. */
export function hasMarks(object: KubeObject): boolean {
  return typeof object.metadata.annotations?.[TRACKING_ANNOTATION] === 'string';
}

export function withMarks(object: KubeObject, set: ApplySet, id: string): KubeObject {
  const names = [set.application, set.environment, set.namespace];
  const tracking = [...names.map((name) => encodeURIComponent(name)), identityOf(object)].join(':');
  return withValueAt(
    withValueAt(object, SET_LABEL_PATH, id),
    TRACKING_PATH,
    tracking,
  ) as KubeObject;
}

export function withoutMarks(object: KubeObject): KubeObject {
  if (!hasMarks(object)) return object;
  const without = (map: Record<string, string> = {}, mark: string) => {
    const rest = Object.entries(map).filter(([key]) => key !== mark);
    return rest.length > 0 ? Object.fromEntries(rest) : undefined;
  };
  const { metadata } = object;
  const labels = without(metadata.labels, PART_OF_LABEL);
  const annotations = without(metadata.annotations, TRACKING_ANNOTATION);
  return { ...object, metadata: { ...metadata, labels, annotations } };
}

/** The application that applied this very object, if one did. */
export function applicationOf(object: KubeObject): ApplySet | undefined {
  const { labels, annotations } = object.metadata;
  if (!hasMarks(object) || !labels?.[PART_OF_LABEL]) return undefined;
  const parts = annotations?.[TRACKING_ANNOTATION]?.split(':') ?? [];
  if (parts.slice(3).join(':') !== identityOf(object)) return undefined;
  try {
    const [application = '', environment = '', namespace = ''] = parts
      .slice(0, 3)
      .map((name) => decodeURIComponent(name));
    return { application, environment, namespace };
  } catch {
    return undefined;
  }
}

/** `shop/dev` */
export function describeSet({ application, environment }: Omit<ApplySet, 'namespace'>): string {
  return `${application}/${environment}`;
}
