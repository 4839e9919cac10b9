// What can be done with an environment, whether its source is manifests or a chart.
import * as vscode from 'vscode';
import {
  describeSet,
  isChart,
  liveMembers,
  liveObjectsOfRelease,
  planApplication,
  planDeleteApplication,
  planUninstall,
  planUpgrade,
  refuseIfAnothers,
  surveyManifests,
  surveyRelease,
  type ApplicationOptions,
  type Cluster,
  type KubeObject,
  type Plan,
  type PruneOptions,
  type ResolvedManifest,
  type Surveyor,
  type UnreadPart,
} from '../../ops';
import { usersHelm } from '../helm/program';
import { loadBatch } from '../manifests/batch';
import type { Services } from '../window/services';
import { Applications } from './applications';
import type { Environment } from './settings';

export interface Deployer {
  /** `objects` are what the plan applies, if it has them from manifests. */
  planApply(
    options: ApplicationOptions,
    signal: AbortSignal,
  ): Promise<{ plan: Plan; objects: readonly ResolvedManifest[] }>;
  planDelete(options: PruneOptions, signal: AbortSignal): Promise<Plan>;
  readonly survey: Surveyor;
  liveObjects(signal: AbortSignal): Promise<KubeObject[]>;
}

export function deployerOf(
  services: Services,
  environment: Environment,
  cluster: Cluster,
): Deployer {
  return isChart(environment.source)
    ? byHelm(services, environment, cluster)
    : byApplySet(services, environment, cluster);
}

function byApplySet(services: Services, environment: Environment, cluster: Cluster): Deployer {
  const request = {
    source: { paths: [environment.source], refusesPlainText: true },
    asInEditor: false,
    environment,
    open: () => cluster,
  };
  const isVariables = (file: string) =>
    services
      .use(Applications)
      .all.some(({ environments }) => environments.some(({ variables }) => variables === file));
  const sourceObjects = async (signal: AbortSignal) =>
    (await loadBatch(services, { ...request, allowUnserved: true }, signal)).objects;
  return {
    async planApply(options, signal) {
      const parts: UnreadPart[] = [];
      const onUnread = (part: UnreadPart) => isVariables(part.path) || parts.push(part);
      const source = { ...request.source, ...(options.prune && { onUnread }) };
      const { objects } = await loadBatch(services, { ...request, source }, signal);
      const planWith = (gaps: readonly UnreadPart[]) => {
        const unread = gaps.map(
          ({ path, reason }) => `${vscode.workspace.asRelativePath(path)} ${reason}`,
        );
        return planApplication(cluster, environment, objects, { ...options, unread }, signal);
      };
      const plan = await planWith(parts.filter(({ kinds }) => !kinds));
      // A template that is always off in this environment must not stop all pruning there.
      const suspects = parts.filter(({ kinds }) =>
        plan.pruning?.orphans.some(({ ref, fate }) => fate !== 'kept' && kinds?.includes(ref.kind)),
      );
      return { objects, plan: suspects.length > 0 ? await planWith(suspects) : plan };
    },
    planDelete: (options, signal) => planDeleteApplication(cluster, environment, options, signal),
    survey: surveyManifests(environment, sourceObjects),
    liveObjects: async (signal) =>
      liveMembers(cluster, environment, await sourceObjects(signal), signal),
  };
}

/** The files are all that an environment's values are, so what earlier revisions were given is dropped. */
function byHelm(services: Services, environment: Environment, cluster: Cluster): Deployer {
  const { source, values, release, namespace } = environment;
  const target = { cluster, helm: usersHelm(source), name: release, namespace };
  const rivals = services
    .use(Applications)
    .all.flatMap(({ environments }) => environments)
    .filter((other) => describeSet(other) !== describeSet(environment))
    .filter((other) => other.cluster === environment.cluster && other.namespace === namespace)
    .filter((other) => other.release === release && isChart(other.source));
  const owner = { ...environment, rivals };
  const plan = (options: ApplicationOptions, signal: AbortSignal) => {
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
    planApply: async (options, signal) => ({ objects: [], plan: await plan(options, signal) }),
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
