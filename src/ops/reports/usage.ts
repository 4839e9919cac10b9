import type { Cluster } from '../cluster';
import { hasUsage, LiveUsage, usageScopeOf } from '../metrics';
import {
  age,
  cautionsOf,
  describeAmount,
  formatQuantity,
  GAUGED,
  isKind,
  POD,
  qualifiedName,
  Trend,
  type Disposable,
  type KubeObject,
  type Usage,
} from '../model';
import { fields, section, someRows, wrap, type ReportField } from './layout';

const BARS = '▁▂▃▄▅▆▇█';
const MOST_PARTS = 20;

/** The Usage section of a description. It remembers the readings since it was opened. */
export class UsageSection implements Disposable {
  readonly #trends = { cpu: new Trend(), memory: new Trend() };
  #since?: string;
  #latest?: Usage;
  #live?: LiveUsage;

  constructor(private readonly cluster: Cluster) {}

  /** Nothing is polled for a description that is out of sight. */
  render(object: KubeObject, isShown: boolean, changed: () => void): string[] {
    if (!hasUsage(object)) return [];
    if (isShown) this.#live ??= new LiveUsage(this.cluster, usageScopeOf(object), changed);
    else this.dispose();
    if (!this.#live) return [];
    const { items, problem } = this.#live;
    if (problem) return section('Usage', wrap(`Not available. ${problem.message}`));
    if (!items) return section('Usage', ['Loading…']);
    const usage = items.get(qualifiedName(object.metadata));
    if (!usage)
      return section('Usage', ['No metrics: it is not running, or has only just started.']);
    this.#record(usage);
    const part = isKind(object, POD) ? 'Container' : 'Pod';
    return section('Usage', [...this.#totals(usage), ...partsOf(usage, part)]);
  }

  dispose(): void {
    this.#live?.dispose();
    this.#live = undefined;
  }

  #record(usage: Usage): void {
    if (usage.time === this.#latest?.time) return;
    this.#latest = usage;
    this.#since ??= new Date().toISOString();
    for (const { resource } of GAUGED) this.#trends[resource].add(usage[resource].used);
  }

  #totals(usage: Usage): string[] {
    const amounts = GAUGED.map(({ resource, title }): ReportField => {
      const { heights, points } = this.#trends[resource];
      const chart = heights.map((height) => BARS[Math.round(height * (BARS.length - 1))]).join('');
      const peak = formatQuantity(resource, Math.max(...points));
      const past = `${chart} peak ${peak} in the last ${age(this.#since ?? usage.time)}`;
      return [title, [describeAmount(usage, resource), points.length > 1 ? past : '']];
    });
    return fields([['Warning', cautionsOf(usage)], ...amounts]);
  }
}

/** The largest first. One part would only repeat the totals. */
function partsOf({ parts = [] }: Usage, heading: string): string[] {
  if (parts.length < 2) return [];
  const rows = someRows(
    [heading, ...GAUGED.map(({ title }) => title)],
    parts.toSorted((a, b) => b.memory.used - a.memory.used),
    MOST_PARTS,
    (part) => [part.name, ...GAUGED.map(({ resource }) => describeAmount(part, resource))],
  );
  return ['', ...rows];
}
