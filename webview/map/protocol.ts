import type { HealthMark, RowMenu, RowRequest } from '../shared/protocol';

export interface MapNode {
  readonly id: string;
  readonly kind: string;
  readonly label: string;
  /** A codicon's name. */
  readonly icon: string;
  readonly health?: HealthMark;
  readonly headline?: string;
  readonly remark?: string;
  readonly isMissing: boolean;
  /** The keys of the objects that it stands for. */
  readonly keys: readonly string[];
  /** The map is about this one. */
  readonly isSubject: boolean;
}

export interface Link {
  readonly from: string;
  readonly to: string;
  readonly ports: readonly string[];
  /** Why it is broken. */
  readonly fault?: { readonly headline: string; readonly reason: string };
}

export interface Picture {
  readonly type: 'show';
  /** Absent while they are first read. */
  readonly nodes?: readonly MapNode[];
  readonly edges?: readonly Link[];
  readonly problem?: string;
  readonly note?: string;
}

export type ToPage = Picture | RowMenu;
export type ToHost = RowRequest | { readonly type: 'ready' };
