import type { Reviewer } from '../../ops';
import type { Services } from '../window/services';

/** For what has no session of its own, such as a drain: the page closes with the answer. */
export function editorReviewer(services: Services): Reviewer {
  const newSession = async () => new (await import('../writes/loaded')).ReviewSession(services);
  return {
    prepare: async (plan, read) => (await newSession()).prepare(plan, read),
    choose: async (review, signal) => {
      const session = await newSession();
      return session.choose(review, signal).finally(() => session.page?.close());
    },
    allow: async (...asked) => (await import('../writes/loaded')).confirmAccess(...asked),
  };
}
