// What a page shows, as plain JSON. The core decides what to say, and one renderer draws it.
// eslint-disable-next-line import-x/no-restricted-paths -- The index would bring Node's types into the webviews.
import type { Ref } from '../model/ref';

export type Tone = 'ready' | 'progressing' | 'failed' | 'warning' | 'dim';

/** A command to run as a click would, on the page's cluster. */
export interface PageAction {
  readonly label: string;
  /** Its id, without `kubeops.`. */
  readonly command: string;
  readonly args: object;
}

export interface Text {
  readonly text: string;
  /** Makes it a link to that object's page. */
  readonly ref?: Ref;
  readonly tone?: Tone;
  readonly hover?: string;
  /** `code` is for what is typed as it stands, and `tag` for a label. */
  readonly style?: 'code' | 'tag';
}

/** Pieces of text on one line. */
export type Phrase = readonly (string | Text)[];

/** A bar. Both shares are fractions of the whole, and may pass 1. */
export interface Meter {
  readonly text: string;
  readonly used?: number;
  readonly requested?: number;
  readonly hover?: string;
  readonly tone?: Tone;
}

export type Value =
  string | Text | Phrase | { readonly meter: Meter } | { readonly action: PageAction };

/** Times are seconds since 1970. */
export interface TimeChart {
  readonly title: string;
  readonly unit: 'cores' | 'bytes';
  readonly range: readonly [from: number, to: number];
  readonly series: readonly {
    readonly label: string;
    readonly points: readonly (readonly [time: number, value: number])[];
  }[];
  /** Requests and limits. */
  readonly levels: readonly {
    readonly label: string;
    readonly value: number;
    readonly tone?: Tone;
  }[];
  readonly marks: readonly ChartMark[];
}

export interface ChartMark {
  readonly kind: 'rollout' | 'restart' | 'change';
  readonly time: number;
  readonly label: string;
}

export type Block =
  | {
      readonly type: 'fields';
      readonly fields: readonly (readonly [label: string, ...values: Value[]])[];
    }
  | {
      readonly type: 'table';
      readonly columns: readonly string[];
      readonly rows: readonly (readonly Value[])[];
      /** How many rows are left out. */
      readonly more?: number;
    }
  /** A sentence, with what the cluster said and the next steps. */
  | {
      readonly type: 'note';
      readonly text: Phrase;
      readonly tone?: Tone;
      readonly evidence?: readonly string[];
      readonly actions?: readonly PageAction[];
      /** None of its buttons stands out as the next step. */
      readonly isQuiet?: boolean;
    }
  | { readonly type: 'code'; readonly text: string }
  /** Buttons of which one is pressed. The page tells its presenter of a click. */
  | {
      readonly type: 'choice';
      readonly label: string;
      readonly options: readonly { readonly label: string; readonly value: number }[];
      readonly chosen: number;
    }
  | { readonly type: 'chart'; readonly chart: TimeChart };

export interface Section {
  /** Unique on its page. A section without one has no heading, and cannot be folded. */
  readonly title: string;
  /** For a badge beside the title. */
  readonly count?: number;
  readonly blocks: readonly Block[];
  readonly isFolded?: boolean;
  /** A page with columns may put it beside its neighbour. */
  readonly isCompact?: boolean;
}
