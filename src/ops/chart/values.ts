// The values of a chart and its subcharts, and which file sets each.
import { computeValues, type Values } from '../helm';
import { keyNameOf, type Sketch } from '../language';
import type { Span } from '../manifest';
import { isRecord, isSameFile, OpsError, valueAt } from '../model';
import {
  DEFAULTS,
  dependenciesOf,
  scopesOf,
  sketchOf,
  type Chart,
  type ChartFile,
  type ChartScope,
} from './chart';

/** From the top chart's values down. An index is text too. */
export type ValuePath = readonly string[];

/** In a path: each key of a map, or each item of a list. */
export const ANY = '*';

/** An import can copy what earlier ones have copied, and so double it each time. */
const MOST_COPIES = 5000;

export interface ChartPlace extends Span {
  readonly source: ChartFile;
}

/** What a file, or a part of one, gives at a path. */
export interface Layer {
  readonly source: ChartFile;
  readonly root: Sketch;
  readonly at: ValuePath;
}

/** A key in a file of values. */
export interface Setter extends ChartPlace {
  readonly value: unknown;
}

export class ChartValues {
  readonly scopes: readonly ChartScope[];
  /** One for each file. A later one outranks an earlier one. */
  readonly files: readonly Layer[];
  /** What the templates see. */
  readonly merged: Values;
  readonly #layers: readonly Layer[];

  /** `given` are the files that helm gets with `--values`. */
  constructor(
    readonly chart: Chart,
    readonly given: readonly ChartFile[],
  ) {
    this.scopes = scopesOf(chart);
    const defaults = this.scopes.toReversed().flatMap(({ chart, path }) => {
      const source = chart.files.get(DEFAULTS);
      return source ? { source, root: sketchOf(source), at: path } : [];
    });
    this.files = [
      ...defaults,
      ...given.map((source) => ({ source, root: sketchOf(source), at: [] })),
    ];
    const moves = this.scopes
      .toReversed()
      .flatMap((scope) => [
        ...importsOf(scope),
        ...(scope.parent ? [{ from: [...scope.path, 'global'], to: ['global'] }] : []),
      ]);
    this.#layers = withCopies(this.files, moves);
    this.merged = this.#layers.map(nested).reduce(computeValues, {});
  }

  /**
   * What helm holds against a chart's schema. Unlike in `merged`, a subchart that is off
   * gives no defaults, and `global` only goes down.
   */
  givenTo(scope: ChartScope): unknown {
    const enabled = this.scopes.filter((each) => this.isEnabled(each));
    const files = this.files.filter(
      ({ at }) => enabled.some(({ path }) => path === at) || at.length === 0,
    );
    const globals = enabled.flatMap(({ parent, path }) =>
      parent && isAbove(path, scope.path)
        ? { from: [...parent.path, 'global'], to: [...path, 'global'] }
        : [],
    );
    const layers = globals.reduce(
      (below, { from, to }) => [...below, ...below.flatMap((each) => moved(each, from, to))],
      withCopies(files, enabled.toReversed().flatMap(importsOf)),
    );
    const empty = enabled.map(({ path }) => under(path, {}));
    return valueAt([...empty, ...layers.map(nested)].reduce(computeValues, {}), scope.path);
  }

  /** All charts share the top one's `global`. */
  canonical(path: ValuePath): ValuePath {
    const at = path.indexOf('global');
    return at > 0 && this.scopeAt(path.slice(0, at)) ? path.slice(at) : path;
  }

  scopeAt(path: ValuePath): ChartScope | undefined {
    return this.scopes.find((each) => each.path.length === path.length && isAbove(each.path, path));
  }

  /** The one that counts comes first. A key whose value is null is set. */
  settersOf(path: ValuePath): Setter[] {
    return this.#layers.toReversed().flatMap(({ source, root, at }) => {
      if (path.length <= at.length)
        return isAbove(path, at) && path.length > 0
          ? { source, start: root.start, end: root.start, value: root.value }
          : [];
      const nodes = isAbove(at, path) ? nodesAt(root, path.slice(at.length)) : [];
      return nodes.map((node) => {
        const { start, end } = node.key ?? node;
        return { source, start, end, value: node.value };
      });
    });
  }

  /** The keys that any file has below a path, but for the file `except`. */
  keysAt(path: ValuePath, except?: string): string[] {
    const maps = this.#layers
      .toReversed()
      .filter(({ source }) => !isSameFile(source.file, except))
      .flatMap((layer) => chartValuesAt(nested(layer), path));
    return [...new Set(maps.filter(isRecord).flatMap(Object.keys))];
  }

  /** Whether helm would use a subchart, by its `condition` or else its `tags`. */
  isEnabled({ parent, path }: ChartScope): boolean {
    if (!parent) return true;
    const switches = switchesOf(parent, path.at(-1));
    const [conditions = [], tags = []] = switches.map((paths) =>
      paths.map((at) => valueAt(this.merged, at)).filter((value) => typeof value === 'boolean'),
    );
    return this.isEnabled(parent) && (conditions[0] ?? (tags.length === 0 || tags.includes(true)));
  }
}

/** Whether `path` starts with `above`. */
export function isAbove(above: ValuePath, path: ValuePath): boolean {
  return (
    above.length <= path.length &&
    above.every((key, index) => key === path[index] || key === ANY || path[index] === ANY)
  );
}

export function chartValuesAt(root: unknown, [key, ...rest]: ValuePath): unknown[] {
  if (key === undefined) return [root];
  if (typeof root !== 'object' || root === null) return [];
  if (key === ANY) return Object.values(root).flatMap((child) => chartValuesAt(child, rest));
  return Object.hasOwn(root, key) ? chartValuesAt(Reflect.get(root, key), rest) : [];
}

/** `image.tag`, or `hosts[].paths` */
export function describePath(path: ValuePath): string {
  return path.join('.').replace(/\.(?:\*|\d+)(?=\.|$)/g, '[]');
}

/** The paths of a dependency's `condition`, and those of its `tags`. */
export function switchesOf({ chart, path }: ChartScope, key: string | undefined): ValuePath[][] {
  const { condition, tags } = dependenciesOf(chart).find((each) => each.key === key)?.written ?? {};
  const conditions = typeof condition === 'string' ? condition.split(',') : [];
  return [
    conditions.map((each) => [...path, ...each.trim().split('.')]),
    (Array.isArray(tags) ? tags : []).map((tag) => ['tags', String(tag)]),
  ];
}

/** What `import-values` copies from a chart's subcharts. */
export function importsOf({ chart, path }: ChartScope): { from: ValuePath; to: ValuePath }[] {
  const steps = (dotted: unknown) => String(dotted).split('.').filter(Boolean);
  return dependenciesOf(chart).flatMap(({ key, written }) =>
    [written['import-values'] ?? []].flat().map((entry: unknown) => ({
      from: [...path, key, ...(isRecord(entry) ? steps(entry.child) : ['exports', String(entry)])],
      to: [...path, ...(isRecord(entry) ? steps(entry.parent) : [])],
    })),
  );
}

/** Adds what `import-values` and `global` copy to other places, which ranks below the files. */
function withCopies(
  files: readonly Layer[],
  moves: ReturnType<typeof importsOf>,
): readonly Layer[] {
  let [layers, copies] = [files, 0];
  for (const { from, to } of moves) {
    const copied = layers.flatMap((each) => moved(each, from, to));
    if ((copies += Math.max(1, copied.length)) > MOST_COPIES) {
      const message = `The chart's import-values copy values over ${MOST_COPIES} times.`;
      throw new OpsError('InvalidArgument', message);
    }
    layers = [...copied, ...layers];
  }
  return layers;
}

function moved({ source, root, at }: Layer, from: ValuePath, to: ValuePath): Layer[] {
  const nodes = isAbove(at, from) ? nodesAt(root, from.slice(at.length)) : [];
  return nodes.map((node) => ({ source, root: node, at: to }));
}

function nested({ root, at }: Layer): Values {
  return under(at, root.value ?? {});
}

function under(path: ValuePath, inmost: unknown): Values {
  const value = path.reduceRight((inner, key) => ({ [key]: inner }), inmost);
  return isRecord(value) ? value : {};
}

/** What an alias or a `<<` brings in is set where that is written. */
function nodesAt(node: Sketch, [key, ...rest]: ValuePath): Sketch[] {
  if (key === undefined) return [node];
  const children = node.children.filter(
    (child, index) => key === ANY || key === (child.key ? keyNameOf(child) : String(index)),
  );
  if (children.length > 0) return children.flatMap((child) => nodesAt(child, rest));
  return chartValuesAt(node.value, [key, ...rest]).map((value) => ({
    ...node,
    value,
    children: [],
  }));
}
