import * as vscode from 'vscode';
import {
  cancelled,
  changesOf,
  count,
  deletedBy,
  describeRef,
  holdsData,
  isAmong,
  type Orphan,
  KINDS_WITH_CONTENTS,
  listSome,
  messagesOf,
  throwIfAborted,
  type Plan,
  type Review,
  type Reviewer,
  type Way,
} from '../../ops';
import { ask, pickMany, separator, withProgress, type Remark } from '../ui/prompts';
import { labelOf } from '../ui/text';
import type { Services } from '../window/services';
import { comparisonsOf, showDiff } from './diffs';
import { askQuestion, inTurn } from './question';
import { choiceOf, stepRow, tally } from './wording';

const LISTED_IN_A_DIALOG = 15;

/** Puts the core's questions to the person at the editor. */
export function editorReviewer(services: Services): Reviewer {
  return {
    prepare: ({ cluster }, read) => withProgress(`Previewing on ${cluster.alias}`, read),
    choose: (review, signal) =>
      inTurn(async () => {
        throwIfAborted(signal);
        const title = `${review.plan.title} on ${await labelOf(review.plan.cluster)}`;
        const way = await (review.outcomes
          ? chooseOverDiff(services, title, review, signal)
          : chooseInDialog(title, review));
        if (way.type === 'choose') return { ...way, chosen: await chooseOrphans(title, way.plan) };
        if (review.asking?.typeNames) await askToTypeNames(way.plan);
        return way;
      }),
    allow: (cluster, action, signal) =>
      inTurn(async () => {
        const choice = {
          label: `Confirm on ${cluster.alias}`,
          description: cluster.connection.server,
          iconPath: new vscode.ThemeIcon('shield'),
          value: true,
        };
        const message = 'What is done inside a pod is not in the journal, and cannot be undone.';
        const title = `${action} on ${await labelOf(cluster)}`;
        const notices = [{ code: 'NotJournalled' as const, message }];
        await askQuestion(
          { cluster, title, isProtected: true, choices: [choice], notices },
          signal,
        );
      }),
  };
}

/** Closing the diff cancels, as closing the question does. */
async function chooseOverDiff(
  services: Services,
  title: string,
  review: Review,
  signal: AbortSignal,
): Promise<Way> {
  const { plan, isProtected, notices, outcomes = [], ways } = review;
  const changes = changesOf(plan);
  // The whole text of an evicted pod would only bury the list of them.
  const edits = outcomes.filter((_, index) => changes[index]?.type !== 'evict');
  const diff = await showDiff(services, title, comparisonsOf(edits), { belowQuestion: true });
  const steps = outcomes.map((outcome, index) => stepRow(outcome, changes[index]));
  // What goes, beside what is written, must not be overlooked in a long diff.
  const isMixed = plan.orphans !== undefined;
  const going = steps.filter((_, index) => isMixed && outcomes[index]?.action === 'deleted');
  const others = isProtected ? steps.filter((step) => !going.includes(step)) : [];
  const question = {
    cluster: plan.cluster,
    title,
    summary: tally(outcomes),
    isProtected,
    isUnbidden: review.asking?.isUnbidden,
    choices: ways.map((way) => choiceOf(way, review)),
    notices,
    remarks: [
      ...section(`${going.length} to delete`, going),
      ...section(count(others.length, 'object'), others),
    ],
  };
  try {
    return await askQuestion(question, AbortSignal.any([signal, diff.closed]));
  } finally {
    await diff.close();
  }
}

function section(heading: string, rows: readonly Remark[]): Remark[] {
  return rows.length > 0 ? [separator(heading), ...rows] : [];
}

function chooseOrphans(title: string, { orphans = [] }: Plan): Promise<Orphan[]> {
  const choices = orphans
    .filter(({ fate }) => fate !== 'kept')
    .map((orphan) => ({
      label: describeRef(orphan.ref),
      description: holdsData(orphan.object) ? 'holds data' : undefined,
      picked: orphan.fate === 'pruned',
      value: orphan,
    }));
  return pickMany(choices, { title, placeholder: 'Tick what is to be deleted' });
}

async function chooseInDialog(title: string, review: Review): Promise<Way> {
  const names = changesOf(review.plan).map(({ ref }) => describeRef(ref));
  const detail = [
    ...(names.length > 1 ? [listSome(names.sort(), LISTED_IN_A_DIALOG)] : []),
    ...messagesOf(review.notices).slice(0, LISTED_IN_A_DIALOG),
  ].join('\n\n');
  const buttons = review.ways.map((way) => ({ title: choiceOf(way, review).label, way }));
  const answer = await vscode.window.showWarningMessage(
    `${title}?`,
    { modal: true, detail },
    ...buttons,
  );
  if (!answer) throw cancelled();
  return answer.way;
}

/** A Namespace or a CRD takes so much with it that a click is not enough. */
async function askToTypeNames(plan: Plan): Promise<void> {
  for (const { ref } of deletedBy(plan)) {
    if (!isAmong(ref, KINDS_WITH_CONTENTS)) continue;
    const title = `Delete ${describeRef(ref)} on ${await labelOf(plan.cluster)}`;
    const prompt = `Type ${ref.name} to delete this ${ref.kind} and all that it holds.`;
    await ask({ title, prompt, check: (typed) => (typed === ref.name ? undefined : prompt) });
  }
}
