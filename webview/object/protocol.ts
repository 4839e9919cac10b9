import type { PageAction, Phrase, Section } from '../../src/ops/reports/sections';
import type { HealthMark, RowMenu, SectionsRequest } from '../shared/protocol';

export interface ObjectSheet {
  readonly type: 'show';
  /** Names one stop in the history, whose scroll position Back and Forward bring back. */
  readonly visit: number;
  readonly name: string;
  /** A codicon's name. */
  readonly icon: string;
  readonly byline: Phrase;
  readonly health?: HealthMark & { readonly word: string };
  readonly buttons: readonly PageAction[];
  readonly canGoBack: boolean;
  readonly canGoForward: boolean;
  /** Why the page is not live. */
  readonly problem?: string;
  readonly sections: readonly Section[];
  /** The section that was last asked for, which the page brings into sight once for each `id`. */
  readonly sought?: { readonly title: string; readonly id: number };
}

export type ToPage = ObjectSheet | RowMenu;
export type ToHost =
  | SectionsRequest
  | { readonly type: 'ready' }
  | { readonly type: 'copy' }
  /** How far back the charts are to go. */
  | { readonly type: 'span'; readonly seconds: number }
  | { readonly type: 'go'; readonly step: -1 | 1 };
