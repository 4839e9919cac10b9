import { requireObject, type Cluster } from '../../cluster';
import { OpsError, type Ref } from '../../model';
import type { PatchChange } from '../change';
import type { Plan } from '../plan';
import { writeStage } from '../stage';
import { describeAll } from '../titles';

export type MetadataField = 'labels' | 'annotations';

export interface MetadataEdit {
  readonly set?: Readonly<Record<string, string>>;
  readonly remove?: readonly string[];
}

const WORDS = { labels: ['label', 'Label'], annotations: ['annotate', 'Annotate'] } as const;

/** A merge patch names only its own keys, so it keeps those of a concurrent writer. */
export async function planMetadata(
  cluster: Cluster,
  refs: readonly Ref[],
  field: MetadataField,
  { set = {}, remove = [] }: MetadataEdit,
  signal: AbortSignal,
): Promise<Plan> {
  const both = remove.find((key) => Object.hasOwn(set, key));
  if (both !== undefined)
    throw new OpsError('InvalidArgument', `"${both}" is both set and removed.`);
  const patch = {
    metadata: { [field]: { ...set, ...Object.fromEntries(remove.map((key) => [key, null])) } },
  };
  const steps = [
    ...Object.keys(set).map((key) => `set ${key}`),
    ...remove.map((key) => `remove ${key}`),
  ];
  const summary = `${field}: ${steps.join(', ') || 'no change'}`;
  const changes = await Promise.all(
    refs.map(async (ref): Promise<PatchChange> => {
      const before = await requireObject(cluster, ref, signal);
      return { type: 'patch', patchType: 'merge', ref, before, patch, summary };
    }),
  );
  const [verb, title] = WORDS[field];
  return { cluster, verb, title: `${title} ${describeAll(refs)}`, stages: [writeStage(changes)] };
}
