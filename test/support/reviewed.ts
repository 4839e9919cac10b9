import { cancelled, Committer, Policy } from '../../src/ops';
import { signal } from './ops';

const DIFF = { by: 'diff', action: 'Apply' };

/** Commits with a reviewer who gives these answers in turn: the type of an action, or a function that gives one. */
export function reviewed(plan, answers, options = {}, prepare = (_plan, read) => read(signal)) {
  const reviews = [];
  const choose = async (review) => {
    const answer = answers[reviews.push(review) - 1];
    const type = typeof answer === 'function' ? await answer(review) : answer;
    return review.actions.find((action) => action.type === type) ?? Promise.reject(cancelled());
  };
  const asked = new Committer(new Policy({ prepare, choose }));
  return {
    reviews,
    outcomes: asked.commit(plan, { origin: 'command', asking: DIFF, signal, ...options }),
  };
}
