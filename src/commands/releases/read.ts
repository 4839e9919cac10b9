import * as vscode from 'vscode';
import { ReleaseValues } from '../../editor/helm/values';
import { showDiff } from '../../editor/review/diffs';
import { answersTo } from '../../editor/ui/answers';
import { announce, runInteractively } from '../../editor/ui/notify';
import { pick } from '../../editor/ui/prompts';
import { ReadOnlyDocuments } from '../../editor/ui/read-only-documents';
import {
  age,
  computeValues,
  listReleases,
  maskPair,
  maskSecret,
  objectsOfRelease,
  printYaml,
  readRelease,
  refKey,
  refOf,
  releaseHistory,
  summaryOfRelease,
  type ReleaseSummary,
  type ReleaseTarget,
} from '../../ops';
import {
  clusterParam,
  command,
  flag,
  namespaceParam,
  onRows,
  optional,
  wholeNumber,
  type Call,
  type Param,
} from '../framework';
import { release } from './params';

const SUMMARY = '{ name, namespace, revision, status, chart, version, appVersion, updated }';
const allNamespaces = flag('allNamespaces', 'List the releases of every namespace.');
const revision = optional('revision', wholeNumber(1), 'Default: the newest.');

const namespace: Param<string | undefined> = {
  args: [...namespaceParam.args, ...allNamespaces.args],
  resolve: async (call) =>
    (await call.value(allNamespaces)) ? undefined : call.value(namespaceParam),
};

export const listReleasesCommand = command({
  id: 'listReleases',
  title: 'List Helm Releases',
  summary: 'Lists the newest revision of each Helm release. It needs no helm.',
  returns: `\`[${SUMMARY}]\``,
  effect: 'read',
  palette: false,
  params: { cluster: clusterParam, namespace },
  run: ({ cluster, namespace }, { signal }) => listReleases(cluster, namespace, signal),
});

function read(call: Call, target: ReleaseTarget, revision?: number) {
  return call.work(`Reading release ${target.name}`, async (signal) => {
    const found = await readRelease(target.cluster, { ...target, revision }, signal);
    return { ...found, objects: await objectsOfRelease(target.cluster, found.record, signal) };
  });
}

export const getRelease = command({
  id: 'getRelease',
  title: 'Open Helm Release…',
  icon: 'go-to-file',
  summary:
    'Reads one revision of a Helm release. Interactively, you choose its values, manifest or notes.',
  returns: `\`${SUMMARY}\` with \`values\`, \`notes\` and \`objects\`. Secrets among the objects are masked`,
  effect: 'read',
  menus: onRows({ on: ['release'], section: 'inspect', order: 1, inline: true }),
  params: { release, revision },
  run: async ({ release, revision: wanted }, call) => {
    const { revision, record, objects } = await read(call, release, wanted);
    const concealed = await call.policy.concealRelease?.(release.cluster, record);
    return {
      ...summaryOfRelease(revision, record),
      values: concealed?.values ?? record.config ?? {},
      notes: concealed?.notes ?? record.info.notes ?? '',
      objects: objects.map((object) => maskSecret(object)),
    };
  },
  interact: async ({ release, revision }, call) => {
    const { record, objects, revision: found } = await read(call, release, revision);
    const show = (what: string, text: () => string) => () =>
      call.services
        .use(ReadOnlyDocuments)
        .show(`${release.name} ${record.version} · ${release.cluster.alias} · ${what}`, text());
    const choice = (label: string, description: string, value: () => Thenable<unknown>) => ({
      label,
      description,
      value,
    });
    const edit = () =>
      vscode.window.showTextDocument(call.services.use(ReleaseValues).uriOf(release, found));
    const choices = [
      choice(
        'Manifest',
        'with Secrets masked',
        show('manifest.yaml', () =>
          objects.map((each) => printYaml(maskSecret(each))).join('---\n'),
        ),
      ),
      choice('User-Supplied Values', 'may contain secrets. Saving them upgrades the release', edit),
      choice(
        'Computed Values',
        "may contain secrets. Includes the chart's defaults",
        show('values.yaml', () =>
          printYaml(computeValues(record.chart.values ?? {}, record.config ?? {})),
        ),
      ),
      choice(
        'Notes',
        'may contain secrets',
        show('notes.txt', () => record.info.notes || 'The chart has no notes.\n'),
      ),
    ];
    const title = `${release.name}, revision ${record.version}`;
    const open = await pick(choices, { title, answers: answersTo(call.services, 'release part') });
    await open();
  },
});

/** Newest first. One whose record is damaged is left out, as nothing can be done with it. */
export function revisionChoices(history: readonly ReleaseSummary[]) {
  return history
    .filter(({ chart }) => chart)
    .toReversed()
    .map(({ revision, status, chart, version, updated }) => ({
      label: `Revision ${revision}`,
      description: `${status} · ${chart} ${version} · ${age(updated)} ago`,
      value: revision,
    }));
}

/** The newest revision, if its record is damaged. */
function damagedChoices(history: readonly ReleaseSummary[]) {
  const newest = history.at(-1);
  if (!newest || newest.chart) return [];
  const rollbackHint = revisionChoices(history).length > 0 ? ' · choose it to roll back' : '';
  return [
    {
      label: `Revision ${newest.revision}`,
      description: `damaged${rollbackHint}`,
      value: undefined,
    },
  ];
}

async function compareRevisions(call: Call, target: ReleaseTarget, older: number, newer: number) {
  const objectsAt = async (revision: number) => {
    const { objects } = await read(call, target, revision);
    return new Map(objects.map((object) => [refKey(refOf(target.cluster.alias, object)), object]));
  };
  const [was, is] = await Promise.all([objectsAt(older), objectsAt(newer)]);
  const comparisons = [...new Map([...was, ...is])].flatMap(([key, either]) => {
    const [before, object] = maskPair(was.get(key), is.get(key));
    return printYaml(before) === printYaml(object)
      ? []
      : { ref: refOf(target.cluster.alias, either), before, object };
  });
  const title = `Release ${target.name}: revision ${older} ↔ ${newer}`;
  if (comparisons.length === 0) announce(`${title}: the same objects`);
  await showDiff(call.services, title, comparisons);
}

export const releaseHistoryCommand = command({
  id: 'releaseHistory',
  title: 'Helm Release History…',
  icon: 'history',
  summary: "Lists a release's revisions. Interactively, you choose two and see their diff.",
  returns: `\`[${SUMMARY}]\`, oldest first`,
  effect: 'read',
  menus: onRows({ on: ['release'], section: 'inspect', order: 2 }),
  params: { release },
  run: ({ release }, call) =>
    call.work(`Reading release ${release.name}`, (signal) =>
      releaseHistory(release.cluster, release, signal),
    ),
  show: async (history, { release }, call) => {
    const [title, choices] = [`History of ${release.name}`, revisionChoices(history)];
    const one = await pick<number | undefined>([...damagedChoices(history), ...choices], {
      title,
      placeholder: 'Choose a revision to compare',
    });
    if (one === undefined) {
      const { cluster, namespace, name } = release;
      if (choices.length === 0) announce(`${name} has no revision to roll back to`);
      else await runInteractively('rollbackRelease', { cluster: cluster.key, namespace, name });
      return;
    }
    const others = choices
      .filter(({ value }) => value !== one)
      .sort((a, b) => Number(a.value > one) - Number(b.value > one));
    if (others.length === 0) {
      announce(`${release.name} has no other revision to compare with`);
      return;
    }
    const other = await pick(others, { title, placeholder: `Compare revision ${one} with` });
    await compareRevisions(call, release, Math.min(one, other), Math.max(one, other));
  },
});
