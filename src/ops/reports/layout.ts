// Builds sections. Each function gives a list, which is empty if there is nothing to show.
import { freshnessOf, type Feed, type Freshness, type Lookup, type Named } from '../cluster';
import { stateWord, type Health } from '../health';
import { printYaml } from '../manifest';
import { age, isRecord, localTime, shorten } from '../model';
import type { Block, Phrase, Section, Text, Tone, Value } from './sections';

export type ReportCell = Value | number | bigint | undefined;
export type ReportField = readonly [label: string, ...values: ReportCell[]];

const MOST_LINES = 200;
const LONGEST_LINE = 2000;

function valueOf(cell: ReportCell): Value {
  return typeof cell === 'object' ? cell : String(cell ?? '');
}

export function section(
  title: string,
  blocks: readonly Block[],
  options: Pick<Section, 'count' | 'isFolded'> = {},
): Section[] {
  return blocks.length === 0 ? [] : [{ title, blocks, ...options }];
}

/** Labelled values, each on a line of its own. What is empty is left out. */
export function fields(entries: readonly ReportField[]): Block[] {
  const isEmpty = (value: Value) => value === '' || (Array.isArray(value) && value.length === 0);
  const kept = entries
    .map(([label, ...cells]) => [label, ...cells.map(valueOf).filter((v) => !isEmpty(v))] as const)
    .filter((field) => field.length > 1);
  return kept.length === 0 ? [] : [{ type: 'fields', fields: kept }];
}

export function table(
  columns: readonly string[],
  rows: readonly (readonly ReportCell[])[],
): Block[] {
  return someRows(columns, rows, Infinity, (row) => row);
}

/** The first `most` rows of a table, and how many are left out. */
export function someRows<T>(
  columns: readonly string[],
  items: readonly T[],
  most: number,
  row: (item: T) => readonly ReportCell[],
): Block[] {
  const rows = items.slice(0, most).map((item) => row(item).map(valueOf));
  const more = items.length - rows.length;
  return rows.length === 0 ? [] : [{ type: 'table', columns, rows, ...(more > 0 && { more }) }];
}

export function note(text: string | undefined, tone: Tone = 'dim'): Block[] {
  return text ? [{ type: 'note', text: [text], tone }] : [];
}

/** A part that needs other objects. It never passes off "cannot read" as "none". */
export function whenLoaded<T>(
  { state, items, error }: Feed<T>,
  render: (items: T[]) => Block[],
): Block[] {
  if (state === 'loading') return note('Loading…');
  if (state === 'failed') return note(`Not available. ${error?.message ?? ''}`);
  const blocks = render([...items.values()]);
  return blocks.length > 0 ? blocks : note('None');
}

export function notLive(freshness: Freshness): string | undefined {
  if (freshness.state === 'live') return undefined;
  return `Not live: ${freshness.reason.message}${freshness.state === 'stale' ? ' Reconnecting…' : ''}`;
}

/** What keeps a feed from ever giving anything. Other faults are for `notLive`. */
export function refusalOf(feed: Feed<unknown>): Block[] {
  const isRefusal = feed.error && freshnessOf([feed]).state === 'live';
  return isRefusal ? note(`Not available. ${feed.error.message}`, 'warning') : [];
}

export function link({ cluster }: Lookup, named: Named, text = named.name): Text {
  const { apiVersion, kind, namespace, name } = named;
  const ref = { cluster: cluster.alias, apiVersion, kind, ...(namespace && { namespace }), name };
  return { text, ref };
}

export const code = (text: string): Text => ({ text, style: 'code' });
export const dim = (text: string): Text => ({ text, tone: 'dim' });

export function tags(map: Record<string, string> | undefined): Phrase {
  return pairs(map).flatMap((text) => [{ text, style: 'tag' } as const, ' ']);
}

export function pairs(map: Record<string, string> | undefined): string[] {
  return Object.entries(map ?? {}).map(([key, value]) => `${key}=${value}`);
}

/** `2026-01-02 15:04:05, 3d ago`, in the reader's own zone. */
export function moment(timestamp: string | undefined): Phrase | undefined {
  const time = Date.parse(timestamp ?? '');
  if (!timestamp || Number.isNaN(time)) return undefined;
  const isAhead = time > Date.now() + 60_000;
  const distance = isAhead ? `in ${age(new Date().toISOString(), time)}` : `${age(timestamp)} ago`;
  return [localTime(time).slice(0, 19), dim(`, ${distance}`)];
}

export function toneOf({ state }: Pick<Health, 'state'>): Tone {
  return state === 'terminating' ? 'warning' : state === 'unknown' ? 'dim' : state;
}

/** `failed: Exit code 5`, with the state in its colour. */
export function healthPhrase(health: Health): Phrase {
  return [{ text: stateWord(health), tone: toneOf(health) }, `: ${health.reason}`];
}

/** The start of a long text, as the page is sent anew with each change. */
export function someLines(text: string): string[] {
  const lines = text.trimEnd().split('\n');
  const kept = lines.slice(0, MOST_LINES).map((line) => shorten(line, LONGEST_LINE));
  const rest = lines.length - kept.length;
  return rest > 0 ? [...kept, `… and ${rest.toLocaleString('en-US')} more lines`] : kept;
}

/** The fields of a map that have no better place, so that a page leaves nothing out. */
export function otherFields(map: unknown, ...shownElsewhere: string[]): ReportField[] {
  return Object.entries(isRecord(map) ? map : {})
    .filter(([key]) => !shownElsewhere.includes(key))
    .map(([key, value]) =>
      key.endsWith('Seconds') && typeof value === 'number'
        ? [labelFor(key.replace(/Seconds$/, '')), `${value}s`]
        : [labelFor(key), ...cellsOf(value)],
    );
}

/** `podCIDRs` gives `Pod CIDRs`. */
function labelFor(key: string): string {
  if (!/^[a-z][a-zA-Z\d]*$/.test(key)) return key;
  const words = (key.match(/[A-Z]{2,}s?(?![a-z])|[A-Z]?[a-z\d]+|[A-Z]/g) ?? [])
    .map((word) => (/^[A-Z]{2}/.test(word) ? word : word.toLowerCase()))
    .map((word) => (/^(ip|dns|tls|url|uid|cpu)$/.test(word) ? word.toUpperCase() : word))
    .join(' ');
  return words.charAt(0).toUpperCase() + words.slice(1);
}

/** Any value from an object. What is nested becomes YAML. */
export function cellsOf(value: unknown): ReportCell[] {
  if (typeof value === 'string')
    return /^\d{4}-\d\d-\d\dT[\d:.]+Z$/.test(value) ? [moment(value) ?? value] : someLines(value);
  if (typeof value === 'number' || typeof value === 'bigint') return [value];
  if (typeof value === 'boolean') return [String(value)];
  if (!value || Object.keys(value).length === 0) return [];
  const isFlat = Array.isArray(value) && value.every((item) => typeof item !== 'object');
  return isFlat ? someLines(value.join(', ')) : someLines(printYaml(value)).map(code);
}
