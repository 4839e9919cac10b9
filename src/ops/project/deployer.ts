// What can be done with an environment, whether its source is manifests or a chart.
import type { Cluster } from '../cluster';
import { withRecreations } from '../commit';
import {
  liveMembers,
  liveObjectsOfRelease,
  surveyManifests,
  surveyRelease,
  type Surveyor,
} from '../drift';
import { isChart } from '../helm';
import type { ManifestInput, ResolvedManifest, UnreadPart } from '../manifest';
import { describeSet, isSameFile, OpsError, type KubeObject, type Notice } from '../model';
import {
  planApplication,
  planDeleteApplication,
  planUninstall,
  planUpgrade,
  refuseIfAnothers,
  withPlanNotices,
  type ApplicationOptions,
  type Plan,
  type PruneOptions,
} from '../plan';
import type { Environment } from './application';
import { loadBatch } from './batch';
import type { ProjectHost } from './host';
import { otherNamespaceNotices, unsavedNotices } from './source-notices';

interface PlannedApply {
  readonly plan: Plan;
  /** What the plan applies, if it has that from manifests. */
  readonly objects: readonly ResolvedManifest[];
  /** Those of the plan's notices that are about the source. */
  readonly notices: readonly Notice[];
}

export interface Deployer {
  planApply(options: ApplicationOptions, signal: AbortSignal): Promise<PlannedApply>;
  planDelete(options: PruneOptions, signal: AbortSignal): Promise<Plan>;
  readonly survey: Surveyor;
  liveObjects(signal: AbortSignal): Promise<KubeObject[]>;
}

export function deployerOf(
  host: ProjectHost,
  environment: Environment,
  cluster: Cluster,
): Deployer {
  return (isChart(environment.source) ? byHelm : byApplySet)(host, environment, cluster);
}

async function withSourceNotices(
  host: ProjectHost,
  environment: Environment,
  plan: Plan,
  objects: readonly ResolvedManifest[] = [],
): Promise<PlannedApply> {
  const { source, variables, values } = environment;
  const notices = [
    ...(await unsavedNotices(host, [source, variables, ...values])),
    ...otherNamespaceNotices(host, environment, objects),
  ];
  return { plan: withPlanNotices(plan, notices), objects, notices };
}

const allEnvironments = (host: ProjectHost) =>
  host.applications().flatMap(({ environments }) => environments);

function byApplySet(host: ProjectHost, environment: Environment, cluster: Cluster): Deployer {
  const requestWith = (onUnread?: ManifestInput['onUnread']) => ({
    source: {
      paths: [environment.source],
      refusesPlainText: true,
      dialect: host.dialect(),
      variablesFor: () => host.savedVariablesOf(environment),
      onUnread,
    },
    targetOf: () => ({ ...environment, environment, onSave: false }),
    open: () => cluster,
  });
  const isVariables = (file: string) =>
    allEnvironments(host).some(({ variables }) => isSameFile(file, variables));
  const sourceObjects = async (signal: AbortSignal) =>
    (await loadBatch(host, { ...requestWith(), allowUnserved: true }, signal)).objects;
  return {
    async planApply(options, signal) {
      const parts: UnreadPart[] = [];
      const onUnread = (part: UnreadPart) => isVariables(part.path) || parts.push(part);
      const request = requestWith(options.prune ? onUnread : undefined);
      const { objects } = await loadBatch(host, request, signal);
      const planWith = (gaps: readonly UnreadPart[]) => {
        const unread = gaps.map(({ path, reason }) => `${host.displayPath(path)} ${reason}`);
        return planApplication(cluster, environment, objects, { ...options, unread }, signal);
      };
      const plan = await planWith(parts.filter(({ kinds }) => !kinds));
      // A template that is always off in this environment must not stop all pruning there.
      const suspects = parts.filter(({ kinds }) =>
        plan.orphans?.some(({ ref, fate }) => fate !== 'kept' && kinds?.includes(ref.kind)),
      );
      const guarded = suspects.length > 0 ? await planWith(suspects) : plan;
      const whole = options.recreate ? await withRecreations(guarded, signal) : guarded;
      return withSourceNotices(host, environment, whole, objects);
    },
    planDelete: (options, signal) => planDeleteApplication(cluster, environment, options, signal),
    survey: surveyManifests(environment, sourceObjects),
    liveObjects: async (signal) =>
      liveMembers(cluster, environment, await sourceObjects(signal), signal),
  };
}

/** The files are all that an environment's values are, so what earlier revisions were given is dropped. */
function byHelm(host: ProjectHost, environment: Environment, cluster: Cluster): Deployer {
  const { source, values, release, namespace } = environment;
  const target = { cluster, helm: host.helm(source), name: release, namespace };
  const rivals = allEnvironments(host)
    .filter((other) => describeSet(other) !== describeSet(environment))
    .filter((other) => other.cluster === environment.cluster && other.namespace === namespace)
    .filter((other) => other.release === release && isChart(other.source));
  const owner = { ...environment, rivals };
  const plan = (options: ApplicationOptions, signal: AbortSignal) => {
    if (options.recreate)
      throw new OpsError(
        'InvalidArgument',
        `"recreate" is only for manifests, and ${describeSet(environment)} is a chart.`,
      );
    const {
      prune = false,
      pruneKinds = [],
      forceConflicts,
      takeOver = forceConflicts,
      wait,
    } = options;
    const upgrade = { chart: source, valueFiles: values, resetValues: true };
    const how = { prune, pruneKinds, forceConflicts, wait, owner: { ...owner, takeOver } };
    return planUpgrade(target, { ...upgrade, ...how }, signal);
  };
  return {
    planApply: async (options, signal) =>
      withSourceNotices(host, environment, await plan(options, signal)),
    planDelete: ({ pruneKinds = [] }, signal) =>
      planUninstall(target, { pruneKinds, owner }, signal),
    survey: surveyRelease(target, source, (signal) =>
      plan({ prune: true, forceConflicts: true, takeOver: false }, signal),
    ),
    async liveObjects(signal) {
      await refuseIfAnothers(target, owner, signal);
      return liveObjectsOfRelease(cluster, target, signal);
    },
  };
}
