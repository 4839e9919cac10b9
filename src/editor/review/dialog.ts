import * as vscode from 'vscode';
import { askForName } from '../../../webview/review/wording';
import {
  cancelled,
  changesOf,
  describeRef,
  listSome,
  messagesOf,
  throwIfAborted,
  type Review,
  type ReviewAction,
} from '../../ops';
import { ask } from '../ui/prompts';
import { labelOf } from '../ui/text';
import { inTurn } from './question';
import { labelOfAction, namesToType } from './wording';

const MOST_LISTED = 15;

/** The one question of a verb that has no diff to show. */
export function chooseInDialog(review: Review, signal: AbortSignal): Promise<ReviewAction> {
  return inTurn(async () => {
    throwIfAborted(signal);
    const { plan, notices, actions } = review;
    const cluster = await labelOf(plan.cluster);
    const names = changesOf(plan).map(({ ref }) => describeRef(ref));
    const detail = [
      ...(names.length > 1 ? [listSome(names.sort(), MOST_LISTED)] : []),
      ...messagesOf(notices).slice(0, MOST_LISTED),
    ].join('\n\n');
    const answer = await vscode.window.showWarningMessage(
      `${plan.title} on ${cluster}?`,
      { modal: true, detail },
      ...actions.map((action) => ({ title: labelOfAction(action, review), action })),
    );
    if (!answer) throw cancelled();
    for (const ref of namesToType(review)) {
      const prompt = askForName(ref.kind, ref.name).join('');
      const check = (typed: string) => (typed === ref.name ? undefined : prompt);
      await ask({ title: `Delete ${describeRef(ref)} on ${cluster}`, prompt, check });
    }
    return answer.action;
  });
}
