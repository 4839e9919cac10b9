import type { LogSource, SourceState } from '../../src/ops/stream/logs/events';
import type { Level, Line, Place, Stretch } from './line';
import type { Search, Span } from './pattern';

/** Which part of the logs the server is asked for. */
export interface Range {
  readonly previous?: boolean;
  readonly sinceSeconds?: number;
  readonly tailLines?: number;
}

/** How lines are drawn. The next view opens with the same. */
export interface Appearance {
  readonly timestamps: boolean;
  readonly wrap: boolean;
  readonly formatJson: boolean;
}

export interface Setup {
  readonly range: Range;
  readonly appearance: Appearance;
}

/** No pods or containers stand for all. */
export interface Filter {
  readonly search?: Search;
  readonly leastLevel?: Level;
  readonly pods?: readonly string[];
  readonly containers?: readonly string[];
}

export interface SourceStatus extends LogSource {
  readonly state: SourceState;
  readonly reason?: string;
}

export interface LogState {
  /** In order of appearance. */
  readonly sources: readonly SourceStatus[];
  /** Whether the pods have been listed, and what is wrong with that list. */
  readonly listed: boolean;
  readonly problem?: string;
  /** Why no more pods will come, if that is so. */
  readonly ending?: string;
  /** The Job that the view of a CronJob follows. */
  readonly latestJob?: string;
  /** Why the reading is over, if it is. Only `read` starts another. */
  readonly stopped?: string;
  readonly shown: number;
  readonly kept: number;
  readonly dropped: number;
  /** Whether older lines may have been left on the server. */
  readonly isTailReached: boolean;
}

/** What the page has room for, and where: from a line, at the end, or a fraction of the way there. */
export interface VisibleRange {
  readonly at: Place | 'end' | number;
  readonly rows: number;
}

/** The lines in and around a `VisibleRange`. */
export interface Excerpt {
  readonly isEnd: boolean;
  /** Where a fraction has led. */
  readonly jumpedTo?: Place;
  /** How many lines that pass the filter come before these. */
  readonly above: number;
  /** A number is the serial of a line of the last excerpt. */
  readonly lines: readonly (Line | number)[];
}

export type Destination = 'clipboard' | 'file' | 'document';

export type ToPage =
  /** A new reading begins. */
  | { readonly type: 'reset'; readonly setup: Setup }
  | { readonly type: 'show'; readonly state: LogState; readonly excerpt: Excerpt }
  | { readonly type: 'highlights'; readonly spans: readonly Span[][] }
  /** The search could not be run, and the filter goes on without it. */
  | { readonly type: 'refused'; readonly reason: string };

export type ToHost =
  | { readonly type: 'ready' }
  | { readonly type: 'read'; readonly range: Range }
  | { readonly type: 'look'; readonly visibleRange: VisibleRange }
  | { readonly type: 'filter'; readonly filter: Filter }
  /** Answered with `highlights`, in the order of asking. */
  | { readonly type: 'highlight'; readonly texts: readonly string[] }
  | { readonly type: 'clear' }
  | { readonly type: 'appearance'; readonly appearance: Appearance }
  | {
      readonly type: 'export';
      readonly to: Destination;
      /** Without one, all lines that pass the filter. */
      readonly selection?: Stretch;
      readonly timestamps: boolean;
    };
