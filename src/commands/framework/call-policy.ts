import {
  readLog,
  type ReviewPrompt,
  type Cluster,
  type CommitOptions,
  type Diagnosis,
  type Outcome,
  type Plan,
  type ReleaseRecord,
} from '../../ops';

type Committing = Omit<CommitOptions, 'signal'>;

/** All in which a call depends on who made it. No command asks whether that is an agent. */
export interface CallPolicy {
  /** Whether a file goes to its target even if the call is not interactive. */
  readonly usesFileTargets: boolean;
  readonly mayForceConflicts: boolean;
  /** Sees each cluster that the call opens, before any request to it, and may refuse. */
  admitCluster?(cluster: Cluster): Promise<void>;
  admitPatch?(patch: unknown): void;
  readonly readLog: typeof readLog;
  /** What is shown in place of a diagnosis, whose evidence quotes logs. */
  concealDiagnosis?(cluster: Cluster, diagnosis: Diagnosis): Promise<Diagnosis>;
  /** What of a release's values and notes is shown in place of the real ones. */
  concealRelease?(
    cluster: Cluster,
    record: ReleaseRecord,
  ): Promise<{ values: unknown; notes: string }>;
  /** Has a person review the plan of a call that is not interactive. */
  propose?(
    plan: Plan,
    options: Omit<Committing, 'origin'> & { asking: ReviewPrompt },
    commit: (plan: Plan, options: Committing) => Promise<Outcome[]>,
  ): Promise<Outcome[]>;
}

/** For the user, and for the user's own scripts and extensions. */
export const USER_POLICY: CallPolicy = {
  usesFileTargets: false,
  mayForceConflicts: true,
  readLog: (...request) => readLog(...request),
};
