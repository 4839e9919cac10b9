import type { SourceStatus } from '../../../webview/logs/protocol';
import type { FollowedJob, LogEvent } from '../../ops';
import type { EntryLine } from './entries';
import { LineParser } from './parser';

interface Followed {
  status: SourceStatus;
  readonly parser: LineParser;
  lines: number;
}

/** What one reading of some logs has brought: the states of its containers, and lines to be taken. */
export class LogReader {
  readonly #byId = new Map<number, Followed>();
  #fresh: EntryLine[] = [];
  /** Whether the pods have been listed, and what is wrong with that list. */
  listed = false;
  problem?: string;
  job?: FollowedJob;
  /** The runs of containers that it reads. */
  readonly runs = new Set<string | undefined>();

  get sources(): SourceStatus[] {
    return [...this.#byId.values()].map(({ status }) => status);
  }

  get waitingLines(): number {
    return this.#fresh.length;
  }

  /** Whether a container has given as many lines as were asked for, and so may have older ones. */
  hasReached(tailLines: number): boolean {
    return [...this.#byId.values()].some(({ lines }) => lines >= tailLines);
  }

  accept(event: Exclude<LogEvent, { type: 'recording' }>): void {
    if (event.type === 'pods') {
      this.listed = true;
      this.problem = event.problem;
      this.job = event.job ?? this.job;
      return;
    }
    if (event.type === 'source') {
      const { source, state, reason } = event;
      const known = this.#byId.get(source.id) ?? { parser: new LineParser(source), lines: 0 };
      this.#byId.set(source.id, { ...known, status: { ...source, state, reason } });
      return;
    }
    const followed = this.#byId.get(event.source);
    if (!followed) return;
    if (event.type === 'run') {
      this.runs.add(event.run);
      followed.parser.beginRun(event.run);
      return;
    }
    if (event.type === 'mark') {
      this.#fresh.push(followed.parser.mark(event.kind, event.text, event.time));
      return;
    }
    for (const raw of event.lines) this.#fresh.push(followed.parser.line(raw));
    followed.lines += event.lines.length;
  }

  take(): EntryLine[] {
    const fresh = this.#fresh;
    this.#fresh = [];
    return fresh;
  }
}
