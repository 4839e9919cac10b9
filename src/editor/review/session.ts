import pLimit from 'p-limit';
import {
  abortable,
  throwIfAborted,
  type Plan,
  type PlanReviewer,
  type Review,
  type ReviewAction,
} from '../../ops';
import { withProgress } from '../ui/prompts';
import type { Services } from '../window/services';
import { chooseInDialog } from './dialog';
import type { ReviewPage } from './page';

/** Agents can propose changes faster than anyone reads them. */
const proposalsInTurn = pLimit(1);

/** The questions of one commit. One that has a diff opens a page, which its owner closes or goes on with. */
export class ReviewSession implements PlanReviewer {
  page?: ReviewPage;

  constructor(private readonly services: Services) {}

  prepare<T>({ cluster }: Plan, read: (signal: AbortSignal) => Promise<T>): Promise<T> {
    return this.page
      ? read(this.page.closed)
      : withProgress(`Previewing on ${cluster.alias}`, read);
  }

  choose(review: Review, signal: AbortSignal): Promise<ReviewAction> {
    if (!review.outcomes) return chooseInDialog(review, signal);
    const choose = async () => {
      throwIfAborted(signal);
      this.page ??= await this.services.openReviewPage(review);
      return this.page.choose(review, signal);
    };
    const mustQueue = review.asking?.isFromAgent && !this.page;
    return mustQueue ? abortable(proposalsInTurn(choose), signal) : choose();
  }
}
