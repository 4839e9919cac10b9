import type { PageAction, Section } from '../../src/ops/reports/sections';
import type { RowMenu, SectionsRequest } from '../shared/protocol';

export interface Shown {
  readonly type: 'show';
  /** `Namespace` or `Cluster`, and its name. */
  readonly kind: string;
  readonly name: string;
  readonly actions: readonly PageAction[];
  /** Absent while the page has no cluster, so that it keeps the last that was known. */
  readonly sections?: readonly Section[];
  /** Why the page may not hold now. */
  readonly warning?: string;
}

export type ToPage = Shown | RowMenu;
export type ToHost = { readonly type: 'ready' } | SectionsRequest;
