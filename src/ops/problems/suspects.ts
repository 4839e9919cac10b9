// Which objects need a verdict of their own, from their rows alone. Whatever a verdict could find must be
// suspected here, as the rest are taken at their word. A symptom goes under its cause.
import { lastRunWords, type Row } from '../browse';
import { cronJobHealth, hasLaterSuccess } from '../health';
import {
  CRON_JOB,
  DEPLOYMENT,
  groupBy,
  INGRESS,
  isAmong,
  JOB,
  NAMESPACE,
  NODE,
  POD,
  sameKind,
  SERVICE,
  WORKLOAD_KINDS,
  type TypeRef,
} from '../model';
import { deploymentNameOf } from '../relations';
import type { RowsByKind } from './coverage';
import {
  alone,
  hasFailed,
  is,
  isServingRow,
  rowsOf,
  type ListedObject,
  type Suspect,
} from './listed';
import { screenIngresses, screenServices } from './routing';

interface ScreeningContext {
  /** The cluster-scoped rows. */
  readonly cluster: RowsByKind;
  /** Until all of a kind are known, one may only seem to be missing. */
  readonly hasAll: (type: TypeRef) => boolean;
}

export interface Screening {
  readonly suspects: readonly Suspect[];
  /** The rows that cannot tell the truth by themselves, as other rows complete them. */
  readonly completed: readonly Row[];
  /** The pods whose rows do not say whether they are at fault, or why. */
  readonly unclearPods: readonly ListedObject[];
}

const MAKERS_OF_PODS = [...WORKLOAD_KINDS, CRON_JOB];

const isUnhealthy = (pod: ListedObject) => !is('ready')(pod) || pod.row.keepsRestarting === true;

const isUnclear = (pod: ListedObject) =>
  isUnhealthy(pod) && !is('terminating')(pod) && !pod.row.health?.final;

/** Screens the rows of one namespace. A lost node or the namespace itself can be a suspect. */
export function screen(namespace: string, kinds: RowsByKind, around: ScreeningContext): Screening {
  const listed = (type: TypeRef, rows = rowsOf(kinds, type)) =>
    Array.from(rows.values(), (row): ListedObject => ({ type, row }));
  const all = [...kinds.values()].flatMap(({ type, rows }) => listed(type, rows));
  const home = rowsOf(around.cluster, NAMESPACE).get(namespace);
  if (home?.health?.state === 'terminating') {
    const suspect = { type: NAMESPACE, row: home, affected: all.filter(is('terminating')) };
    return { suspects: [suspect], completed: [], unclearPods: [] };
  }

  const ofKinds = (types: readonly TypeRef[]) => types.flatMap((type) => listed(type));
  const living = (types: readonly TypeRef[]) =>
    ofKinds(types).filter((each) => !is('terminating')(each));
  const nodes = rowsOf(around.cluster, NODE);
  const lostNodes = new Map<Row, Suspect>();
  const lostNodeOf = ({ row }: ListedObject) => {
    const node = nodes.get(row.node ?? '');
    if (node?.health?.state !== 'failed' || row.health?.final) return undefined;
    const suspect = lostNodes.get(node) ?? { type: NODE, row: node, affected: [] };
    lostNodes.set(node, suspect);
    return suspect;
  };
  const completed: Row[] = [];
  const completing = ({ type, row: completes }: ListedObject, whole: Row) => {
    const row = { ...whole, completes };
    completed.push(row);
    return { type, row };
  };
  const pods = ofKinds([POD]).map((pod) =>
    lostNodeOf(pod) ? completing(pod, onLostNode(pod.row)) : pod,
  );
  for (const pod of pods) lostNodeOf(pod)?.affected.push(pod);
  const runs = groupBy(rowsOf(kinds, JOB).values(), ({ controller }) => controller?.uid);
  const makers = living(MAKERS_OF_PODS).map((maker) => {
    const own = sameKind(maker.type, CRON_JOB) && runs.get(maker.row.metadata.uid);
    return own ? completing(maker, withRuns(maker.row, own)) : maker;
  });

  const causes = [...podSuspects(pods, makers, lostNodeOf), ...lostNodes.values()];
  const services = around.hasAll(POD)
    ? screenServices(living([SERVICE]), pods, makers, causes)
    : { suspects: living([SERVICE]).filter(is('progressing')).map(alone), served: [] };
  const ofIngresses = screenIngresses(
    living([INGRESS]),
    around.hasAll(SERVICE) ? rowsOf(kinds, SERVICE) : undefined,
    services.served,
  );
  const byThemselves = all.filter((each) =>
    is('terminating')(each) ? !lostNodeOf(each) : needsOwnDiagnosis(each),
  );
  return {
    suspects: [...causes, ...services.suspects, ...ofIngresses, ...byThemselves.map(alone)],
    completed: [...completed, ...services.served],
    unclearPods: pods.filter((pod) => isUnclear(pod) && !lostNodeOf(pod)),
  };
}

/** A pod on a lost node goes on saying "Running". */
function onLostNode(pod: Row): Row {
  const lost = {
    state: 'failed',
    reason: `Its node, ${pod.node ?? ''}, is not ready`,
    mayRecover: true,
  } as const;
  return { ...pod, alert: 'node lost', health: pod.deleted ? pod.health : lost };
}

function withRuns(cronJob: Row, runs: readonly Row[]): Row {
  const status = cronJob.cronStatus;
  return { ...cronJob, health: cronJobHealth({ status }, runs), ...lastRunWords(status, runs) };
}

function needsOwnDiagnosis({ type, row: { health, isUnderPressure } }: ListedObject): boolean {
  if (isUnderPressure) return true;
  if (!health || health.paused || isAmong(type, [POD, SERVICE, INGRESS, ...MAKERS_OF_PODS]))
    return false;
  return health.state === 'failed' || health.state === 'progressing';
}

/** Workloads, each with its unhealthy pods, and the pods that have none. */
function podSuspects(
  pods: readonly ListedObject[],
  makers: readonly ListedObject[],
  lostNodeOf: (pod: ListedObject) => Suspect | undefined,
): Suspect[] {
  const makerOf = makerFinder(makers);
  const living = pods.filter((pod) => !is('terminating')(pod));
  const podsByMaker = groupBy(living, makerOf);
  const jobs = makers.filter(({ type }) => sameKind(type, JOB)).map(({ row }) => row);

  const ofMakers = makers.flatMap((maker): Suspect[] => {
    const own = podsByMaker.get(maker) ?? [];
    const unhealthy = own.filter((pod) => isUnhealthy(pod) && !lostNodeOf(pod));
    if (!needsDiagnosis(maker, own)) return [];
    if (hasFailed(maker) && sameKind(maker.type, JOB) && hasLaterSuccess(maker.row, jobs))
      return [];
    const lostNode = own.map(lostNodeOf).find(Boolean);
    if (lostNode && !unhealthy.some(hasFailed)) {
      lostNode.affected.push(maker, ...unhealthy);
      return [];
    }
    return [{ ...maker, affected: unhealthy }];
  });

  // A CronJob stands for its Jobs, and one that has ended counts only while the CronJob stands at it.
  const byCronJob = groupBy(ofMakers, (each) =>
    sameKind(each.type, JOB) ? makerOf(each) : undefined,
  );
  const ofCronJobs = makers
    .filter(({ type }) => sameKind(type, CRON_JOB))
    .flatMap((cronJob): Suspect[] => {
      const isFailing = hasFailed(cronJob) && !cronJob.row.states.includes('suspended');
      const runs = (byCronJob.get(cronJob) ?? []).filter((run) => isFailing || !hasFailed(run));
      const affected = runs.flatMap((run) => [run, ...run.affected]);
      return isFailing || runs.length > 0 ? [{ ...cronJob, affected }] : [];
    });

  // Pods of a controller that is not in sight are still one matter.
  const strays = (podsByMaker.get(undefined) ?? []).filter(
    (pod) => isUnhealthy(pod) && !lostNodeOf(pod),
  );
  const families = groupBy(strays, ({ row }) => row.controller?.uid ?? row);
  const ofStrays = [...families.values()].map((family): Suspect => {
    const pod = family.find(hasFailed) ?? family[0];
    return { type: pod.type, row: pod.row, affected: family.filter((other) => other !== pod) };
  });
  return [...(byCronJob.get(undefined) ?? []), ...ofCronJobs, ...ofStrays];
}

function needsDiagnosis(
  { type, row: { health } }: ListedObject,
  pods: readonly ListedObject[],
): boolean {
  if (sameKind(type, CRON_JOB) || health?.final) return false;
  if (health?.state === 'ready') return pods.some(({ row }) => row.keepsRestarting);
  const isAtWork =
    sameKind(type, JOB) && health?.state === 'progressing' && pods.some(isServingRow);
  return health?.paused || isAtWork ? pods.some(isUnhealthy) : true;
}

function makerFinder(
  makers: readonly ListedObject[],
): (made: ListedObject) => ListedObject | undefined {
  const byUid = new Map(makers.map((maker) => [maker.row.metadata.uid, maker]));
  const deployments = new Map(
    makers
      .filter(({ type }) => sameKind(type, DEPLOYMENT))
      .map((each) => [each.row.metadata.name, each]),
  );
  return ({ row: { controller, metadata } }) => {
    if (!controller) return undefined;
    const name = deploymentNameOf(metadata, controller);
    return byUid.get(controller.uid) ?? (name ? deployments.get(name) : undefined);
  };
}
