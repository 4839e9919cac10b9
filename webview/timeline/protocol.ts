export interface Entry {
  readonly key: string;
  /** Absent if the cluster does not record it. */
  readonly time?: number;
  readonly group: 'change' | 'event' | 'routine';
  readonly source: string;
  /** `Deployment web` */
  readonly object: string;
  readonly summary: string;
  /** An event's: `Pulled`. */
  readonly reason?: string;
  readonly by?: string;
  readonly whyNoTool?: string;
  readonly times?: number;
  readonly isWarning?: boolean;
  /** What a click shows, as a phrase. */
  readonly opens: string;
}

export interface ToPage {
  readonly type: 'show';
  /** Newest first. Absent while they are first read. */
  readonly entries?: readonly Entry[];
  readonly problem?: string;
  readonly caveat: string;
}

export type ToHost = { readonly type: 'ready' } | { readonly type: 'open'; readonly key: string };
