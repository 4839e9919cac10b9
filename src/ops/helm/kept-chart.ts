// A release keeps a copy of its chart, but not of that chart's subcharts.
import { isDeepStrictEqual } from 'node:util';
import { isRecord, listSome, OpsError } from '../model';
import type { ReleaseRecord } from './record';
import { computeValues } from './values';

const FROM_A_SUBCHART = /^# Source: [^/\n]+\/charts\//m;
const HINT = 'Name the chart, with "Install or Upgrade Helm Release…".';

type Source = Pick<ReleaseRecord, 'chart' | 'config'>;

/** As far as two records can tell, which leaves out the subcharts. */
export function hasSameSource(one: Source, other: Source): boolean {
  // Helm 4 also records when each file was last changed.
  const contentOf = ({ chart: { metadata, values, templates, files }, config }: Source) => [
    ...[metadata, values ?? {}, config ?? {}],
    new Map([...(templates ?? []), ...(files ?? [])].map(({ name, data }) => [name, data ?? ''])),
  ];
  return isDeepStrictEqual(contentOf(one), contentOf(other));
}

/** Helm renders what is in `charts/` whether Chart.yaml lists it or not. */
export function hadSubcharts({ chart, manifest = '', hooks = [] }: ReleaseRecord): boolean {
  const templates = [manifest, ...hooks.map(({ path = '' }) => `# Source: ${path}`)];
  return (
    !!chart.metadata.dependencies?.length || templates.some((text) => FROM_A_SUBCHART.test(text))
  );
}

export function keptChartOf(record: ReleaseRecord) {
  if (!hadSubcharts(record)) return record.chart;
  const { name } = record.chart.metadata;
  throw new OpsError('InvalidArgument', `A release keeps no copy of the subcharts of ${name}.`, {
    hint: HINT,
  });
}

/**
 * The copy does not even list the subcharts that were off, nor the values that turn them on. Only its
 * lock may still name them. Without a lock, a switch that no template reads must be a subchart's.
 */
export function refuseLostSubcharts(
  { chart, config = {} }: ReleaseRecord,
  { config: given = {} }: Pick<ReleaseRecord, 'config'>,
): void {
  const defaults = chart.values ?? {};
  const templates = (chart.templates ?? []).map(({ data }) => atob(data ?? '')).join('\n');
  const lost = (chart.lock?.dependencies ?? []).map(({ name }) => name);
  const switches = turnedOn(computeValues(defaults, config), computeValues(defaults, given))
    .filter(([head = '']) => lost.length > 0 || head === 'tags' || !templates.includes(head))
    .map((path) => path.join('.'));
  if (switches.length === 0) return;
  const which = lost.length > 0 ? `the subchart ${listSome(lost)}` : 'a subchart';
  throw new OpsError(
    'InvalidArgument',
    `Nothing was changed. ${listSome(switches)} may turn on ${which} of ${chart.metadata.name}, and the release keeps no copy of that.`,
    { hint: HINT },
  );
}

/** A subchart's condition is off only while it is `false`. */
function turnedOn(from: unknown, to: unknown, path: string[] = []): string[][] {
  if (from === false) return to === false ? [] : [path];
  if (!isRecord(from) && !isRecord(to))
    return from === undefined && to === true && path[0] === 'tags' ? [path] : [];
  const [was, is] = [isRecord(from) ? from : {}, isRecord(to) ? to : {}];
  return Object.keys({ ...was, ...is }).flatMap((key) =>
    turnedOn(was[key], is[key], [...path, key]),
  );
}
