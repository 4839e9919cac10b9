// The overview as a page: what is broken, what is at risk, and where there is room.
import { describeFreshness } from '../cluster';
import { age, count, groupBy, isAmong, KINDS_WITH_RESOURCES, listSome, refKey } from '../model';
import type { ExaminedProblem, Unchecked } from '../problems';
import { note, type Block, type Section, type Value } from '../reports';
import type { Overview } from './overview';
import { linkTo, tableOf } from './parts';
import type { Risk, RiskCause } from './risks/risk';
import { biggestUsersSection, nodesSection, quotaSections } from './room';

/** What only the editor knows. */
interface Preferences {
  readonly isMuted: (problem: ExaminedProblem) => boolean;
  readonly isReadOnly: boolean;
}

const HEADLINES: Record<RiskCause, string> = {
  certificate: 'certificate',
  memory: 'memory',
  quota: 'quota',
  restarts: 'restarts',
  disruptionBudget: 'blocks drains',
  staleConfig: 'outdated config',
};

/** `warning` says why the page may not hold now. */
export function overviewSections(
  overview: Overview,
  { isMuted, isReadOnly }: Preferences,
): { sections: Section[]; warning?: string } {
  const { namespace, report, survey, capacity } = overview;
  if (survey?.found.isAbsent)
    return { sections: [], warning: `Namespace ${namespace ?? ''} does not exist.` };
  const warning =
    [survey, capacity].map((part) => part && describeFreshness(part.freshness)).find(Boolean) ??
    (report.isStale ? 'Not up to date. Some of this is the last that was known.' : undefined);
  const sections = [
    problemsSection(overview, isMuted),
    risksSection(overview, isReadOnly),
    nodesSection(capacity?.found),
    biggestUsersSection(overview),
    ...quotaSections(overview),
  ];
  return { sections, warning };
}

function problemsSection(
  { report, namespace, now }: Overview,
  isMuted: (problem: ExaminedProblem) => boolean,
): Section {
  const problems = report.problems.filter((problem) => !isMuted(problem));
  const muted = report.problems.length - problems.length;
  const table = tableOf(['Name', 'Kind', 'Problem', 'Reason', 'Since'], problems, (problem) => [
    linkTo(problem.ref, namespace),
    { text: problem.ref.kind, tone: 'dim' },
    { text: problem.headline, tone: problem.severity === 'error' ? 'failed' : 'warning' },
    problem.reason,
    problem.since ? age(problem.since, now) : { text: 'unknown', tone: 'dim' },
  ]);
  const check = { ...report, isChecking: report.isChecking || report.undecided > 0 };
  return {
    title: 'Needs Attention',
    count: problems.length || undefined,
    blocks: [
      ...table,
      ...(muted > 0 ? note(`${count(muted, 'problem is', 'problems are')} muted.`) : []),
      ...checkNotes('problems', report.problems.length, check),
    ],
  };
}

function risksSection({ survey, report, namespace }: Overview, isReadOnly: boolean): Section {
  const { risks: all = [], unchecked = [] } = survey?.found ?? {};
  // A crash loop is shown above, with its cause.
  const broken = new Set(report.problems.map(({ ref }) => refKey(ref)));
  const risks = all.filter(({ ref, cause }) => cause !== 'restarts' || !broken.has(refKey(ref)));
  const table = tableOf(['Name', 'Kind', 'Risk', 'Reason', ''], risks, (risk) => [
    linkTo(risk.ref, namespace),
    { text: risk.ref.kind, tone: 'dim' },
    { text: HEADLINES[risk.cause], tone: 'warning' },
    risk.reason,
    isReadOnly ? '' : remedyFor(risk),
  ]);
  const check = { isChecking: !survey, isStale: survey?.freshness.state !== 'live', unchecked };
  return {
    title: 'At Risk',
    count: risks.length || undefined,
    blocks: [...table, ...checkNotes('risks', risks.length, check)],
  };
}

function remedyFor({ ref, cause }: Risk): Value {
  return cause === 'memory' && isAmong(ref, KINDS_WITH_RESOURCES)
    ? { action: { label: 'Set Resources…', command: 'setResources', args: ref } }
    : '';
}

interface Check {
  readonly isChecking: boolean;
  readonly isStale: boolean;
  readonly unchecked: readonly Unchecked[];
}

/** It says that there are none only of what is wholly and currently known. */
function checkNotes(
  things: string,
  found: number,
  { isChecking, isStale, unchecked }: Check,
): Block[] {
  if (isChecking) return note('Checking…');
  const gaps = [...groupBy(unchecked, ({ reason }) => reason)].map(
    ([reason, all]) => `${listSome(all.map(({ kind }) => kind))}. ${reason}`,
  );
  if (gaps.length > 0) return gaps.flatMap((gap) => note(`Not fully checked: ${gap}`));
  if (found > 0) return [];
  return isStale ? note('Not up to date.') : note(`No ${things} found.`, 'ready');
}
