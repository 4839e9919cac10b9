import type { ReviewPage, RolloutStatus } from '../review/page';
import type { Actions } from '../ui/notify';
import type { Services } from '../window/services';
import { WaitNotifications, type WaitNotification } from './wait-notification';

/** Shows a wait on its review's page, or else in a notification. Trouble behind a hidden page gets both. */
export class RolloutDisplay {
  #notification?: WaitNotification;

  constructor(
    private readonly services: Services,
    private readonly page: ReviewPage | undefined,
    private readonly stop: () => void,
  ) {}

  waiting(text: string, actions: Actions): void {
    this.#show({ state: 'progressing', text, actions });
    if (this.page) this.dispose();
    else this.#notify(text, actions);
  }

  stuck(trouble: Omit<RolloutStatus, 'phase' | 'state'>, isNews: boolean): void {
    this.#show({ state: 'failed', ...trouble });
    if (this.page?.isVisible && !this.#notification) return;
    this.#notify(`⚠ ${trouble.text}`, trouble.actions);
    if (isNews) this.#notification?.raise();
  }

  dispose(): void {
    this.#notification?.dispose();
    this.#notification = undefined;
  }

  #show(status: Omit<RolloutStatus, 'phase'>): void {
    const actions = { ...status.actions, 'Stop Watching': this.stop };
    this.page?.showRollout({ ...status, phase: 'watching', actions });
  }

  #notify(text: string, actions: Actions): void {
    this.#notification ??= this.services.use(WaitNotifications).open(this.stop);
    this.#notification.update(text, actions);
  }
}
