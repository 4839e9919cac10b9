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

export type Cell = string | Moment | Gauge;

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
  /** `changed` is every line that there is. */
  readonly isWhole: boolean;
  readonly changed: readonly Line[];
  readonly gone: readonly string[];
  readonly isLoading: boolean;
  /** Why the lines are incomplete or out of date. */
  readonly problem?: string;
  /** Why some columns are absent. */
  readonly note?: string;
  /** The namespaces in words. A cluster-scoped kind has none. */
  readonly scope?: string;
}

export type ToPage =
  { readonly type: 'setup'; readonly given: FilterAndOrder & Narrowing } | Update | RowMenu;

export type ToHost =
  | RowRequest
  | { readonly type: 'ready' | 'chooseColumns' | 'chooseNamespaces' }
  | { readonly type: 'sift'; readonly filterAndOrder: FilterAndOrder }
  | { readonly type: 'narrow'; readonly narrowing: Narrowing }
  | { readonly type: 'copy'; readonly text: string; readonly lines: number };
