import type { Level, Line } from '../../../webview/logs/line';
import { withoutAnsi } from '../../../webview/logs/segments';
import { isAtLeast, levelOf } from './levels';
import { Starts } from './starts';
import {
  isChainLink,
  isFrame,
  namedErrorOf,
  openerOf,
  type Opener,
  type TraceState,
} from './traces';

/** A line, and if it belongs with others, all of them: a message and its stack trace. */
export interface EntryLine extends Line {
  level?: Level;
  entry?: EntryLine[];
}

/** An entry that grows is sifted again as a whole. A Java trace has up to 1,024 frames. */
const LONGEST_ENTRY = 2000;
const SEARCHED = 500;
/** A logger writes a message and its trace at once. */
const SAME_WRITE_MS = 1000;
/** A line after such a pause is not a part of the write before it, and so shows how entries start. */
const PAUSE_MS = 10;

const INDENTED = /^(?:\s|$)/;
/** Some loggers pad their levels on the left, but not so far. */
const DEEPLY_INDENTED = /^(?:\t| {3}|$)/;
/** .NET puts the message on the next line, so that line is never another entry's. */
const DOTNET_HEADER = /^[a-z]{4}: \S+\[\d+\]$/;

/** A warning or an error that may get more lines, even after other entries have come between. */
interface Open {
  last: EntryLine;
  stage: TraceState;
  /** Of its last line that was surely its own. Lines taken in doubt do not keep it open. */
  time: number;
  /** Whether another entry has begun since, which an indented line might belong to instead. */
  isInterrupted: boolean;
}

/**
 * Gives the lines of one container their levels, and joins them into entries. A line belongs to the
 * warning or error before it unless it looks like the start of an entry.
 */
export class LogEntries {
  readonly #starts = new Starts();
  #open?: Open;
  #last?: EntryLine;

  add(line: EntryLine): void {
    const text = headOf(line);
    const last = this.#last;
    this.#last = line;
    if (this.#open && isOver(this.#open, line, text)) this.#open = undefined;
    const open = this.#open;
    if (open && DEEPLY_INDENTED.test(text)) {
      extend(open, line, text);
      return;
    }
    let opener = openerOf(text);
    const level = opener ? undefined : levelOf(text, line.text);
    if (!level && open?.last.level !== 'error') opener ??= namedErrorOf(text);
    if (opener) this.#beginTrace(opener, line, last);
    else if (open && !this.#isStart(text, level)) extend(open, line, text);
    else if (last && !level && isFrame(text))
      this.#keepOpen(join(last, line, last.level ?? 'error'), 'trace');
    else if (last?.level && !level && INDENTED.test(text)) join(last, line);
    else {
      line.level = level;
      this.#begin(text, line, last);
    }
  }

  /** What comes next is from another run of the container. */
  end(): void {
    this.#open = this.#last = undefined;
  }

  #isStart(text: string, level: Level | undefined): boolean {
    // An error that was taken for a part of a warning would be hidden.
    const isWorse = level === 'error' && this.#open?.last.level !== 'error';
    return this.#starts.include(text, level) || (isWorse && !isSurelyInner(text));
  }

  #begin(text: string, line: EntryLine, last?: EntryLine): void {
    const { level } = line;
    const isTrouble = isAtLeast(level, 'warning');
    if (isTrouble || (last && line.time - last.time >= PAUSE_MS)) this.#starts.learn(text, level);
    if (this.#open && DOTNET_HEADER.test(text)) this.#open = undefined;
    if (this.#open) this.#open.isInterrupted = true;
    // A warning in the middle of an error must not take the rest of it.
    if (isTrouble && (level === 'error' || this.#open?.last.level !== 'error')) {
      this.#learnFrom(last);
      this.#keepOpen(line, 'message');
    }
  }

  #beginTrace(
    { leadsTo, followsMessage, mayBeFatal }: Opener,
    line: EntryLine,
    last?: EntryLine,
  ): void {
    const message = followsMessage ? this.#awaitingTrace(line, last) : undefined;
    // After an error and then a warning, the trace may be that of either.
    const mayBeAnErrors = this.#open?.stage === 'message' && this.#open.last.level === 'error';
    if (message) join(message, line, mayBeFatal || mayBeAnErrors ? 'error' : message.level);
    else {
      line.level = 'error';
      this.#learnFrom(last);
    }
    this.#keepOpen(line, leadsTo);
  }

  /** The last line of the entry that a trace goes with. */
  #awaitingTrace(line: EntryLine, last?: EntryLine): EntryLine | undefined {
    const open = this.#open;
    if (open?.stage === 'unfinished') return open.last;
    if (last?.level === 'warning' && !last.entry && line.time - last.time < SAME_WRITE_MS)
      return last;
    return open?.stage === 'message' ? open.last : undefined;
  }

  /** A flood has no pauses to learn from, so the line before an error stands for it. */
  #learnFrom(line?: EntryLine): void {
    if (line?.level && !line.entry) this.#starts.learn(headOf(line), line.level);
  }

  #keepOpen(last: EntryLine, stage: TraceState): void {
    if (isAtLeast(last.level, 'warning'))
      this.#open = { last, stage, time: last.time, isInterrupted: false };
  }
}

function headOf({ text }: Line): string {
  return withoutAnsi(text.length > SEARCHED ? text.slice(0, SEARCHED) : text);
}

function isOver({ time, isInterrupted }: Open, line: Line, text: string): boolean {
  return line.time - time >= SAME_WRITE_MS && (isInterrupted || !isSurelyInner(text));
}

function extend(open: Open, line: EntryLine, text: string): void {
  if (isFrame(text)) {
    open.stage = 'trace';
    open.time = line.time;
  } else if (INDENTED.test(text)) {
    if (!open.isInterrupted) open.time = line.time;
  } else if (isChainLink(text)) open.stage = 'unfinished';
  open.last = join(open.last, line);
}

function isSurelyInner(text: string): boolean {
  return INDENTED.test(text) || isFrame(text);
}

function join(last: EntryLine, line: EntryLine, level = last.level): EntryLine {
  const entry = (last.entry ??= [last]);
  if (level !== last.level) for (const each of entry) each.level = level;
  line.level = level;
  line.entry = entry.length < LONGEST_ENTRY ? entry : [];
  line.entry.push(line);
  return line;
}
