/** One container of one pod. A pod that is replaced under the same name gets new sources. */
export interface LogSource {
  readonly id: number;
  readonly pod: string;
  readonly container: string;
}

export type SourceState = 'waiting' | 'streaming' | 'reconnecting' | 'ended' | 'failed';

export type MarkKind = 'started' | 'ended' | 'problem' | 'gap';

/** The Job whose pods are followed, which for a CronJob is its latest. */
export interface FollowedJob {
  readonly name: string;
  /** Why no more pods will come, if that is so. */
  readonly ending?: string;
}

export type LogEvent =
  /** The source's lines and marks from here on are of this life of its container. */
  | { readonly type: 'run'; readonly source: number; readonly run: string }
  /** Whole lines, each starting with its timestamp and a space. */
  | { readonly type: 'lines'; readonly source: number; readonly lines: readonly string[] }
  /** Something that happened to a container, to be shown among its lines. */
  | {
      readonly type: 'mark';
      readonly source: number;
      readonly kind: MarkKind;
      readonly text: string;
      /** Absent if it belongs right after the source's last line. */
      readonly time?: string;
      readonly exitCode?: number;
      /** The run whose whole log the node has lost. */
      readonly lostRun?: string;
    }
  | {
      readonly type: 'source';
      readonly source: LogSource;
      readonly state: SourceState;
      readonly reason?: string;
    }
  /** The pods are known. `problem` says why they may not be all, or not up to date. */
  | { readonly type: 'pods'; readonly problem?: string; readonly job?: FollowedJob }
  /** What was read of a Job's pods while it was waited for. They may be gone since. */
  | { readonly type: 'recording'; readonly events: readonly LogEvent[] };

/** Takes an event. Reading pauses until its promise resolves. */
export type LogSink = (event: LogEvent) => Promise<void>;
