import * as vscode from 'vscode';
import {
  age,
  describeRef,
  findRevision,
  listSome,
  printYaml,
  readFailedRevisions,
  type Cluster,
  type History,
  type Ref,
  type Revision,
  type RevisionFailure,
} from '../../ops';
import { runInteractively } from '../ui/notify';
import { pick, separator, type Choice } from '../ui/prompts';
import { ReadOnlyDocuments } from '../ui/read-only-documents';
import type { Services } from '../window/services';
import { labelOf } from '../ui/text';

function choiceOf(each: Revision, failure?: RevisionFailure): Choice<Revision> {
  const { revision, current, created, images, changes, changeCause } = each;
  return {
    label: `Revision ${revision}`,
    description: [current && 'current', failure, created && `${age(created)} old`, changeCause]
      .filter(Boolean)
      .join(' · '),
    detail: listSome(changes.length > 0 ? changes : images),
    iconPath: new vscode.ThemeIcon(failure ? 'error' : current ? 'circle-filled' : 'git-commit'),
    value: each,
  };
}

/** Enter takes the first row: the newest other revision that has not failed, or else nothing. */
export async function pickRollbackTarget(cluster: Cluster, history: History): Promise<Revision> {
  // It throws if there is nothing to go back to.
  findRevision(history);
  const choices = async (signal: AbortSignal) => {
    const failures = await readFailedRevisions(cluster, history, signal);
    const listed = (wanted: (each: Revision) => boolean) =>
      history.revisions
        .filter(wanted)
        .reverse()
        .map((each) => choiceOf(each, failures.get(each.revision)));
    return [
      ...listed((each) => !each.current && !failures.has(each.revision)),
      separator('Now'),
      ...listed((each) => each.current).map(({ value, ...remark }) => remark),
      separator('Known to have failed'),
      ...listed((each) => !each.current && failures.has(each.revision)),
    ];
  };
  return pick(choices, {
    title: `Roll Back ${describeRef(history.ref)} on ${await labelOf(cluster)}`,
    placeholder: 'The revision to restore. You will see its diff first.',
  });
}

type Template = Pick<Revision, 'revision' | 'template'>;

function fileOf(ref: Ref, { revision, template }: Template) {
  return [`${describeRef(ref)} revision ${revision}.yaml`, printYaml(template)] as const;
}

/** Shows the diff of two pod templates, or one alone. */
export async function compareRevisions(
  services: Services,
  cluster: Cluster,
  ref: Ref,
  [older, newer]: readonly [Template | undefined, Template],
): Promise<unknown> {
  const documents = services.use(ReadOnlyDocuments);
  if (!older) return documents.show(...fileOf(ref, newer));
  const title = `${describeRef(ref)} on ${await labelOf(cluster)}: revision ${older.revision} ↔ ${newer.revision}`;
  const sides = [older, newer].map((each) => documents.add(...fileOf(ref, each)));
  return vscode.commands.executeCommand('vscode.diff', ...sides, title);
}

/** Lists the revisions, and then offers what can be done with the chosen one. */
export async function browseHistory(
  services: Services,
  cluster: Cluster,
  history: History,
): Promise<void> {
  const { ref } = history;
  const subject = `${describeRef(ref)} on ${await labelOf(cluster)}`;
  const revisions = history.revisions.toReversed();
  const chosen = await pick(
    revisions.map((each) => choiceOf(each)),
    {
      title: `History of ${subject}`,
      placeholder:
        revisions.length > 0 ? 'A revision to compare, read or restore' : 'No revisions yet',
    },
  );

  const compare = (other: Revision) =>
    compareRevisions(
      services,
      cluster,
      ref,
      other.revision < chosen.revision ? [other, chosen] : [chosen, other],
    );
  const comparisons = revisions
    .filter((other) => other !== chosen)
    .map((other) => ({
      ...choiceOf(other),
      label: `Compare with Revision ${other.revision}`,
      iconPath: new vscode.ThemeIcon('diff'),
      value: () => compare(other),
    }));
  const open = {
    label: 'Open Pod Template',
    iconPath: new vscode.ThemeIcon('file-code'),
    value: () => services.use(ReadOnlyDocuments).show(...fileOf(ref, chosen)),
  };
  const restore = {
    label: `Roll Back to Revision ${chosen.revision}…`,
    iconPath: new vscode.ThemeIcon('discard'),
    value: () =>
      runInteractively('rollback', { ...ref, cluster: cluster.key, toRevision: chosen.revision }),
  };
  const restorable = !chosen.current && (await cluster.connection.protection()) !== 'readOnly';
  const action = await pick<() => Thenable<unknown>>(
    [open, ...(restorable ? [restore] : []), separator('Compare'), ...comparisons],
    { title: `Revision ${chosen.revision} of ${subject}` },
  );
  await action();
}
