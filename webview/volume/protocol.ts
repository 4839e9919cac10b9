import type { Meter } from '../../src/ops/reports/sections';

export interface Entry {
  readonly name: string;
  readonly isFolder: boolean;
  readonly size: string;
  readonly modified: string;
}

export interface Folder {
  readonly type: 'folder';
  /** The folders that lead to this one, from the volume's root. */
  readonly steps: readonly string[];
  readonly entries: readonly Entry[];
  /** How many entries are left out. */
  readonly more: number;
  readonly usage?: Meter;
}

export type ToPage =
  | Folder
  | { readonly type: 'volume'; readonly name: string; readonly through: string }
  | { readonly type: 'failed'; readonly reason: string };

export type ToHost =
  | { readonly type: 'ready' | 'refresh' | 'upload' }
  /** Goes to the folder that has this many steps. */
  | { readonly type: 'up'; readonly depth: number }
  | { readonly type: 'open' | 'download'; readonly name: string };
