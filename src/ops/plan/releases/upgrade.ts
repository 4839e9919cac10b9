import { placeRefusal } from '../../chart';
import { getObject } from '../../cluster';
import {
  APPLICATION_LABEL,
  dryRunHelm,
  fingerprintOf,
  isPending,
  keptChartOf,
  parseRecord,
  placeInChart,
  refuseLostSubcharts,
  valuesFlag,
  type HelmChart,
  type HelmJob,
  type Values,
} from '../../helm';
import { describeSet, NAMESPACE, OpsError, qualifiedName, stringifyJson } from '../../model';
import { ifReadable } from '../optional';
import type { Plan } from '../plan';
import { judgeOwner, ownerLabelOf } from './owner';
import { planRun, type HelmRun, type ReleaseOptions } from './run';
import { isInstalled, recordsOf, stateOf, type ReleaseState, type ReleaseTarget } from './state';

const PINNED = /^oci:\/\/.+\/[^/]*[:@][^/]*$/;

export interface UpgradeOptions extends ReleaseOptions {
  /** By default, the copy that the release has kept. */
  readonly chart?: string;
  readonly version?: string;
  readonly valueFiles?: readonly string[];
  /** These outrank the files'. As text, helm reads them as it reads a file. */
  readonly set?: Values | string;
  /** Drop the values that earlier revisions were given. */
  readonly resetValues?: boolean;
}

/** Installs the release if it is absent. */
export async function planUpgrade(
  target: ReleaseTarget,
  options: UpgradeOptions,
  signal: AbortSignal,
): Promise<Plan> {
  const run = await dryRunUpgrade(target, options, signal);
  return planRun({ action: 'upgrade', target, options }, run, signal).catch(
    async (error: unknown) => {
      throw await placeRefusal(error, { ...options, rendered: run.next?.manifest }, signal);
    },
  );
}

async function dryRunUpgrade(
  target: ReleaseTarget,
  options: UpgradeOptions,
  signal: AbortSignal,
): Promise<HelmRun> {
  const { cluster, namespace } = target;
  const { valueFiles = [], owner } = options;
  const state = await stateOf(target, signal);
  const named = qualifiedName(target);
  const notices = await judgeOwner(target, state, owner);
  refuseIfStuck(named, state);
  const chart = options.chart ?? (state.record && keptChartOf(state.record));
  if (!chart)
    throw new OpsError('InvalidArgument', `There is no release ${named}, so "chart" is required.`);
  const inputs = [...(typeof chart === 'string' ? [chart] : []), ...valueFiles];
  const [fingerprint, home] = await Promise.all([
    fingerprintOf(inputs),
    state.latest ?? ifReadable(getObject(cluster, { ...NAMESPACE, name: namespace }, signal)),
  ]);
  const flags = [
    ...(home === null ? ['--create-namespace'] : []),
    ...(owner ? [`--labels=${APPLICATION_LABEL}=${ownerLabelOf(owner)}`] : []),
  ];
  const jobFor = (version: string | undefined) =>
    upgradeJob(target, state, { ...options, chart, version, flags });
  const dryRun = await dryRunHelm(cluster, jobFor(options.version), signal, state.record).catch(
    (error: unknown) => {
      throw placeInChart(error, chart);
    },
  );
  // A chart from a registry is announced first.
  const next = parseRecord(dryRun.printed.slice(dryRun.printed.search(/^\{/m)));
  if (state.record && typeof chart !== 'string') refuseLostSubcharts(state.record, next);
  const { name, version } = next.chart.metadata;
  const action = `${isInstalled(state) ? 'Upgrade' : 'Install'} release ${named} with ${name} ${version}`;
  return {
    verb: 'upgradeRelease',
    title: owner ? `Apply ${describeSet(owner)}: ${action}` : action,
    event: isInstalled(state) ? 'upgrade' : 'install',
    // A repository may get a newer version during the review. A tag or a digest already says which.
    job: jobFor(typeof chart === 'string' && PINNED.test(chart) ? options.version : version),
    ...{ state, notices, dryRun, next },
    files: { paths: inputs, fingerprint },
  };
}

function upgradeJob(
  target: ReleaseTarget,
  state: ReleaseState,
  options: Omit<UpgradeOptions, 'chart'> & { chart: HelmChart; flags: readonly string[] },
): HelmJob {
  const { helm, name, namespace } = target;
  const { chart, version, flags, valueFiles = [], set = {} } = options;
  const stdin = typeof set === 'string' ? set : stringifyJson(set);
  const args = [
    ...['upgrade', '--install', '--output=json', `--namespace=${namespace}`, ...flags],
    options.resetValues ? '--reset-values' : '--reset-then-reuse-values',
    ...(version ? [`--version=${version}`] : []),
    ...valueFiles.map(valuesFlag),
    ...['--values=-', '--', name],
  ];
  return {
    helm,
    args,
    chart,
    stdin,
    ...recordsOf(target, state),
    values: { chart, version, files: valueFiles, texts: [stdin], parsed: state.record?.config },
  };
}

function refuseIfStuck(named: string, { latest, record }: ReleaseState): void {
  if (latest && !record)
    throw new OpsError(
      'Blocked',
      `The record of revision ${latest.revision} of release ${named} is damaged.`,
      {
        hint: 'Roll the release back first.',
      },
    );
  if (latest && isPending(latest))
    throw new OpsError('Blocked', `Release ${named} is ${latest.status}.`, {
      hint: 'If no helm command is still running for it, roll it back or uninstall it.',
    });
}
