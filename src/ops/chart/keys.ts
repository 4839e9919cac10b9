// What there is to say about a key of the values, in a template and in a values file alike.
import { basename, dirname } from 'node:path';
import type { Explanation } from '../language';
import { printYaml } from '../manifest';
import { count, isRecord, listSome, pathWithin, shorten } from '../model';
import { METADATA, type ChartFile } from './chart';
import { keysInSchemas, schemasAt, spell } from './schema';
import { chartValuesAt, describePath, isAbove, type ChartValues, type ValuePath } from './values';

const MOST_LINES = 20;

export interface KeyChoice {
  readonly key: string;
  readonly shape: 'map' | 'list' | 'scalar';
  readonly detail: string;
  readonly description: string;
}

/** Those of the files but `except`, of the schemas and of the subcharts, and the ones in `more`. */
export function keysBelow(
  values: ChartValues,
  path: ValuePath,
  except?: string,
  more: readonly string[] = [],
): KeyChoice[] {
  const subcharts = values.scopes.filter((each) => isAbove(path, each.path));
  const keys = [
    ...values.keysAt(path, except),
    ...keysInSchemas(values, path),
    ...subcharts.flatMap((each) => each.path[path.length] ?? []),
    ...(path.length > 0 && values.scopeAt(path) && values.merged.global ? ['global'] : []),
    ...more,
  ];
  return [...new Set(keys)].map((key) => {
    const at = values.canonical([...path, key]);
    const [[value], types] = [
      chartValuesAt(values.merged, at),
      schemasAt(values, at).flatMap(({ type }) => type),
    ];
    const isMap = isRecord(value) || types.includes('object') || !!values.scopeAt(at);
    const shape = isMap
      ? 'map'
      : Array.isArray(value) || types.includes('array')
        ? 'list'
        : 'scalar';
    return { key, shape, detail: inShort(value), description: descriptionOf(values, at) };
  });
}

function inShort(value: unknown): string {
  if (Array.isArray(value)) return count(value.length, 'item');
  if (isRecord(value)) return count(Object.keys(value).length, 'key');
  return value === undefined ? '' : shorten(spell(value), 40);
}

export function explainKey(
  values: ChartValues,
  path: ValuePath,
): Omit<Explanation, 'start' | 'end'> {
  const [found, schemas] = [chartValuesAt(values.merged, path), schemasAt(values, path)];
  const [winner, ...others] = new Set(
    values.settersOf(path).map(({ source }) => nameOf(values, source)),
  );
  const value = found.length > 1 ? found : found[0];
  const lines = value === undefined ? [] : printYaml(value).trimEnd().split('\n');
  const isBlock =
    lines.length > 1 || (typeof value === 'object' && !/^(?:null|[[{].)$/.test(lines.join()));
  const more =
    others.length > 0
      ? isRecord(value)
        ? ` and ${listSome(others)}`
        : `, over ${listSome(others)}`
      : '';
  const allowed = schemas.flatMap((each) => each.enum ?? []);
  const shown = lines.length > MOST_LINES ? [...lines.slice(0, MOST_LINES), '# …'] : lines;
  return {
    title: `${describePath(path) || 'Values'}:${isBlock ? '' : ` ${lines.join()}`}`,
    code: isBlock ? shown.map((line) => `  ${line}`).join('\n') : undefined,
    paragraphs: [
      winner ? `Set in ${winner}${more}.` : path.length > 0 ? 'No values file sets it.' : '',
      descriptionOf(values, path),
      allowed.length > 0 ? `Allowed: ${allowed.map(spell).join(', ')}` : '',
    ].filter(Boolean),
  };
}

/** From the schema, or else the comment above the key in the chart's own values. */
function descriptionOf(values: ChartValues, path: ValuePath): string {
  const texts = [
    ...schemasAt(values, path).map(({ description, title }) => description ?? title),
    ...values
      .settersOf(path)
      .reverse()
      .map(({ source, start }) => commentAbove(source.text, start)),
  ];
  return texts.filter((text) => typeof text === 'string').find(Boolean) ?? '';
}

/** A comment that is indented further is an example that belongs to the key before. */
function commentAbove(text: string, offset: number): string {
  const [indent = '', ...above] = text
    .slice(Math.max(0, offset - 2000), offset)
    .split(/\r?\n/)
    .reverse();
  const end = above.findIndex((line) => !line.startsWith(`${indent}#`));
  const lines = above.slice(0, end < 0 ? undefined : end).reverse();
  return lines
    .map((line) => line.replace(/^\s*#+ ?(?:-- |@param \S+ )?/, ''))
    .join('\n')
    .trim();
}

function nameOf({ chart }: ChartValues, { file, label }: ChartFile): string {
  if (label) return label;
  return pathWithin(file, dirname(chart.files.get(METADATA)?.file ?? '')) ?? basename(file);
}
