// The History section: past usage against requests and limits, and what to set those to.
import type { TimelineEntry } from '../around';
import { NoPrometheus, SUGGESTION_METHOD, suggestResources, type UsageSeries } from '../metrics';
import {
  count,
  GAUGED,
  parseQuantity,
  podSpecOf,
  type Container,
  type KubeObject,
  type OpsError,
  type Ref,
} from '../model';
import { code, dim, note, section, table } from './layout';
import type { Block, ChartMark, Section, TimeChart } from './sections';

export interface PastUsage {
  readonly source: string;
  readonly range: TimeChart['range'];
  /** Of each container, over all pods. */
  readonly highest: readonly UsageSeries[];
  readonly average: readonly UsageSeries[];
  /** What a suggestion is made from. It comes later, and only where resources can be set. */
  readonly basis?: readonly UsageSeries[];
  readonly timeline: readonly TimelineEntry[];
  /** The name of the HorizontalPodAutoscaler that scales it. */
  readonly autoscaler?: string;
}

const HOUR = 3600;
const DAY = 24 * HOUR;
export const USUAL_SPAN_SECONDS = HOUR;
const SPANS = [
  { label: '1 hour', value: HOUR },
  { label: '6 hours', value: 6 * HOUR },
  { label: '1 day', value: DAY },
  { label: '1 week', value: 7 * DAY },
  { label: '2 weeks', value: 14 * DAY },
];

/** A cluster that has nothing like a Prometheus gets no section. */
export function historySection(
  ref: Ref,
  object: KubeObject,
  sinceSeconds: number,
  { latest, problem }: { readonly latest?: PastUsage; readonly problem?: OpsError },
): Section[] {
  if (problem instanceof NoPrometheus && problem.passedOver.length === 0) return [];
  const why = problem && [problem.message, problem.hint].filter(Boolean).join(' ');
  if (!latest) return section('History', note(why), { isFolded: problem instanceof NoPrometheus });

  const { containers = [], initContainers = [] } = podSpecOf(object) ?? {};
  const sidecars = initContainers.filter(({ restartPolicy }) => restartPolicy === 'Always');
  const running = [...containers, ...sidecars];
  const charts = running.flatMap((each) => chartsOf(each, latest, running.length > 1));
  return section('History', [
    { type: 'choice', label: 'Time range', options: SPANS, chosen: sinceSeconds },
    ...note(why, 'warning'),
    ...(charts.length > 0 ? charts : note('There are no figures for this time.')),
    { type: 'note', text: ['From ', code(latest.source)], tone: 'dim' },
    ...suggestionBlocks(ref, running, latest),
  ]);
}

function chartsOf(container: Container, past: PastUsage, isOneOfSeveral: boolean): Block[] {
  const { name, resources: { requests, limits } = {} } = container;
  const marks = marksOf(past);
  return GAUGED.flatMap(({ resource, title }): Block[] => {
    const [highest, average] = [past.highest, past.average].map(
      (all) => all.find((each) => each.metric === resource && each.container === name)?.points,
    );
    if (!highest) return [];
    const series =
      average && !isAlike(highest, average)
        ? [
            { label: 'Busiest pod', points: highest },
            { label: 'Average', points: average },
          ]
        : [{ label: 'Used', points: highest }];
    const levels = [
      { label: 'Request', value: parseQuantity(requests?.[resource]) },
      { label: 'Limit', value: parseQuantity(limits?.[resource]), tone: 'failed' as const },
    ].filter(({ value }) => value > 0);
    const chart: TimeChart = {
      title: isOneOfSeveral ? `${title} of ${name}` : title,
      unit: resource === 'cpu' ? 'cores' : 'bytes',
      ...{ range: past.range, series, levels, marks },
    };
    return [{ type: 'chart', chart }];
  });
}

const isAlike = (a: UsageSeries['points'], b: UsageSeries['points']) =>
  a.every(([, value], index) => value === b[index]?.[1]);

const MARK_KINDS: Partial<Record<TimelineEntry['source'], ChartMark['kind']>> = {
  revision: 'rollout',
  container: 'restart',
  journal: 'change',
};

function marksOf({ timeline, range: [from] }: PastUsage): ChartMark[] {
  return timeline
    .flatMap(({ source, time, summary: label }) => {
      const kind = MARK_KINDS[source];
      return kind && time ? { kind, time: Date.parse(time) / 1000, label } : [];
    })
    .filter(({ time }) => time >= from);
}

function suggestionBlocks(
  ref: Ref,
  containers: readonly Container[],
  { basis = [], timeline, autoscaler }: PastUsage,
): Block[] {
  const suggested = containers.flatMap((container) => {
    const wasOutOfMemory = timeline.some(({ killedAt }) => isKilledAtItsLimit(container, killedAt));
    const suggestion = suggestResources(container, basis, { wasOutOfMemory });
    return suggestion ? { container, ...suggestion } : [];
  });
  if (suggested.length === 0) return [];
  const change = (now: string | undefined, next: string) =>
    parseQuantity(now) === parseQuantity(next) ? next : [dim(`${now ?? 'none'} → `), next];
  const rows = suggested.map(({ container: { name, resources: now }, requests, limits, days }) => [
    name,
    change(now?.requests?.cpu, requests.cpu),
    change(now?.requests?.memory, requests.memory),
    change(now?.limits?.memory, limits.memory),
    count(Math.round(days), 'day'),
    {
      action: {
        label: 'Set Resources…',
        command: 'setResources',
        args: { ...ref, container: name, requests, limits },
      },
    },
  ]);
  return [
    ...table(
      ['Suggested for', 'CPU request', 'Memory request', 'Memory limit', 'Based on', ''],
      rows,
    ),
    ...note(SUGGESTION_METHOD),
    ...note(
      autoscaler &&
        `HorizontalPodAutoscaler ${autoscaler} scales it. If that goes by utilization, other requests change the number of pods.`,
      'warning',
    ),
  ];
}

/** A kill at an earlier, lower limit is no reason to raise the present one. */
function isKilledAtItsLimit({ name, resources }: Container, killedAt: TimelineEntry['killedAt']) {
  return (
    killedAt?.container === name &&
    parseQuantity(killedAt.limit) >= parseQuantity(resources?.limits?.memory)
  );
}
