import {
  count,
  Emitter,
  POD,
  qualifiedName,
  sameKind,
  Timer,
  type Progress,
  type PodVerdict,
} from '../../ops';
import type { TextSource } from '../ui/read-only-documents';
import { byDrainCategory, sentencesOf, drainCategoryOf } from './drain-words';

/** Many pods change at once, and one redraw serves them all. */
const REDRAW_MS = 100;

type State = 'waiting' | 'terminating' | 'gone' | 'remains';

/** Where each pod of a drain has got to, as one line for a notification and as a live page. */
export class DrainBoard {
  #verdicts: readonly PodVerdict[];
  /** Its lines. */
  #status: readonly string[];
  readonly #states = new Map<string, { state: State; note: string }>();
  readonly #changed = new Emitter();

  constructor(
    private readonly title: string,
    verdicts: readonly PodVerdict[],
    status: readonly string[],
  ) {
    this.#verdicts = verdicts;
    this.#status = status;
  }

  relist(node: string, verdicts: readonly PodVerdict[]): void {
    this.#verdicts = [...this.#verdicts.filter((each) => each.node !== node), ...verdicts];
    this.#changed.fire();
  }

  advance(progress: Progress): void {
    const { ref } = progress.type === 'waiting' ? progress : progress.outcome;
    if (!sameKind(ref, POD)) return;
    if (progress.type === 'waiting') {
      const { obstacle } = progress;
      this.#states.set(qualifiedName(ref), {
        state: obstacle ? 'waiting' : 'terminating',
        note: obstacle ? `for ${obstacle}` : '',
      });
    } else {
      const { error } = progress.outcome;
      this.#states.set(qualifiedName(ref), {
        state: error ? 'remains' : 'gone',
        note: error?.message ?? '',
      });
    }
    this.#changed.fire();
  }

  end(status: readonly string[]): void {
    this.#status = status;
    this.#changed.fire();
  }

  /** From 0 to 100. */
  get percent(): number {
    return (100 * this.#podsThatAre('gone').length) / Math.max(1, this.#leaving);
  }

  /** `1 of 3 pods gone. shop/web-1 is waiting for PodDisruptionBudget web.` */
  get summary(): string {
    const tally = `${this.#podsThatAre('gone').length} of ${count(this.#leaving, 'pod')} gone.`;
    const [slowest] = [...this.#podsThatAre('waiting'), ...this.#podsThatAre('terminating')];
    if (!slowest) return tally;
    const [pod, { state, note }] = slowest;
    return `${tally} ${`${pod} is ${state} ${note}`.trim()}.`;
  }

  readonly page: TextSource = (update) => {
    const draw = () => update(this.#text());
    const timer = new Timer(draw);
    const listening = this.#changed.event(() => timer.start(REDRAW_MS));
    draw();
    return {
      dispose: () => {
        timer.dispose();
        listening.dispose();
      },
    };
  };

  get #leaving(): number {
    return this.#verdicts.filter(({ verdict }) => verdict === 'evict').length;
  }

  #podsThatAre(wanted: State) {
    return [...this.#states].filter(([, { state }]) => state === wanted);
  }

  #text(): string {
    const width = Math.max(0, ...this.#verdicts.map(({ pod }) => pod.length));
    const line = (verdict: PodVerdict) => {
      const { state, note } = this.#states.get(verdict.pod) ?? {};
      const word = state ?? drainCategoryOf(verdict);
      return `  ${word.padEnd(11)}  ${verdict.pod.padEnd(width)}  ${note ?? sentencesOf(verdict).join(' ')}`.trimEnd();
    };
    const nodes = [...new Set(this.#verdicts.map(({ node }) => node))].sort();
    const sections = nodes.flatMap((name) => [
      '',
      `Node ${name}`,
      ...byDrainCategory(this.#verdicts.filter(({ node }) => node === name)).map(line),
    ]);
    return `${[this.title, ...this.#status, ...sections].join('\n')}\n`;
  }
}
