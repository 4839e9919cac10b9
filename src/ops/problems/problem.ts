import { sentence, type Cause, type Finding, type Health } from '../health';
import { isBuiltIn, refKey, type Ref } from '../model';
import type { Inspection } from './inspection';
import { hasFailed, refOfListed, type Suspect } from './listed';

/** It is `error` for what has failed. What is stuck deleting, or slow, is a `warning`. */
export type Severity = 'error' | 'warning';

/** One cause, with its symptoms. */
export interface Problem {
  readonly ref: Ref;
  readonly severity: Severity;
  readonly cause: Cause;
  /** The diagnosis in a sentence. */
  readonly reason: string;
  /** Absent if the cluster does not tell. */
  readonly since?: string;
  readonly affected: readonly Ref[];
}

/** A problem with what a view needs besides. */
export interface ExaminedProblem extends Problem {
  readonly suspect: Suspect;
  /** As every other view shows it. */
  readonly health: Health;
  readonly findings: readonly Finding[];
  /** The object that the verdict blames, which may be another problem's. */
  readonly culprit?: Ref;
  /** Two or three words: `crash loop`. */
  readonly headline: string;
  /** Stays the same while the fault does, though the reason counts restarts and names pods. */
  readonly signature: string;
}

export function severityOf({ state }: Health): Severity {
  return state === 'failed' ? 'error' : 'warning';
}

/** With `orByRows`, a failure that the rows show counts without a verdict. */
export function problemOf(inspection: Inspection, orByRows: boolean): ExaminedProblem | undefined {
  const { suspect, verdict, error, since } = inspection;
  const { fault, findings = [], headline = suspect.row.alert ?? 'failed' } = verdict ?? {};
  const isUnread = !verdict && (orByRows || (error && error.code !== 'NotFound'));
  const health = fault ? verdict?.health : isUnread && failureInRows(suspect);
  if (!health) return undefined;
  const { ref } = inspection;
  return {
    ref,
    severity: severityOf(health),
    cause: fault?.cause ?? 'Condition',
    reason: fault?.message ?? sentence(health.reason),
    since,
    affected: suspect.affected.map((each) => refOfListed(ref.cluster, each)),
    ...{ suspect, health, findings, headline },
    culprit: fault?.ref,
    signature: signatureOf(suspect, fault),
  };
}

function signatureOf({ row, affected }: Suspect, fault: Finding | undefined): string {
  if (!fault || fault.cause === 'Condition') return row.health?.reason ?? '';
  const pod = affected.find((each) => each.row.metadata.name === fault.ref.name);
  const { labels = {} } = pod?.row.metadata ?? {};
  return `${fault.cause} ${labels['pod-template-hash'] ?? labels['controller-revision-hash'] ?? ''}`;
}

/** For a suspect without a verdict: what its rows say, if that is a failure. */
export function failureInRows(suspect: Suspect): Health | undefined {
  const { type, row } = [suspect, ...suspect.affected].find(hasFailed) ?? {};
  return (
    type &&
    row && {
      state: 'failed',
      reason: `${type.kind} ${row.metadata.name}: ${row.health?.reason ?? ''}`,
    }
  );
}

/** Puts a problem under the one that it comes from: the object that it blames, or something it owns. */
export function foldIntoCauses(problems: readonly ExaminedProblem[]): ExaminedProblem[] {
  const byKey = new Map([
    ...problems.flatMap((problem) =>
      problem.affected.map((ref) => [refKey(ref), problem] as const),
    ),
    ...problems.map((problem) => [refKey(problem.ref), problem] as const),
  ]);
  const byOwner = new Map(problems.map((each) => [each.suspect.row.controller?.uid, each]));
  const causeOf = ({ culprit, ref, suspect }: ExaminedProblem) => {
    const blamed =
      culprit && refKey(culprit) !== refKey(ref) ? byKey.get(refKey(culprit)) : undefined;
    return blamed ?? (isBuiltIn(ref) ? undefined : byOwner.get(suspect.row.metadata.uid ?? ''));
  };
  const roots = new Map<ExaminedProblem, ExaminedProblem>();
  for (const problem of problems) {
    const chain = new Set([problem]);
    for (const link of chain) chain.add(causeOf(link) ?? link);
    const root = [...chain].at(-1) ?? problem;
    const soFar = roots.get(root) ?? root;
    roots.set(root, root === problem ? soFar : withSymptom(soFar, problem));
  }
  return [...roots.values()];
}

function withSymptom(cause: ExaminedProblem, symptom: ExaminedProblem): ExaminedProblem {
  const members = [...cause.suspect.affected, symptom.suspect, ...symptom.suspect.affected];
  const affected = [...new Map(members.map((each) => [each.row.metadata.uid, each])).values()];
  return {
    ...cause,
    affected: affected.map((each) => refOfListed(cause.ref.cluster, each)),
    suspect: { ...cause.suspect, affected },
  };
}

export function worstFirst(a: Problem, b: Problem): number {
  return (
    Number(b.severity === 'error') - Number(a.severity === 'error') ||
    b.affected.length - a.affected.length ||
    (refKey(a.ref) < refKey(b.ref) ? -1 : 1)
  );
}
