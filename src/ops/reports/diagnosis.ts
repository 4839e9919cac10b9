import { traced, type TracedDiagnosis } from '../around';
import type { Cluster, Lookup, Pace } from '../cluster';
import {
  asOf,
  causeInWords,
  describeHealth,
  verdictOf,
  withLogs,
  type Diagnosis,
  type Verdict,
} from '../health';
import {
  age,
  describeRef,
  messageOf,
  OpsError,
  throwIfAborted,
  withDeadline,
  type KubeObject,
  type Ref,
} from '../model';
import { fields, HEALTH_WIDTH, indent, section, wrap } from './layout';
import { aboutObject, keepCurrent, type ReportOptions } from './live';

/** A round with findings reads logs and revisions. */
const PACE: Pace = { shortestMs: 2000, longestMs: 10_000 };
const COMPLETION_SECONDS = 5;

/** Diagnoses again whenever something that the verdict rests on changes. */
export function reportDiagnosis(
  cluster: Cluster,
  ref: Ref,
  options: ReportOptions & { readonly onDiagnosis: (diagnosis: Diagnosis) => void },
): Promise<never> {
  const { signal } = options;
  const late = () => new OpsError('Timeout', 'The logs and revisions took too long to read.');
  // A server that stalls must not hold the last text in place.
  const completed = (verdict: Verdict) =>
    withDeadline(COMPLETION_SECONDS, late, signal, async (until) =>
      traced(cluster, ref, await withLogs(cluster, verdict, until), until),
    ).catch(() => undefined);
  const render = async (object: KubeObject, lookup: Lookup) => {
    await cluster.discovery.resources(signal);
    const verdict = verdictOf(object, lookup);
    const isLive = lookup.freshness.state === 'live';
    if (isLive && lookup.isLoading) return undefined;
    const diagnosis = isLive ? await completed(verdict) : undefined;
    if (diagnosis) options.onDiagnosis(diagnosis);
    return linesOf({ ...verdict, ...diagnosis, health: asOf(verdict.health, lookup.freshness) });
  };
  return keepCurrent(cluster, `Diagnosis of ${describeRef(ref)}`, options, PACE, (lookup) =>
    aboutObject(ref, lookup, (object) =>
      render(object, lookup).catch((error: unknown) => {
        throwIfAborted(signal);
        return ['', ...wrap(`Not available. ${messageOf(error)}`)];
      }),
    ),
  );
}

const WITHOUT_FINDINGS: Partial<Record<Verdict['health']['state'], string>> = {
  ready: 'Nothing is wrong.',
  unknown: 'No problem was found in what could be checked.',
};

function linesOf({
  health,
  findings,
  changes = [],
}: Verdict & Partial<Pick<TracedDiagnosis, 'changes'>>): string[] {
  const titleOf = ({ cause }: (typeof findings)[number]) =>
    health.state === 'ready'
      ? `Note: ${causeInWords(cause)}`
      : cause.charAt(0) + causeInWords(cause).slice(1);
  const sections = findings.flatMap((finding) => {
    const { message, evidence } = finding;
    return section(titleOf(finding), [
      ...wrap(message),
      ...(evidence.length > 0 ? ['', 'Evidence:', ...indent(evidence.flatMap(evidenceLines))] : []),
    ]);
  });
  const nothing =
    WITHOUT_FINDINGS[health.state] ?? 'No problem was found. It may only need more time.';
  return [
    '',
    ...fields([['Health', wrap(describeHealth(health), HEALTH_WIDTH)]]),
    ...(sections.length > 0 ? sections : ['', nothing]),
    ...section(
      'Changes before the problem began',
      changes.flatMap(({ time, ref, summary, by }) =>
        wrap(`${age(time)} ago, ${ref.kind} ${ref.name}: ${summary}${by ? `, by ${by}` : ''}`),
      ),
    ),
  ];
}

function evidenceLines(evidence: string): string[] {
  const [first = '', ...rest] = wrap(evidence);
  return [first, ...indent(rest)];
}
