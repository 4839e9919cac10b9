import type { Reviewer } from '../../ops';
import type { Services } from '../window/services';
import { confirmAccess } from './question';
import { ReviewSession } from './session';

/** For what has no session of its own, such as a drain: the page closes with the answer. */
export function editorReviewer(services: Services): Reviewer {
  return {
    prepare: (plan, read) => new ReviewSession(services).prepare(plan, read),
    choose: (review, signal) => {
      const session = new ReviewSession(services);
      return session.choose(review, signal).finally(() => session.page?.close());
    },
    allow: confirmAccess,
  };
}
