import type { HealthMark, RowMenu, RowRequest } from '../shared/protocol';

/** An age, which the page keeps ticking. */
interface Moment {
  readonly since: number;
}

/** A measured amount, with its past since the table was opened, from 0 to 1. */
interface Gauge {
  readonly text: string;
  readonly value: number;
  readonly trend?: readonly number[];
  readonly hint?: string;
  readonly isAlarming?: boolean;
}

/** How often something has happened, and when it last did. */
interface Tally {
  readonly times: number;
  readonly last: number;
}

export type Cell = string | Moment | Gauge | Tally;

export interface Line {
  /** The object's UID, so that a new one of the same name is another line. */
  readonly key: string;
  readonly cells: readonly Cell[];
  readonly health?: HealthMark;
}

export interface Order {
  readonly column: string;
  readonly isDescending: boolean;
}

/** What the page does to the lines by itself. */
export interface FilterAndOrder {
  readonly text?: string;
  /** Only the unhealthy rows. Tabs are stored with this name. */
  readonly onlyUnwell?: boolean;
  readonly order?: Order;
}

/** What the server is asked for. */
export interface Narrowing {
  readonly labelSelector?: string;
  readonly fieldSelector?: string;
}

export interface Update {
  readonly type: 'update';
  readonly columns: readonly string[];
  /** For each column, its title or a shorter text. */
  readonly headings: readonly string[];
  readonly changed: readonly Line[];
  readonly gone: readonly string[];
  readonly isLoading: boolean;
  /** Why the lines are incomplete or out of date. */
  readonly problem?: string;
  /** Why some columns or lines are absent. */
  readonly note?: string;
  /** The namespaces in words. A cluster-scoped kind has none. */
  readonly scope?: string;
}

/** The table starts anew, with no lines. */
export interface Arrival {
  readonly type: 'arrive';
  readonly given: FilterAndOrder & Narrowing;
  /** `Pods`, or `Pods of Deployment web` */
  readonly title: string;
  /** The lines belong to one object, which no selector narrows. */
  readonly isOwned: boolean;
  readonly canGoBack: boolean;
  /** The line that had the focus when the user was last here. */
  readonly focused?: string;
}

export interface Suggestion {
  readonly label: string;
  readonly description: string;
  /** The whole command line, with its last word completed. */
  readonly text: string;
}

/** What the host has to say of a text in the command line. */
export type CommandAnswer =
  | { readonly type: 'suggestions'; readonly text: string; readonly items: readonly Suggestion[] }
  | { readonly type: 'refused'; readonly text: string; readonly problem: string };

export type ToPage = Arrival | { readonly type: 'clear' } | Update | CommandAnswer | RowMenu;

export type ToHost =
  | RowRequest
  | { readonly type: 'ready' | 'allNamespaces' }
  | { readonly type: 'chooseColumns' | 'chooseNamespaces' | 'chooseClusters' }
  | { readonly type: 'suggest' | 'command'; readonly text: string }
  | { readonly type: 'go'; readonly step: -1 | 1 }
  | { readonly type: 'sift'; readonly filterAndOrder: FilterAndOrder }
  | { readonly type: 'narrow'; readonly narrowing: Narrowing }
  | { readonly type: 'copy'; readonly text: string; readonly lines: number };
