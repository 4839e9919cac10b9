import type { Progress } from '../../../webview/review/protocol';
import type { HealthMark } from '../../../webview/shared/protocol';
import type { RolloutStatus } from '../../editor/review/page';
import { runInteractively, type Actions } from '../../editor/ui/notify';
import { mayHaveChanged, refKey, type Outcome, type Ref } from '../../ops';

const WRITTEN: Record<Outcome['action'], HealthMark> = {
  created: { state: 'ready', reason: 'Created' },
  configured: { state: 'ready', reason: 'Changed' },
  deleted: { state: 'ready', reason: 'Deleted' },
  unchanged: { state: 'ready', reason: 'Unchanged' },
  absent: { state: 'ready', reason: 'Already gone' },
  skipped: { state: 'unknown', reason: 'Skipped' },
  failed: { state: 'failed', reason: 'Failed' },
  unknown: { state: 'unknown', reason: 'No response from the server' },
};
const UNWATCHED: HealthMark = { state: 'unknown', reason: 'No longer watched' };

/** What became of a change after it was accepted: of each object, and as a whole. */
export class CommitProgress {
  status: RolloutStatus | { readonly phase: 'applying'; readonly text: string };
  readonly #marks = new Map<string, HealthMark>();
  #changeId?: string;

  constructor(
    private readonly clusterKey: string,
    text: string,
  ) {
    this.status = { phase: 'applying', text };
  }

  noteWritten(outcomes: readonly Outcome[]): void {
    for (const { ref, action, error } of outcomes) {
      const mark = WRITTEN[action];
      this.#marks.set(refKey(ref), { ...mark, reason: error?.message ?? mark.reason });
    }
    this.#changeId = outcomes.find(({ action }) => mayHaveChanged(action))?.changeId;
  }

  /** False if that was known already. */
  noteHealth(ref: Ref, { state, reason }: HealthMark): boolean {
    const known = this.#marks.get(refKey(ref));
    this.#marks.set(refKey(ref), { state, reason });
    return known?.state !== state || known.reason !== reason;
  }

  actions(close: () => void): Actions {
    if (this.status.phase === 'applying') return {};
    const { 'Stop Watching': stop, ...actions } = this.status.actions;
    const [changeId, cluster] = [this.#changeId, this.clusterKey];
    if (changeId) actions.Undo = () => runInteractively('undo', { changeId, cluster });
    return { ...actions, ...(stop ? { 'Stop Watching': stop } : { Close: close }) };
  }

  progress(): Progress {
    const isOver = this.status.phase === 'ended';
    const marks = [...this.#marks].map(([key, mark]) => {
      const isPending = mark.state === 'progressing' || mark.state === 'terminating';
      return [key, isOver && isPending ? UNWATCHED : mark] as const;
    });
    const actions = Object.keys(this.actions(() => undefined));
    return { state: 'progressing', ...this.status, actions, marks };
  }
}
