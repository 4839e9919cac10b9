// What an object's managed fields tell of its past: when each manager last wrote, and no more.
import { fieldsIn, isWithin, type Steps } from '../fields';
import {
  count,
  listSome,
  podSpecOf,
  refOf,
  valueAt,
  type KubeObject,
  type ManagedFieldsEntry,
  type Ref,
} from '../model';
import { fieldName, TEMPLATE } from './template-changes';

/** Something that was done to an object. */
export interface ObjectWrite {
  readonly time: string;
  readonly ref: Ref;
  readonly summary: string;
  /** A field manager, which is a tool's name and not a person's. */
  readonly by?: string;
  /** Why `by` is not known, in a sentence. */
  readonly whyNoTool?: string;
  /** It made the object, and so changed nothing that was there. */
  readonly isFirst?: true;
}

const FIELDS_NAMED = 4;

/** An autoscaler's scalings are in its events, which have times. */
const AUTOSCALER = 'kube-controller-manager';

const entriesOf = ({ metadata: { managedFields = [] } }: KubeObject) =>
  managedFields.filter(({ subresource }) => subresource !== 'status');

function creationEntryOf(object: KubeObject): ManagedFieldsEntry | undefined {
  const [first, second] = entriesOf(object).filter(
    ({ time }) => time === object.metadata.creationTimestamp,
  );
  return second ? undefined : first;
}

export type Author = Pick<ObjectWrite, 'by' | 'whyNoTool'>;

/** For a write to this object that its managed fields no longer show. */
export function lostAuthor(object: KubeObject): Author {
  return {
    whyNoTool:
      entriesOf(object).length > 0
        ? 'Later writes have replaced the record in managedFields.'
        : 'The object has no managed fields.',
  };
}

export function creatorOf(object: KubeObject): Author {
  const by = creationEntryOf(object)?.manager;
  return by ? { by } : lostAuthor(object);
}

/** Its creation, and the last write of each manager. Reports of status are left out. */
export function writesTo(cluster: string, object: KubeObject): ObjectWrite[] {
  const { creationTimestamp: created } = object.metadata;
  const ref = refOf(cluster, object);
  const creation = creationEntryOf(object);
  const later = entriesOf(object).flatMap((entry): ObjectWrite[] => {
    const { time, manager: by } = entry;
    return !time || entry === creation
      ? []
      : [{ time, ref, by, summary: summaryOf(entry, object) }];
  });
  if (!created) return later;
  return [
    { time: created, ref, ...creatorOf(object), summary: 'Created', isFirst: true },
    ...later,
  ];
}

/** The server notes who wrote to the `scale` subresource, as `kubectl scale` does, but not when. */
export function untimedWritesTo(cluster: string, object: KubeObject): Omit<ObjectWrite, 'time'>[] {
  return entriesOf(object)
    .filter(({ time, manager }) => !time && manager !== AUTOSCALER)
    .map((entry) => ({
      ref: refOf(cluster, object),
      by: entry.manager,
      summary: summaryOf(entry, object),
    }));
}

function summaryOf(entry: ManagedFieldsEntry, object: KubeObject): string {
  const replicas = valueAt(object, ['spec', 'replicas']);
  if (entry.subresource === 'scale')
    return typeof replicas === 'number' ? `Scaled to ${count(replicas, 'replica')}` : 'Scaled';
  // The time is that of the whole entry, so which of its fields the write was about is not known.
  const names = fieldsHeldBy(entry, object);
  const some = names.length > 1 ? 'one or more of ' : '';
  return `Changed ${some}${listSome(names, FIELDS_NAMED)}`.trim();
}

function fieldsHeldBy({ fieldsV1 = {} }: ManagedFieldsEntry, object: KubeObject): string[] {
  const isAlone = podSpecOf(object)?.containers.length === 1;
  const fields = fieldsIn(fieldsV1);
  const leaves = fields.filter((steps, index) => !isWithin(fields[index + 1] ?? [], steps));
  const nameOf = (steps: Steps) =>
    fieldName(isWithin(steps, TEMPLATE) ? steps.slice(TEMPLATE.length) : steps, isAlone);
  const names = new Set(leaves.map(nameOf));
  // `env[MODE]` already stands for `env[MODE].name`.
  return [...names].filter((name) => !(name.endsWith('].name') && names.has(name.slice(0, -5))));
}
