import type { Action, KubeObject, Ref } from '../../model';
import type { FormerValue } from '../../plan';

// One commit is one file of JSON lines: an `intent`, a `change` for each object, an `outcome`
// for each as it comes, and an `end`. Every later release must read this: add fields and
// types of line freely, as readers ignore those they do not know, but change none. docs/journal-format.md
// describes it for users.

export const FORMAT = 1;

/** How the user set a change off. */
export type Origin = 'command' | 'call' | 'applyOnSave' | 'document' | 'undo' | 'agent';

export interface IntentLine {
  readonly line: 'intent';
  readonly format: number;
  readonly id: string;
  readonly time: string;
  /** The alias. It may come to mean another server, so `server` is what identifies the cluster. */
  readonly cluster: string;
  readonly server: string;
  readonly verb: string;
  readonly title: string;
  /** For a narrow list: the title with its object's bare name. */
  readonly briefTitle?: string;
  readonly origin: Origin;
  /** Of an agent's change: what its MCP client calls itself. */
  readonly client?: string;
  readonly undoes?: string;
  /** Of an undo: how many objects it cannot bring back to how they were. */
  readonly leaves?: number;
}

export interface ChangeLine {
  readonly line: 'change';
  readonly index: number;
  readonly ref: Ref;
  readonly type: string;
  readonly fieldManager?: string;
  readonly subresource?: string;
  readonly formerUid?: string;
  readonly isBookkeeping?: true;
  readonly before?: KubeObject | null;
}

export interface OutcomeLine {
  readonly line: 'outcome';
  readonly index: number;
  readonly action: Action;
  /** Only if the server chose the name. */
  readonly ref?: Ref;
  /** Only if the write went over another version than the one in the `change`. */
  readonly before?: KubeObject | null;
  readonly after?: KubeObject | null;
  readonly error?: string;
  /** Of what helm did: the values that others had set, and that it wrote over. */
  readonly overwritten?: readonly FormerValue[];
}

export type ActionCounts = Partial<Record<Action, number>>;

/** The tally so far, so that a commit that was killed is listed without reading all of its file. */
export interface ProgressLine {
  readonly line: 'progress';
  readonly actions: ActionCounts;
}

export interface EndLine {
  readonly line: 'end';
  readonly time?: string;
  readonly actions: ActionCounts;
}

export type Line = IntentLine | ChangeLine | OutcomeLine | ProgressLine | EndLine;

const FILE_NAME = /^(\d{13})-([\da-f-]{36})\.jsonl$/;

/** Names sort by time. */
export function fileNameOf({ time, id }: Pick<IntentLine, 'time' | 'id'>): string {
  return `${Date.parse(time)}-${id}.jsonl`;
}

/** Undefined for a file that is not the journal's. */
export function timeOfFile(name: string): number | undefined {
  const [, time] = FILE_NAME.exec(name) ?? [];
  return time === undefined ? undefined : Number(time);
}
