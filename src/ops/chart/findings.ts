// What is wrong in a chart and its values, as far as that shows without rendering.
import { didYouMean, documentsIn, keyNameOf, type ManifestFinding, type Sketch } from '../language';
import { closestTo, offsetAt, parseValue, reasonOf, type Span } from '../manifest';
import { groupBy, isRecord, toOpsError } from '../model';
import { dependenciesOf, isLibrary, METADATA, sketchOf, type ChartFile } from './chart';
import { keysInSchemas, schemaFaults } from './schema';
import { flowOf, lacksSubcharts, type Flow } from './template/flow';
import { pathOf } from './template/terms';
import {
  ANY,
  describePath,
  importsOf,
  isAbove,
  switchesOf,
  type ChartPlace,
  type ChartValues,
  type Layer,
  type ValuePath,
} from './values';

export interface ChartFinding extends ManifestFinding, ChartPlace {}

const syntaxFindings = new WeakMap<ChartFile, ChartFinding[]>();

export function findingsInChart(values: ChartValues): ChartFinding[] {
  const flow = flowOf(values);
  const broken = values.files.flatMap(({ source }) => (source.isPacked ? [] : syntaxOf(source)));
  // Values that cannot be read would make everything else look wrong.
  if (broken.length > 0) return distinctFindings(broken);
  const refused = schemaFindings(values);
  const isRefused = ({ source, start }: ChartPlace) =>
    refused.some((each) => each.source === source && each.start === start);
  return distinctFindings([
    ...refused,
    ...unsetValues(values, flow),
    ...unknownTemplates(values, flow),
    ...unreadKeys(values, flow).filter((each) => !isRefused(each)),
  ]).filter(({ source }) => !source.isPacked);
}

/** A loop, or a named template with several callers, makes one mistake many times. */
export function distinctFindings(findings: readonly ChartFinding[]): ChartFinding[] {
  const same = groupBy(findings, (each) => `${each.source.file} ${each.start} ${each.message}`);
  return [...same.values()].map(([first]) => first);
}

/** From an offset to the end of its line, without the space around. */
export function restOfLine({ text }: ChartFile, offset: number): Span {
  const [, space = '', rest = ''] = /^([ \t]*)(.*)/.exec(text.slice(offset)) ?? [];
  return { start: offset + space.length, end: offset + space.length + rest.trimEnd().length };
}

function syntaxOf(source: ChartFile): ChartFinding[] {
  const known = syntaxFindings.get(source);
  if (known) return known;
  const found: ChartFinding[] = [];
  try {
    // Helm takes several documents.
    parseValue(
      source.text.slice(
        0,
        documentsIn(source.text).find(({ end }) => end >= sketchOf(source).end)?.end,
      ),
    );
  } catch (thrown) {
    const error = toOpsError(thrown);
    const span = restOfLine(source, error.location ? offsetAt(source, error.location) : 0);
    found.push({ source, ...span, code: 'syntax', severity: 'error', message: reasonOf(error) });
  }
  syntaxFindings.set(source, found);
  return found;
}

/** What a slip in `written` gives: the end of a message, and a fix. */
function correction({ start, end }: Span, written: string, candidates: Iterable<string>) {
  const meant = closestTo(written, candidates);
  const fix =
    meant === undefined ? undefined : { title: `Change to "${meant}"`, start, end, text: meant };
  return { question: didYouMean(meant), fix };
}

function unsetValues(values: ChartValues, { reads, written }: Flow): ChartFinding[] {
  const absent = absentSubchartsOf(values);
  const imported = values.scopes
    .flatMap(importsOf)
    .flatMap(({ from, to }) => (absent.some((at) => isAbove(at, from)) ? [to] : []));
  // A chart that has this one as a subchart may set a global value.
  const open = [['global'], ...absent, ...imported];
  return reads.flatMap(({ steps, use }): ChartFinding[] => {
    if (use !== 'needed') return [];
    const path = pathOf({ steps });
    if (open.some((at) => isAbove(at, path)) || written.hasAbove(path)) return [];
    if (values.settersOf(path).length > 0) return [];
    const at = path.findIndex(
      (_, index) => values.settersOf(path.slice(0, index + 1)).length === 0,
    );
    const [{ key = ANY, place } = {}, above] = [steps[at], path.slice(0, at)];
    if (!place || keysInSchemas(values, path.slice(0, -1)).includes(path.at(-1) ?? '')) return [];
    const finding = { ...place, code: 'unset-value', severity: 'warning' } as const;
    const dot = place.start - 1;
    if (key === 'Values' && above.length > 0 && /[\s({]/.test(place.source.text.charAt(dot - 1))) {
      const message = `Here the dot is ${describePath(above)}, which has no Values.${didYouMean('$.Values')}`;
      const fix = { title: 'Change to "$.Values"', start: dot, end: place.end, text: '$.Values' };
      return [{ ...finding, message, fix }];
    }
    const { question, fix } = correction(place, key, values.keysAt(above));
    const message = `No values file sets ${describePath([...above, key])}, and no "default", "if" or "with" guards it.${question}`;
    return [{ ...finding, message, fix }];
  });
}

function unknownTemplates(values: ChartValues, { inclusions, definitions }: Flow): ChartFinding[] {
  if (lacksSubcharts(values)) return [];
  return inclusions
    .filter(({ text, isReached }) => isReached && !definitions.has(text) && !text.includes('/'))
    .map(({ source, start, end, text }) => {
      const { question, fix } = correction({ start, end }, text, definitions.keys());
      const message = `No template is named "${text}".${question}`;
      return { source, start, end, code: 'template', severity: 'error', message, fix };
    });
}

function absentSubchartsOf({ scopes }: ChartValues): ValuePath[] {
  return scopes.flatMap(({ chart, path }) =>
    dependenciesOf(chart).flatMap((each) => (each.chart ? [] : [[...path, each.key]])),
  );
}

function unreadKeys(values: ChartValues, { reads, isComplete }: Flow): ChartFinding[] {
  if (!isComplete || isLibrary(values.chart)) return [];
  const absent = absentSubchartsOf(values);
  const printed = reads.filter(({ use }) => use !== 'test').map(pathOf);
  const wholes = [
    ...printed,
    ...(printed.some((path) => values.scopeAt(path)) ? [['global']] : []),
    ...absent,
    ...(absent.length > 0 ? [['global'], ['tags']] : []),
    ...values.scopes.flatMap(importsOf).map(({ from }) => from),
    ...values.scopes.map(({ path }) => [...path, 'exports']),
    ...values.scopes.flatMap((scope) =>
      dependenciesOf(scope.chart).flatMap(({ key }) => switchesOf(scope, key).flat()),
    ),
  ];
  const all = [
    ...wholes.map((path) => ({ path, isWhole: true })),
    ...reads.map((read) => ({ path: pathOf(read), isWhole: false })),
  ];
  const unique = [...new Map(all.map((each) => [JSON.stringify(each), each])).values()];
  // A release does not list the subcharts that are off.
  const isKept = values.chart.files.get(METADATA)?.isPacked;

  const unreadIn = ({ source, root, at }: Layer) => {
    const visit = (node: Sketch, above: ValuePath, around: typeof unique): ChartFinding[] =>
      node.children.flatMap((child, index) => {
        const key = child.key ? keyNameOf(child) : String(index);
        const path = values.canonical([...above, key]);
        const near = (path.length > above.length ? around : unique).filter(
          (read) => isAbove(path, read.path) || (read.isWhole && isAbove(read.path, path)),
        );
        const isWhole = near.some((read) => read.isWhole && read.path.length <= path.length);
        const isAliased = /&\S/.test(source.text.slice(child.key?.end ?? child.start, child.start));
        if (isWhole || isAliased || key === '<<') return [];
        if (near.length > 0 || values.scopeAt(path) || hasAnchor(source, child))
          return visit(child, path, near);
        if (!child.key || child.isBare || (isKept && path.length === 1 && isRecord(child.value)))
          return [];
        const { start, end } = child.key;
        const siblings = around.flatMap((read) => read.path[above.length] ?? []);
        const { question, fix } = correction({ start, end }, key, siblings);
        const message = `No template reads ${describePath(path)}.${question}`;
        return { source, start, end, code: 'unread-value', severity: 'hint', message, fix };
      });
    return source.isPacked ? [] : visit(root, at, unique);
  };
  // A subchart that has several aliases has a key unread only if that is so under each.
  return [...groupBy(values.files, ({ source }) => source).values()].flatMap((layers) => {
    const [first = [], ...others] = layers.map(unreadIn);
    return first.filter(({ start }) =>
      others.every((each) => each.some((it) => it.start === start)),
    );
  });
}

/** What has an anchor is read through its aliases, though nothing reads the map that holds it. */
function hasAnchor({ text }: ChartFile, { key, start, end }: Sketch): boolean {
  return /[:-] +&\S/.test(text.slice(key?.end ?? start, end));
}

function schemaFindings(values: ChartValues): ChartFinding[] {
  return schemaFaults(values).flatMap(({ path, type, message }): ChartFinding[] => {
    const tops = values.files
      .slice(-1)
      .map(({ source, root }) => ({ source, ...restOfLine(source, root.start) }));
    const [place] = [...values.settersOf(path), ...tops].filter(({ source }) => !source.isPacked);
    if (!place || (type === 'missing' && lacksSubcharts(values))) return [];
    const { source, start, end } = place;
    const key = path.at(-1) ?? '';
    const known = type === 'unknown' ? keysInSchemas(values, path.slice(0, -1)) : [];
    const { question, fix } = correction({ start, end }, key, known);
    // A chart's own values may leave it to those who install it.
    const severity = type === 'missing' && values.given.length === 0 ? 'warning' : 'error';
    return [
      { source, start, end, code: 'values-schema', severity, message: message + question, fix },
    ];
  });
}
