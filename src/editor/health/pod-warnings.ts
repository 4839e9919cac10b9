import { listSome, messagesOf, type NoticeCode, type Outcome } from '../../ops';
import { notify } from '../ui/notify';

const WORST_FIRST: readonly NoticeCode[] = [
  'PodsCannotStart',
  'ServiceLosesPods',
  'PodsMayNotStart',
];

/** For a diff or a save, which have no review to show this in. */
export function warnOfPods(outcomes: readonly Outcome[]): void {
  const notices = outcomes.flatMap((outcome) => outcome.notices);
  const ranked = WORST_FIRST.flatMap((code) => notices.filter((each) => each.code === code));
  if (ranked.length > 0) notify('warning', listSome(messagesOf(ranked), 3));
}
