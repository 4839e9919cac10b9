import type { ToHost, ToPage } from '../../../webview/review/protocol';
import type { HealthMark } from '../../../webview/shared/protocol';
import { showDiff, type OpenDiff } from '../../editor/review/diffs';
import type { ReviewPage, RolloutStatus } from '../../editor/review/page';
import { namesToType } from '../../editor/review/wording';
import { closePage } from '../../editor/ui/dialog';
import type { Services } from '../../editor/window/services';
import {
  abortable,
  cancelled,
  messageWithHint,
  Throttler,
  type OpsError,
  type Outcome,
  type Ref,
  type Review,
  type ReviewAction,
} from '../../ops';
import type { Panel, PanelKind, PanelRequest, Presenter } from '../panels/panel';
import { Panels } from '../panels/panels';
import { CommitProgress } from './commit-progress';
import { ReviewChoices } from './choices';
import { objectsOf, type ReviewedObject } from './objects';
import { sheetOf, writingActions } from './sheet';

const REDRAW_MS = 200;

/** The open review pages. They do not come back after a reload, as their commands have ended by then. */
class ReviewPages {
  readonly open = new Set<ReviewPresenter>();

  dispose(): void {
    for (const page of this.open) page.close();
  }
}

export function openReviewPage(services: Services, review: Review): Promise<ReviewPage> {
  const { plan, asking } = review;
  const finished = [...services.use(ReviewPages).open].filter(({ isWritten }) => isWritten);
  return new Promise((resolve) => {
    const kind: PanelKind<PanelRequest> = {
      page: 'review',
      describe: () => ({ title: `Review: ${plan.title}`, subject: plan.title }),
      present: (_, panel) => {
        const presenter = new ReviewPresenter(services, panel, review);
        resolve(presenter);
        return presenter;
      },
    };
    services.use(Panels).open(kind, { cluster: plan.cluster.key }, asking?.isFromAgent);
    // Like a preview tab, the page of an earlier change makes way for the next.
    if (!asking?.isFromAgent) for (const page of finished) page.close();
  });
}

class ReviewPresenter implements Presenter, ReviewPage {
  readonly #closing = new AbortController();
  readonly closed = this.#closing.signal;
  readonly #choices = new ReviewChoices();
  readonly #diffs = new Map<string | undefined, Promise<OpenDiff>>();
  readonly #redraw = new Throttler(() => this.#drawProgress(), REDRAW_MS);
  #objects: readonly ReviewedObject[] = [];
  #serial = 0;
  /** Set while the review waits for an answer. */
  #answer?: (action: ReviewAction) => void;
  #commitProgress?: CommitProgress;

  constructor(
    private readonly services: Services,
    private readonly panel: Panel<PanelRequest, ToPage>,
    private review: Review,
  ) {
    services.use(ReviewPages).open.add(this);
  }

  get isVisible(): boolean {
    return !this.closed.aborted && this.panel.tab.visible;
  }

  get isWritten(): boolean {
    return this.#commitProgress !== undefined && this.#commitProgress.status.phase !== 'applying';
  }

  async choose(review: Review, signal: AbortSignal): Promise<ReviewAction> {
    this.review = review;
    this.#commitProgress = undefined;
    const revision = this.#choices.revise(review);
    if (revision) return revision;
    this.#objects = objectsOf(review);
    this.#serial++;
    const answered = new Promise<ReviewAction>((resolve) => (this.#answer = resolve));
    this.#drawSheet();
    try {
      return await abortable(answered, AbortSignal.any([signal, this.closed]));
    } finally {
      this.#answer = undefined;
      this.#closeDiffs();
    }
  }

  showApplying(text: string): void {
    this.#commitProgress = new CommitProgress(this.panel.request.cluster, text);
    this.#redraw.request();
  }

  showWritten(outcomes: readonly Outcome[], error?: OpsError): void {
    this.#commitProgress?.noteWritten(outcomes);
    if (error)
      this.showRollout({
        phase: 'ended',
        state: 'failed',
        text: messageWithHint(error),
        actions: {},
      });
  }

  showRollout(status: RolloutStatus): void {
    if (this.#commitProgress) this.#commitProgress.status = status;
    this.#redraw.request();
  }

  showHealth(ref: Ref, health: HealthMark): void {
    if (this.#commitProgress?.noteHealth(ref, health)) this.#redraw.request();
  }

  close(): void {
    if (this.closed.aborted) return;
    this.#closing.abort(cancelled());
    closePage(this.panel.tab);
  }

  async receive(message: ToHost): Promise<void> {
    switch (message.type) {
      case 'ready':
        this.#drawSheet();
        this.#drawProgress();
        return;
      case 'accept':
        this.#accept(message);
        return;
      case 'close':
        this.close();
        return;
      case 'tick':
      case 'resolve':
        this.#choices.note(message);
        this.#revise();
        return;
      case 'diff':
        return this.#showDiff(message.key);
      case 'act':
        await this.#commitProgress?.actions(() => this.close())[message.label]?.();
    }
  }

  dispose(): void {
    this.#closing.abort(cancelled());
    this.#redraw.dispose();
    this.#closeDiffs();
    this.services.use(ReviewPages).open.delete(this);
  }

  #accept({ serial, button, typed }: ToHost & { type: 'accept' }): void {
    const { review } = this;
    const action = writingActions(review)[button];
    const isDecided = (review.contested ?? []).every(
      ({ key, isLeft }) => isLeft || this.#choices.taken.has(key),
    );
    const isTyped = namesToType(review).every(({ name }) => typed.includes(name));
    if (!this.#answer || !action || serial !== this.#serial || !isDecided || !isTyped) return;
    this.#answer(action);
    this.showApplying('Checking that nothing has changed since the preview…');
  }

  /** A choice that is made during a preview waits for that to end. */
  #revise(): void {
    if (!this.#answer) return;
    const revision = this.#choices.revise(this.review);
    if (!revision) {
      this.#drawSheet();
      return;
    }
    this.#answer(revision);
    const text = 'Previewing again…';
    this.panel.post({
      type: 'progress',
      phase: 'previewing',
      state: 'progressing',
      text,
      actions: [],
      marks: [],
    });
  }

  async #showDiff(key: string | undefined): Promise<void> {
    const chosen = this.#objects.filter(({ row }) => row.key === (key ?? row.key));
    const comparisons = chosen.flatMap(({ comparison }) => comparison ?? []);
    const { title, cluster } = this.review.plan;
    const row = key === undefined ? undefined : chosen[0]?.row;
    const subject = row ? `${row.kind} ${row.name}` : title;
    const former = this.#diffs.get(key);
    const opening = closeDiff(former).then(() =>
      showDiff(this.services, `${subject} on ${cluster.alias}`, comparisons),
    );
    this.#diffs.set(key, opening);
    await opening;
  }

  #closeDiffs(): void {
    for (const diff of this.#diffs.values()) void closeDiff(diff);
    this.#diffs.clear();
  }

  #drawSheet(): void {
    const sheet = sheetOf(this.review, this.#objects, this.#choices.taken);
    this.panel.post({ type: 'sheet', serial: this.#serial, sheet });
  }

  #drawProgress(): void {
    if (this.#commitProgress)
      this.panel.post({ type: 'progress', ...this.#commitProgress.progress() });
  }
}

/** The review can end while its diff is still opening. A failure to open has been shown by then. */
async function closeDiff(opening: Promise<OpenDiff> | undefined): Promise<void> {
  await (await opening?.catch(() => undefined))?.close();
}
