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
import { fields, note, section, someRows, type ReportField } from './layout';
import type { Block, Section } from './sections';

const BARS = '▁▂▃▄▅▆▇█';
const MOST_PARTS = 20;

/** The Usage section of a description. It remembers the readings since it was opened. */
export class UsageSection implements Disposable {
  readonly #trends = { cpu: new Trend(), memory: new Trend() };
  #since?: string;
  #latest?: Usage;
  #live?: LiveUsage;

  constructor(private readonly cluster: Cluster) {}

  /** It polls from now until it is disposed, and starts again with the next call. */
  render(object: KubeObject, changed: () => void): Section[] {
    if (!hasUsage(object)) return [];
    this.#live ??= new LiveUsage(this.cluster, usageScopeOf(object), changed);
    const { items, problem } = this.#live;
    if (problem) return section('Usage', note(`Not available. ${problem.message}`));
    if (!items) return section('Usage', note('Loading…'));
    const usage = items.get(qualifiedName(object.metadata));
    if (!usage)
      return section('Usage', note('No metrics: it is not running, or has only just started.'));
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

  #totals(usage: Usage): Block[] {
    const amounts = GAUGED.map(({ resource, title }): ReportField => {
      const { heights, points } = this.#trends[resource];
      const chart = heights.map((height) => BARS[Math.round(height * (BARS.length - 1))]).join('');
      const peak = formatQuantity(resource, Math.max(...points));
      const past = `${chart} peak ${peak} in the last ${age(this.#since ?? usage.time)}`;
      return [title, describeAmount(usage, resource), points.length > 1 ? past : ''];
    });
    return [...note(cautionsOf(usage), 'warning'), ...fields(amounts)];
  }
}

/** The largest first. One part would only repeat the totals. */
function partsOf({ parts = [] }: Usage, heading: string): Block[] {
  if (parts.length < 2) return [];
  return someRows(
    [heading, ...GAUGED.map(({ title }) => title)],
    parts.toSorted((a, b) => b.memory.used - a.memory.used),
    MOST_PARTS,
    (part) => [part.name, ...GAUGED.map(({ resource }) => describeAmount(part, resource))],
  );
}
