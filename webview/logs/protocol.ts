import type { LogEvent } from '../../src/ops/stream/logs/events';

export type * from '../../src/ops/stream/logs/events';

/** The editor would escape and parse a text several times on its way, and passes bytes as they are. */
export type PageEvent =
  | Exclude<LogEvent, { type: 'lines' }>
  | { readonly type: 'lines'; readonly source: number; readonly utf8: Uint8Array };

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

export interface Limits {
  readonly lines: number;
  readonly bytes: number;
}

export interface Setup {
  readonly range: Range;
  readonly appearance: Appearance;
  readonly limits: Limits;
  /** `Deployment shop/web` */
  readonly subject: string;
  readonly cluster: string;
  readonly isProtected: boolean;
}

export type Destination = 'clipboard' | 'file' | 'document';

export type ToPage =
  /** Forget all lines: a new reading begins. */
  | { readonly type: 'reset'; readonly setup: Setup }
  /** To be answered with `taken`. The host sends little more until then. */
  | { readonly type: 'events'; readonly batch: number; readonly events: readonly PageEvent[] }
  /** The reading is over, and only `read` starts another. */
  | { readonly type: 'stopped'; readonly reason: string };

export type ToHost =
  | { readonly type: 'ready' }
  | { readonly type: 'taken'; readonly batch: number }
  | { readonly type: 'read'; readonly range: Range }
  | { readonly type: 'appearance'; readonly appearance: Appearance }
  | { readonly type: 'export'; readonly to: Destination; readonly utf8: Uint8Array };
