import { existsSync } from 'node:fs';
import { isAbsolute } from 'node:path';
import * as vscode from 'vscode';
import { usersHelm } from '../../editor/helm/program';
import { projectOf } from '../../editor/manifests/project-host';
import { answersTo } from '../../editor/ui/answers';
import { runInteractively } from '../../editor/ui/notify';
import { pick } from '../../editor/ui/prompts';
import { workspacePath } from '../../editor/window/local-paths';
import {
  isRelease,
  planReleaseRollback,
  planUninstall,
  planUpgrade,
  releaseHistory,
  unsavedNotices,
  withPlanNotices,
  type Plan,
  type ReleaseOptions,
  type ReleaseTarget,
} from '../../ops';
import {
  command,
  flag,
  group,
  onProblems,
  onRows,
  optional,
  orAsk,
  perform,
  record,
  text,
  wholeNumber,
  writeOptions,
  type Call,
  type WriteOptions,
} from '../framework';
import { withOpenFile } from './from-file';
import { pruneKindsOf, release, valueFilesArg } from './params';
import { revisionChoices } from './read';
import { showingRefusal } from './refusal';

const RESULT = '`{ revision, outcomes, changeId }`';

async function runPlanned(
  call: Call,
  { name, cluster }: ReleaseTarget,
  write: WriteOptions,
  plan: (options: ReleaseOptions, signal: AbortSignal) => Promise<Plan>,
) {
  const options = { wait: write.wait, pruneKinds: pruneKindsOf(call) };
  const planned = await call.work(`Dry run of release ${name} on ${cluster.alias}`, (signal) =>
    plan(options, signal),
  );
  const review = { by: 'diff', action: `Run Helm on ${cluster.alias}`, typeNames: true } as const;
  const outcomes = await perform(call, planned, { ...write, review, follow: true });
  const own = outcomes.find(({ ref }) => isRelease(ref));
  return {
    revision: own?.object?.revision,
    outcomes: outcomes.filter((each) => each !== own),
    changeId: own?.changeId,
  };
}

/** What exists in the workspace is a path. Anything else is for helm to find. */
function chartAt(written: string): string {
  const path =
    isAbsolute(written) || vscode.workspace.workspaceFolders ? workspacePath(written) : undefined;
  return path && existsSync(path) ? path : written;
}

async function pickChart(call: Call): Promise<string | undefined> {
  const { name } = await call.value(release);
  const choices = async () => {
    const found = await vscode.workspace.findFiles('**/Chart.yaml', '**/node_modules/**', 100);
    const folders = found.map((uri) => vscode.Uri.joinPath(uri, '..'));
    return [
      ...folders.map((uri) => ({ label: vscode.workspace.asRelativePath(uri), value: uri.fsPath })),
      { label: 'The chart that the release has now', value: undefined },
    ];
  };
  const placeholder = 'Choose a chart, or type repository/name or an oci:// URL';
  return pick<string | undefined>(choices, {
    title: call.title,
    placeholder,
    answers: answersTo(call.services, 'chart', name),
    typed: (label) => ({ label, value: chartAt(label) }),
  });
}

const forceConflicts = flag(
  'forceConflicts',
  'With helm 4: take over fields that other field managers own.',
);

const options = group({
  chart: orAsk(
    optional(
      'chart',
      text.transform(chartAt).meta({ title: 'a non-empty string' }),
      'A folder, or any chart reference that helm accepts. Default: the chart that is stored in the release.',
    ),
    pickChart,
  ),
  version: optional('version', text, "The chart's version."),
  valueFiles: valueFilesArg('The values files.'),
  set: optional('set', record, 'Nested values, which override those of the files.'),
  resetValues: flag('resetValues', 'Drop the user-supplied values of earlier revisions.'),
  forceConflicts,
});

export const upgradeRelease = command({
  id: 'upgradeRelease',
  title: 'Install or Upgrade Helm Release…',
  summary: 'Upgrades a release with your helm, or installs it. Earlier values are kept.',
  returns: RESULT,
  effect: 'write',
  menus: [
    ...onRows({ on: ['release'], section: 'change', order: 1 }),
    ...onRows({ on: ['namespace'], section: 'change', order: 8, more: true }),
  ],
  params: { upgrade: withOpenFile(group({ release, options })), write: writeOptions },
  run: async ({ upgrade, write }, call) => {
    if ('application' in upgrade) {
      const { application, environment } = upgrade;
      return runInteractively('applyApplication', { application, environment });
    }
    const { release, options } = upgrade;
    return runPlanned(call, release, write, async (how, signal) => {
      const { chart, valueFiles = [] } = options;
      const target = { ...release, helm: usersHelm(chart) };
      const plan = await showingRefusal(
        call,
        chart,
        planUpgrade(target, { ...options, ...how }, signal),
      );
      const notices = await unsavedNotices(projectOf(call.services), [chart, ...valueFiles]);
      return withPlanNotices(plan, notices);
    });
  },
});

const toRevision = orAsk(
  optional('toRevision', wholeNumber(1), 'Default: the newest earlier one that was deployed.'),
  async (call) => {
    const target = await call.value(release);
    const choices = async (signal: AbortSignal) => {
      const earlier = (await releaseHistory(target.cluster, target, signal)).slice(0, -1);
      // The first is preselected, and must not be one that failed.
      return revisionChoices(
        earlier.sort((a, b) => Number(b.status === 'failed') - Number(a.status === 'failed')),
      );
    };
    return pick(choices, { title: call.title, placeholder: `Roll ${target.name} back to` });
  },
);

export const rollbackRelease = command({
  id: 'rollbackRelease',
  title: 'Roll Back Helm Release…',
  icon: 'discard',
  summary: 'Rolls a release back with your helm.',
  returns: RESULT,
  effect: 'write',
  menus: [
    ...onRows({ on: ['release'], section: 'change', order: 2 }),
    ...onProblems({ on: ['release'] }, 2, false),
  ],
  params: { release, options: group({ toRevision, forceConflicts }), write: writeOptions },
  run: ({ release, options, write }, call) =>
    runPlanned(call, release, write, (how, signal) =>
      planReleaseRollback(release, { ...options, ...how }, signal),
    ),
});

export const uninstallRelease = command({
  id: 'uninstallRelease',
  title: 'Uninstall Helm Release…',
  summary: 'Uninstalls a release with your helm. It cannot be undone.',
  returns: RESULT,
  effect: 'write',
  menus: onRows({ on: ['release'], section: 'danger' }),
  params: { release, write: writeOptions },
  run: ({ release, write }, call) =>
    runPlanned(call, release, write, (how, signal) => planUninstall(release, how, signal)),
});
