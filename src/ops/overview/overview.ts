import type { LookupSnapshot } from '../cluster';
import type { ProblemReport } from '../problems';
import type { Capacity } from './capacity';
import type { RiskSurvey } from './survey';

/** A part is absent while it loads. */
export interface Overview {
  /** Its alias. */
  readonly cluster: string;
  readonly namespace?: string;
  readonly now: number;
  readonly report: ProblemReport;
  readonly survey?: LookupSnapshot<RiskSurvey & { readonly isAbsent: boolean }>;
  readonly capacity?: LookupSnapshot<Capacity>;
}
