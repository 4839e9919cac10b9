// What someone who takes over needs to know of an object or a namespace.
import {
  diagnoseAndTrace,
  timelineOf,
  withoutPodOutput,
  withoutPodSecrets,
  type OwnChange,
  type TimelineEntry,
  type TracedDiagnosis,
} from '../around';
import {
  describeUnread,
  namedKey,
  requireLive,
  requireObject,
  sharingReads,
  type Cluster,
  type Lookup,
  type LookUp,
} from '../cluster';
import { conditionsOf, hasRecovered, verdictOf } from '../health';
import { podNamePattern } from '../metrics';
import {
  controllerOf,
  count,
  describeRef,
  groupBy,
  hasCode,
  KINDS_WITH_HISTORY,
  POD,
  podSelectorOf,
  refOf,
  sameKind,
  valueAt,
  type KubeObject,
  type Ref,
} from '../model';
import { findProblems } from '../problems';

/** An object that had warnings, and is healthy now. */
export interface Recovery {
  readonly ref: Ref;
  /** Newest first. */
  readonly warnings: readonly TimelineEntry[];
  /** When it last became ready. Absent if the cluster records no such time after the warnings began. */
  readonly time?: string;
}

export interface HandOver {
  /** `Deployment shop/web` */
  readonly subject: string;
  readonly cluster: string;
  readonly time: string;
  readonly state: string;
  readonly faults: readonly (TracedDiagnosis & { readonly ref: Ref })[];
  readonly recoveries: readonly Recovery[];
  readonly timeline: readonly TimelineEntry[];
  /** What could not be read, in sentences. */
  readonly gaps: readonly string[];
}

interface HandOverOptions {
  readonly own: readonly OwnChange[];
  readonly sinceSeconds?: number;
  readonly signal: AbortSignal;
}

const WITHHELD =
  "The evidence is left out, because the pod's Secrets could not be read to mask them.";
const MOST_DIAGNOSED = 10;
/** A pod's name has at least this much of its workload's, however long that is. */
const KEPT_OF_A_NAME = 50;
/** A pod gets these warnings however healthy it is, so they show no fault of its own. */
const NO_FAULT = ['MissingClusterDNS', 'DNSConfigForming', 'MultiplePodDisruptionBudgets'];
const READINESS = ['Ready', 'Available', 'Progressing'];

/** `subject` is an object, or a namespace's name. */
export async function readHandOver(
  cluster: Cluster,
  subject: Ref | string,
  options: HandOverOptions,
): Promise<HandOver> {
  const { signal } = options;
  const isNamespace = typeof subject === 'string';
  const about = isNamespace ? subject : await requireObject<KubeObject>(cluster, subject, signal);
  const lookUp = sharingReads(cluster, signal);
  const [present, past] = await Promise.all([
    isNamespace
      ? namespaceNow(cluster, subject, signal)
      : objectNow(cluster, subject, signal, lookUp),
    lookUp((lookup) => pastOf(about, options, lookup)).then(requireLive),
  ]);
  return {
    subject: isNamespace ? `Namespace ${subject}` : describeRef(subject),
    cluster: cluster.alias,
    time: new Date().toISOString(),
    ...present,
    ...(await withoutPodOutput(() => cluster, past.found, signal)),
    gaps: [...present.gaps, describeUnread(past) ?? ''].filter(Boolean),
  };
}

type Present = Pick<HandOver, 'state' | 'faults' | 'gaps'>;

async function diagnoseForSharing(
  cluster: Cluster,
  ref: Ref,
  signal: AbortSignal,
  lookUp?: LookUp,
): Promise<TracedDiagnosis> {
  const diagnosis = await diagnoseAndTrace(cluster, ref, signal, lookUp);
  return withoutPodSecrets(cluster, diagnosis, () => [WITHHELD], signal);
}

async function objectNow(
  cluster: Cluster,
  ref: Ref,
  signal: AbortSignal,
  lookUp: LookUp,
): Promise<Present> {
  const found = await diagnoseForSharing(cluster, ref, signal, lookUp);
  const diagnosis = await withoutPodOutput(() => cluster, found, signal);
  return {
    state: `Its health is ${diagnosis.health}. ${diagnosis.reason}`,
    faults: diagnosis.findings.length > 0 ? [{ ...diagnosis, ref }] : [],
    gaps: [],
  };
}

async function namespaceNow(
  cluster: Cluster,
  namespace: string,
  signal: AbortSignal,
): Promise<Present> {
  const { problems, unchecked } = await findProblems(
    cluster,
    { namespace, namedNamespaces: [namespace] },
    signal,
  );
  const faults = problems.map(async ({ ref, reason }, index) => {
    const brief: TracedDiagnosis = { health: 'failed', reason, findings: [], changes: [] };
    if (index >= MOST_DIAGNOSED) return { ...brief, ref };
    // It may be gone by now, or be a Helm release, which is no object.
    const diagnosis = await diagnoseForSharing(cluster, ref, signal).catch((error: unknown) => {
      if (!hasCode(error, 'NotFound', 'Forbidden', 'InvalidArgument')) throw error;
      return brief;
    });
    return { ...diagnosis, reason, ref };
  });
  const none = `No problem was found${unchecked.length > 0 ? ' in what could be checked' : ''}.`;
  return {
    state: problems.length > 0 ? `It has ${count(problems.length, 'problem')}.` : none,
    faults: await withoutPodOutput(() => cluster, await Promise.all(faults), signal),
    gaps: unchecked.map(({ kind, reason }) => `${kind} was not checked: ${reason}`),
  };
}

function pastOf(subject: KubeObject | string, options: HandOverOptions, lookup: Lookup) {
  const timeline = timelineOf(subject, options, lookup).map(({ revision, ...entry }) => entry);
  const warnings = timeline.filter(
    ({ isWarning, time, reason = '' }) => isWarning && time && !NO_FAULT.includes(reason),
  );
  if (typeof subject !== 'string')
    return { timeline, recoveries: recoveryOf(subject, warnings, lookup) };
  const warningsAbout = byObject(warnings, lookup);
  const recoveries = [...KINDS_WITH_HISTORY, POD]
    .flatMap((type) => lookup.list<KubeObject>(type, { namespace: subject }))
    .filter(({ metadata }) => !controllerOf(metadata))
    .flatMap((each) => recoveryOf(each, warningsAbout(each), lookup));
  return { timeline, recoveries };
}

/** The pods that failed are often gone, so they are known only by their names, which start with their workload's. */
function byObject(
  entries: readonly TimelineEntry[],
  { cluster }: Lookup,
): (object: KubeObject) => TimelineEntry[] {
  const stemOf = (name: string) => name.slice(0, KEPT_OF_A_NAME);
  const stemmed = entries.flatMap((entry) => {
    const { name } = entry.ref;
    const stems = [...name.matchAll(/-|$/g)].map(({ index }) => stemOf(name.slice(0, index)));
    return [...new Set(stems)].map((stem) => ({ stem, entry }));
  });
  const byStem = groupBy(stemmed, ({ stem }) => stem);
  return (object) => {
    const own = refOf(cluster.alias, object);
    const pods = new RegExp(`^${podNamePattern(own)}$`);
    return (byStem.get(stemOf(own.name)) ?? [])
      .map(({ entry }) => entry)
      .filter(({ ref }) =>
        sameKind(ref, POD) ? pods.test(ref.name) : namedKey(ref) === namedKey(own),
      );
  };
}

function recoveryOf(
  object: KubeObject,
  warnings: readonly TimelineEntry[],
  lookup: Lookup,
): Recovery[] {
  const began = warnings.at(-1)?.time;
  // With no replicas it is called ready, but nothing shows that the fault is mended.
  const isStopped = valueAt(object, ['spec', 'replicas']) === 0;
  if (!began || isStopped || !hasRecovered(verdictOf(object, lookup))) return [];
  const time = readySince(object, lookup);
  const isAfter =
    time !== undefined && Date.parse(time) >= Math.floor(Date.parse(began) / 1000) * 1000;
  return [{ ref: refOf(lookup.cluster.alias, object), warnings, time: isAfter ? time : undefined }];
}

/** A rollback can end a fault without any pod becoming ready, so the end of a rollout counts too. */
function readySince(object: KubeObject, lookup: Lookup): string | undefined {
  const labelSelector = podSelectorOf(object);
  const { namespace } = object.metadata;
  const pods = labelSelector ? lookup.list(POD, { namespace, labelSelector }) : [];
  const conditions = [object, ...pods]
    .flatMap(conditionsOf)
    .filter(({ type, status }) => READINESS.includes(type) && status === 'True');
  return conditions
    .flatMap((condition) => condition.lastUpdateTime ?? condition.lastTransitionTime ?? [])
    .sort()
    .at(-1);
}
