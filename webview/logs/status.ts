import { textButton } from '../shared/controls';
import { element, icon } from '../shared/dom';
import { heading } from '../shared/host';
import {
  activityOf,
  countsOf,
  emptinessOf,
  omissionOf,
  problemOf,
  type Activity,
  type ViewState,
} from './summary';

const ICONS: Record<Activity, string> = {
  Connecting: 'loading codicon-modifier-spin',
  Following: 'circle-filled',
  Paused: 'debug-pause',
  Waiting: 'watch',
  Reconnecting: 'debug-disconnect',
  Ended: 'circle-slash',
  Stopped: 'error',
};

/** All that the view says about itself: a banner above the lines, notes over them, a bar below. */
export class Status {
  readonly #problem = element('span', '');
  readonly #activity = element('span', 'activity');
  readonly #counts = element('span', 'counts');
  readonly #omission = element('span', 'dropped');
  readonly #latestJob = element('span', '');
  readonly #reload: HTMLElement;
  readonly banner: HTMLElement;
  readonly resume: HTMLElement;
  readonly empty = element('div', 'empty');
  readonly bar = element(
    'div',
    'status',
    this.#activity,
    this.#counts,
    this.#latestJob,
    this.#omission,
    heading,
  );

  constructor(actions: { retry: () => void; follow: () => void }) {
    this.#reload = textButton('Reload', actions.retry);
    this.banner = element('div', 'banner', icon('warning'), this.#problem, this.#reload);
    this.resume = element('div', 'resume', textButton('Resume Following', actions.follow));
    this.banner.hidden = this.resume.hidden = true;
    this.banner.role = 'alert';
    this.#activity.role = 'status';
  }

  show(state: ViewState): void {
    const activity = activityOf(state);
    if (this.#activity.dataset.activity !== activity) {
      this.#activity.dataset.activity = activity;
      this.#activity.replaceChildren(icon(ICONS[activity]), activity);
    }
    const problem = problemOf(state);
    this.banner.hidden = !problem;
    // Reloading would throw away lines that are about to be continued.
    this.#reload.hidden = activity === 'Reconnecting';
    this.resume.hidden = activity !== 'Paused';
    setText(this.#problem, problem);
    setText(this.empty, emptinessOf(state));
    setText(this.#counts, countsOf(state));
    setText(this.#latestJob, state.latestJob && `Latest Job: ${state.latestJob}`);
    const omission = omissionOf(state);
    setText(this.#omission, omission?.text);
    this.#omission.title = omission?.hint ?? '';
  }
}

/** A screen reader would repeat an alert whose text was set again. */
function setText(target: HTMLElement, text = ''): void {
  if (target.textContent !== text) target.textContent = text;
}
