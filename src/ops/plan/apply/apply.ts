import { getObjects, type Cluster } from '../../cluster';
import { parsePointer } from '../../fields';
import {
  describeWarning,
  sourceNotices,
  type IgnoreOptions,
  type ResolvedManifest,
} from '../../manifest';
import {
  applicationOf,
  blocker,
  CRD,
  FIELD_MANAGER,
  isSecret,
  mapInSlices,
  MARK_PATHS,
  OpsError,
  qualifiedName,
  refKey,
  sameKind,
  type FieldPath,
  type KubeObject,
  type Ref,
} from '../../model';
import type { ApplyChange } from '../change';
import type { Plan } from '../plan';
import { describeAll } from '../titles';
import { adoptableEntries } from './adoption';
import { distinctObjects } from './batch';
import { desiredObject } from './desired';
import { duplicatesIn, pathAfter, withoutDuplicates } from './duplicates';
import { nullableIn } from './nulls';
import { groupApplies, withNeeds } from './order';
import { stagesFor } from './prerequisites';

/** Its ignore lists stand in for those of each object. */
export interface ApplyOptions extends IgnoreOptions {
  readonly fieldManager?: string;
  readonly forceConflicts?: boolean;
  readonly validate?: boolean;
  /** Delete and create again what cannot be changed in place. It takes a dry run, which `ops/project` adds. */
  readonly recreate?: boolean;
  /** Seconds by `Kind/name` or `Kind/namespace/name`. 0 means no limit. */
  readonly timeouts?: Readonly<Record<string, number>>;
  /** False blocks the plan if it would adopt an object from client-side apply. */
  readonly adopt?: boolean;
  /** The live state of each distinct object, from a caller that has just read it. */
  readonly live?: readonly (KubeObject | null)[];
}

export async function planApply(
  cluster: Cluster,
  manifests: readonly ResolvedManifest[],
  options: ApplyOptions,
  signal: AbortSignal,
): Promise<Plan> {
  const batch = await distinctObjects(manifests);
  const refs = batch.map(({ ref }) => ref);
  const live = options.live ?? (await getObjects(cluster, refs, signal));
  const definitions = batch.filter(({ ref }) => sameKind(ref, CRD));
  const changes = withNeeds(
    await mapInSlices(batch, async (entry, index) => {
      const change = await changeFor(cluster, entry, live[index] ?? null, options);
      return { ...change, nullable: await nullableIn(cluster, change.object, definitions, signal) };
    }),
  );
  const refused = options.adopt === false ? changes.filter(({ adopt }) => adopt) : [];
  return {
    cluster,
    verb: 'apply',
    title: `Apply ${describeAll(refs)}`,
    validate: options.validate,
    timeouts: timeoutsOf(refs, options),
    notices: refused.map(({ ref }) =>
      blocker('NotAdopted', ref, 'client-side kubectl apply manages it'),
    ),
    stages: stagesFor(await groupApplies(changes)),
  };
}

/** A name that is misspelt would leave its object to the usual limit, and show only when that is up. */
function timeoutsOf(refs: readonly Ref[], { timeouts = {} }: ApplyOptions): Map<string, number> {
  const entries = Object.entries(timeouts).flatMap(([written, seconds]) => {
    const named = refs.filter((ref) =>
      [ref.name, qualifiedName(ref)].some(
        (name) => `${ref.kind}/${name}`.toLowerCase() === written.toLowerCase(),
      ),
    );
    if (named.length > 0) return named.map((ref) => [refKey(ref), seconds || Infinity] as const);
    throw new OpsError(
      'InvalidArgument',
      `"timeouts" names ${written}, which is not in the input.`,
      {
        hint: 'Write it as Kind/name or Kind/namespace/name.',
      },
    );
  });
  return new Map(entries);
}

function ignoredPaths(given: IgnoreOptions, own: IgnoreOptions = {}): FieldPath[] {
  const {
    ignoreLabels = own.ignoreLabels ?? [],
    ignoreAnnotations = own.ignoreAnnotations ?? [],
    ignoreFields = own.ignoreFields ?? [],
  } = given;
  return [
    ...ignoreLabels.map((key) => ['metadata', 'labels', key]),
    ...ignoreAnnotations.map((key) => ['metadata', 'annotations', key]),
    ...ignoreFields.map(parsePointer),
  ];
}

async function changeFor(
  { discovery }: Cluster,
  entry: ResolvedManifest,
  before: KubeObject | null,
  { fieldManager = FIELD_MANAGER, forceConflicts = false, ...given }: ApplyOptions,
): Promise<ApplyChange> {
  const { ref } = entry;
  const adopt = adoptableEntries(before).length > 0;
  const resource =
    'status' in entry.object ? discovery.known.find((each) => sameKind(each, ref)) : undefined;
  const desired = await desiredObject(
    entry,
    before,
    resource?.subresources.includes('status') ?? false,
  );
  const duplicates = await duplicatesIn(desired, entry.manifest);
  return {
    type: 'apply',
    ref,
    before,
    object: withoutDuplicates(desired, duplicates),
    fieldManager,
    force: forceConflicts,
    // An object that is applied by itself stays in its application.
    ignored: [
      ...ignoredPaths(given, entry.ignored),
      ...(before && applicationOf(before) ? MARK_PATHS : []),
    ]
      .map((path) => (isSecret(ref) ? inData(path) : pathAfter(duplicates, path)))
      .filter((path) => path !== undefined),
    adopt,
    notices: [
      ...sourceNotices(entry),
      ...duplicates.map((each) => ({
        code: 'DuplicateItem' as const,
        ref,
        path: [...each.list, each.index],
        message: describeWarning(each),
      })),
    ],
  };
}

/** A Secret's `stringData` is sent as `data`. */
function inData(path: FieldPath): FieldPath {
  return path[0] === 'stringData' ? path.with(0, 'data') : path;
}
