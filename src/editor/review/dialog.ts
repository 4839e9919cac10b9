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
import { askInDialog } from '../ui/dialog';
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
    const labels = actions.map((action) => labelOfAction(action, review));
    const answer = await askInDialog(`${plan.title} on ${cluster}?`, detail, labels);
    const chosen = actions.find((_action, at) => labels[at] === answer);
    if (!chosen) throw cancelled();
    for (const ref of namesToType(review)) {
      const prompt = askForName(ref.kind, ref.name).join('');
      const check = (typed: string) => (typed === ref.name ? undefined : prompt);
      await ask({ title: `Delete ${describeRef(ref)} on ${cluster}`, prompt, check });
    }
    return chosen;
  });
}
