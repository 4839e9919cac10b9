import { isDeepStrictEqual } from 'node:util';
import { isItemStep, valueIn } from '../fields';
import {
  locate,
  printYaml,
  scanManifests,
  type FieldPlace,
  type Locator,
  type Manifest,
  type Span,
  type TextEdit,
} from '../manifest';
import {
  isRecord,
  stringifyJson,
  valueAt,
  withValueAt,
  type FieldPath,
  type KubeObject,
} from '../model';
import { withoutAllocated } from './allocated';
import type { DriftField } from './fields';

/** The edit that gives a manifest the live value of one field. */
export async function takeLiveValue(
  manifest: Manifest,
  field: DriftField,
  live: KubeObject,
  signal: AbortSignal,
): Promise<TextEdit | undefined> {
  return field.canTake ? editFor(manifest, wantedAt(manifest, field, live), signal) : undefined;
}

/**
 * The edit that sets one field of a manifest, and leaves all else as it is written. It is proved by
 * reading the result, so there is none where an alias would spread it elsewhere.
 */
export async function editFor(
  manifest: Manifest,
  taking: Taking,
  signal: AbortSignal,
): Promise<TextEdit | undefined> {
  const { text, generated } = manifest.document.source;
  if (generated) return undefined;
  const { path, value, key } = taking;
  const expected =
    key === undefined
      ? withValueAt(manifest.object, path, value)
      : withValueAt(withValueAt(manifest.object, path, undefined), path.with(-1, key), value);
  const { start, end } = manifest.document;
  const original = await objectsIn(text.slice(start, end), signal);
  const own = original?.findIndex((object) => isDeepStrictEqual(object, manifest.object)) ?? -1;
  if (own < 0) return undefined;
  const lineEnd = text.includes('\r\n') ? '\r\n' : '\n';
  for (const candidate of candidates(text, await locate(manifest), taking, expected)) {
    const edit = { ...candidate, text: candidate.text.replaceAll('\n', lineEnd) };
    const edited = text.slice(start, edit.start) + edit.text + text.slice(edit.end, end);
    if (isDeepStrictEqual(await objectsIn(edited, signal), original?.with(own, expected)))
      return edit;
  }
  return undefined;
}

async function objectsIn(text: string, signal: AbortSignal): Promise<unknown[] | undefined> {
  const { manifests, errors } = await scanManifests({ text }, signal, 1);
  return errors.length > 0 ? undefined : manifests.map(({ object }) => object);
}

/** A value for the field at `path`, which `undefined` removes. */
interface Taking {
  readonly path: FieldPath;
  readonly value: unknown;
  /** Set if the cluster has this key in the field's place. */
  readonly key?: string;
}

/** For a field that is not written, the value is that of the first step that the manifest lacks. */
function wantedAt(
  { object }: Manifest,
  { steps, path, isWritten }: DriftField,
  live: KubeObject,
): Taking {
  if (isWritten) {
    const parent = valueAt(object, path.slice(0, -1));
    const [value, key] = [valueIn(live, steps), steps.at(-1)?.slice(2)];
    if (!Array.isArray(parent)) return { path, value, key: key === path.at(-1) ? undefined : key };
    const isLastItem = value === undefined && parent.length === 1;
    return { path: isLastItem ? path.slice(0, -1) : path, value };
  }
  // A file that pins what the server chose may not apply to another cluster.
  const source = isItemStep(steps.at(-1)) ? withoutAllocated(live) : live;
  const nest = (depth: number): unknown => {
    const step = steps[depth];
    // A list's item is taken whole: it is nothing without its keys.
    if (step === undefined || isItemStep(steps[depth - 1]))
      return valueIn(source, steps.slice(0, depth));
    return isItemStep(step) ? [nest(depth + 1)] : { [step.slice(2)]: nest(depth + 1) };
  };
  const holder = valueAt(object, path);
  const key = Array.isArray(holder) ? holder.length : (steps[path.length] ?? '').slice(2);
  return { path: [...path, key], value: nest(path.length + 1) };
}

/** From the least invasive on. The last resort is to write the field's parent anew. */
function* candidates(
  text: string,
  { placeOf }: Locator,
  { path, value, key }: Taking,
  expected: unknown,
): Generator<TextEdit> {
  const place = placeOf(path);
  const parent = placeOf(path.slice(0, -1));
  if (key !== undefined) yield* substitutions(text, place, { [key]: value });
  else if (place.exact && value !== undefined) yield* replacements(text, place, value);
  else if (parent.style === 'block')
    yield place.exact ? removal(text, place) : addition(text, parent, path.at(-1) ?? '', value);
  const hasComment = /(^|\s)#/.test(text.slice(parent.value.start, parent.value.end));
  if (!hasComment) yield* replacements(text, parent, valueAt(expected, path.slice(0, -1)));
}

function* replacements(
  text: string,
  { key, value: span, style }: FieldPlace,
  value: unknown,
): Generator<TextEdit> {
  const { start, end } = trimmed(text, span);
  const old = text.slice(start, end);
  const edit = (replacement: string) => ({
    start,
    end,
    text: old ? replacement : ` ${replacement}`,
  });
  const isJson = /^\s*\{/.test(text);
  if (typeof value === 'string' && old.startsWith("'"))
    yield edit(`'${value.replaceAll("'", "''")}'`);
  if (style === 'flow' && !isJson) yield edit(flowYaml(value));
  if (!isJson && style !== 'flow' && !old.startsWith('"')) {
    const column = columnOf(text, style === 'block' ? start : (key ?? span).start);
    yield edit(indented(printYaml(value), column));
  }
  yield edit(stringifyJson(value));
}

/** Another entry in the place of a key and its value: for a block map, a flow map and JSON. */
function* substitutions(
  text: string,
  { key, value }: FieldPlace,
  entry: object,
): Generator<TextEdit> {
  const span = { start: (key ?? value).start, end: trimmed(text, value).end };
  if (text[span.start] === '"') yield { ...span, text: stringifyJson(entry).slice(1, -1) };
  yield { ...span, text: indented(printYaml(entry), columnOf(text, span.start)) };
  yield { ...span, text: flowYaml(entry).slice(1, -1) };
}

function flowYaml(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(flowYaml).join(', ')}]`;
  if (isRecord(value))
    return `{${Object.entries(value)
      .map(([key, item]) => `${flowYaml(key)}: ${flowYaml(item)}`)
      .join(', ')}}`;
  return typeof value === 'string' && /^[\w./-]+$/.test(value)
    ? printYaml(value).trimEnd()
    : stringifyJson(value);
}

function removal(text: string, { key, value }: FieldPlace): TextEdit {
  const { start } = key ?? value;
  const lineStart = start - columnOf(text, start);
  const end = endOfLine(text, trimmed(text, value).end);
  const next = /^\r?\n\s*/.exec(text.slice(end))?.[0] ?? '';
  // The first key of a list's item shares its line with the dash, which the next key takes over.
  if (key && text.slice(lineStart, start).trim())
    return { start, end: end + next.length, text: '' };
  return { start: lineStart, end: end + next.indexOf('\n') + 1, text: '' };
}

function addition(
  text: string,
  { value: span }: FieldPlace,
  key: string | number,
  value: unknown,
): TextEdit {
  const column = columnOf(text, span.start);
  const end = endOfLine(text, trimmed(text, span).end);
  const entry = printYaml(typeof key === 'number' ? [value] : { [key]: value });
  return { start: end, end, text: `\n${' '.repeat(column)}${indented(entry, column)}` };
}

function indented(yaml: string, column: number): string {
  return yaml.trimEnd().replace(/\n(?=.)/g, `\n${' '.repeat(column)}`);
}

function trimmed(text: string, { start, end }: Span): Span {
  return { start, end: start + text.slice(start, end).trimEnd().length };
}

function columnOf(text: string, offset: number): number {
  return offset - (text.lastIndexOf('\n', offset - 1) + 1);
}

function endOfLine(text: string, offset: number): number {
  return offset + text.slice(offset).search(/\r?\n|$/);
}
