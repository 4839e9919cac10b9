import { printYaml, type Span, type TextEdit } from '../manifest';
import { isRecord, stringifyJson } from '../model';
import { schemaAt, type Schema } from '../schema';
import { namesFor, type ValueChoice } from './choices';
import { spotAt, type Spot } from './places';
import { requiredFields } from './required';
import { keyNameOf } from './sketch';
import type { LanguageContext } from './context';
import { typeName } from './values';

export interface Suggestion {
  readonly type: 'field' | 'item' | 'value' | 'name' | 'function';
  readonly label: string;
  /** In the editor's snippet syntax, with the full indentation of each line. */
  readonly snippet: string;
  readonly detail?: string;
  readonly description?: string;
  /** It leaves the cursor where there is more to suggest. */
  readonly leadsOn?: boolean;
  readonly alsoEdit?: TextEdit;
}

/** The best come first. Each replaces the span. */
export interface Completion extends Span {
  readonly suggestions: readonly Suggestion[];
}

/** Stands at the cursor, so that even an empty line has a word whose place can be found. */
export const CURSOR = '\uE000';
const HEAD = ['apiVersion', 'kind', 'metadata'];
const RESOURCES = ['cpu', 'memory', 'ephemeral-storage'];
/** The server writes these. */
const NOT_FOR_MANIFESTS =
  /^(?:status|metadata\.(?:uid|resourceVersion|generation|creationTimestamp|deletion\w+|managedFields|selfLink))$/;

interface Place {
  readonly text: string;
  readonly spot: Spot;
  readonly around: LanguageContext;
  readonly root: Schema | undefined;
  /** The spaces up to the word's column. */
  readonly indent: string;
  readonly isInFlow: boolean;
}

export function computeCompletion(
  written: string,
  offset: number,
  around: LanguageContext,
): Completion | undefined {
  const text = written.slice(0, offset) + CURSOR + written.slice(offset);
  const spot = spotAt(text, offset + 1, around.situation.type);
  if (!spot || !['plain', 'quoted'].includes(spot.word.style)) return undefined;
  const { word, trail, object } = spot;
  const [typed, isQuoted] = [text.slice(word.start, word.end), word.style === 'quoted'];
  if (!typed.includes(CURSOR) || /^-|:\uE000$/.test(typed)) return undefined;
  const place = {
    text,
    spot,
    around,
    root: around.schemaOf(object)?.schema,
    indent: ' '.repeat(columnOf(text, word.start)),
    isInFlow: trail.some(({ style }) => style === 'flow'),
  };
  const suggestions = spot.isKey ? forKey(place) : forValue(place);
  if (!isQuoted) return { start: word.start, end: word.end - 1, suggestions };
  const isClosed = typed.endsWith(typed.charAt(0));
  return {
    start: word.start + 1,
    end: word.end - (isClosed ? 2 : 1),
    suggestions: suggestions
      .filter(({ type }) => type !== 'item')
      .map((each) => ({ ...each, snippet: escape(each.label), leadsOn: false })),
  };
}

function forKey(place: Place): Suggestion[] {
  const { text, spot, root, indent, isInFlow } = place;
  const [map, entry] = spot.trail.slice(-2);
  const path = spot.path.slice(0, -1);
  if (!map || !entry) return [];
  const others = map.children.filter((child) => child !== entry);
  const keys = fieldSuggestions(place, path, others.map(keyNameOf));
  if (!entry.isBare) return keys.map((each) => ({ ...each, snippet: escape(each.label) }));
  // A list's dashes may stand at the column of its key, so this may also be its next item.
  const above = map.children[map.children.indexOf(entry) - 1];
  const continuesList =
    !isInFlow && above?.style === 'block' && columnOf(text, above.start) === indent.length;
  const items = continuesList ? schemaAt(root, [...path, keyNameOf(above), 0]) : undefined;
  return [...keys, ...itemSuggestions(items, '- ', indent)];
}

function forValue(place: Place): Suggestion[] {
  const { text, spot, root, indent, isInFlow } = place;
  const { word, path } = spot;
  const schema = schemaAt(root, path);
  if (word.isBare) return itemSuggestions(schema, '- ', indent);
  const startsLine = text.slice(word.start - indent.length, word.start).trim() === '';
  const isItem = typeof path.at(-1) === 'number';
  if (path.length === 0) return fieldSuggestions(place, path, []);
  if (schema?.type === 'object' && isInFlow) return isItem ? flowItemSuggestions(schema) : [];
  if (schema?.type === 'object' && (startsLine || isItem)) {
    const hasSeveral = isItem && requiredFields(schema).length > 1;
    const whole = hasSeveral ? itemSuggestions(schema, '', indent) : [];
    return [...whole, ...fieldSuggestions(place, path, [])];
  }
  if (schema?.type === 'array')
    return startsLine && !isInFlow ? itemSuggestions(schema.items, '- ', indent) : [];
  if (path.length === 1 && HEAD.includes(String(path[0])) && !schema?.enum)
    return headSuggestions(place);
  return [
    ...valuesOf(schema).map((value) =>
      suggest('value', { value, detail: value === schema?.default ? 'default' : undefined }),
    ),
    ...namesFor(spot, place.around).map((choice) => suggest('name', choice)),
  ];
}

function fieldSuggestions(place: Place, path: Spot['path'], present: string[]): Suggestion[] {
  const { root, around, spot } = place;
  const schema = schemaAt(root, path);
  const isPatch = around.situation.type !== undefined;
  const isHead = path.length === 0 && !isPatch;
  if (!schema) {
    // Any other key, without one of these two, makes it some other kind of YAML.
    const mayBeObject = present.length === 0 || !!spot.object.apiVersion || !!spot.object.kind;
    return (isHead && mayBeObject ? HEAD : [])
      .filter((key) => !present.includes(key))
      .map((key) => fieldSuggestion(place, key, undefined, true));
  }
  const isMetadata = path.join('.') === 'metadata' && !isPatch;
  const required = [
    ...(isHead ? HEAD : isMetadata ? ['name'] : []),
    ...(isPatch && typeof path.at(-1) !== 'number' ? [] : requiredFields(schema)),
  ];
  const isResources = schema.values?.type === 'quantity';
  const keys = isResources ? resourcesAt(path) : [...schema.fields.keys()].sort();
  return [...new Set([...required, ...keys])]
    .filter((key) => !present.includes(key))
    .filter((key) => isPatch || !NOT_FOR_MANIFESTS.test([...path, key].join('.')))
    .map((key) => fieldSuggestion(place, key, schemaAt(schema, [key]), required.includes(key)));
}

function resourcesAt(path: Spot['path']): string[] {
  return path.some((step) => /containers$/i.test(String(step)))
    ? RESOURCES
    : ['storage', ...RESOURCES];
}

function fieldSuggestion(
  { indent, isInFlow }: Place,
  key: string,
  schema: Schema | undefined,
  isRequired: boolean,
): Suggestion {
  const type = schema?.type ?? (key === 'metadata' ? 'object' : 'string');
  return {
    type: 'field',
    label: key,
    snippet: `${spell(key)}:${opening(type, '$0', isInFlow ? undefined : indent)}`,
    detail: [schema && typeName(schema), isRequired && 'required'].filter(Boolean).join(', '),
    description: schema?.description,
    leadsOn: true,
  };
}

/** What follows a key's colon. Without an indentation, in flow style. */
function opening(type: Schema['type'] | undefined, stop: string, indent?: string): string {
  if (type === 'object') return indent === undefined ? ` { ${stop} }` : `\n${indent}  ${stop}`;
  if (type === 'array') return indent === undefined ? ` [${stop}]` : `\n${indent}  - ${stop}`;
  return ` ${stop}`;
}

function requiredEntries(item: Schema, indent?: string): string[] {
  return requiredFields(item).map(
    (key, index) => `${spell(key)}:${opening(item.fields.get(key)?.type, `$${index + 1}`, indent)}`,
  );
}

function itemSuggestions(item: Schema | undefined, dash: string, indent: string): Suggestion[] {
  if (!item) return [];
  const inner = indent + ' '.repeat(dash.length);
  return [
    {
      type: 'item',
      label: `${dash}${requiredFields(item).join(', ')}`.trim(),
      snippet: dash + requiredEntries(item, inner).join(`\n${inner}`),
      detail: `new ${typeName(item)}`,
      description: item.description,
      leadsOn: true,
    },
  ];
}

function flowItemSuggestions(item: Schema): Suggestion[] {
  const snippet = `{ ${requiredEntries(item).join(', ') || '$1'} }`;
  return itemSuggestions(item, '', '').map((each) => ({
    ...each,
    label: `{ ${each.label} }`,
    snippet,
  }));
}

function headSuggestions({ text, spot, around, isInFlow }: Place): Suggestion[] {
  const { object, path, word } = spot;
  const [field, other] =
    path[0] === 'kind' ? (['kind', 'apiVersion'] as const) : (['apiVersion', 'kind'] as const);
  if (path[0] !== field) return [];
  const all = around.kinds();
  const fitting = all.filter((type) => type[other] === object[other]);
  const types = fitting.length > 0 ? fitting : all;
  if (field === 'apiVersion') {
    const versions = new Set(types.map(({ apiVersion }) => apiVersion));
    return [...versions].map((value) => suggest('value', { value }));
  }
  const start = (spot.trail.at(-1)?.key ?? word).start;
  const joint = isInFlow ? ', ' : `\n${' '.repeat(columnOf(text, start))}`;
  const lacksVersion = !(isRecord(spot.node.value) && 'apiVersion' in spot.node.value);
  return types.map(({ kind, apiVersion }) => ({
    ...suggest('value', { value: kind, detail: apiVersion }),
    ...(lacksVersion && {
      alsoEdit: {
        start,
        end: start,
        text: `apiVersion: ${printYaml(apiVersion).trimEnd()}${joint}`,
      },
    }),
  }));
}

function valuesOf(schema: Schema | undefined): ValueChoice['value'][] {
  const values = schema?.enum ?? (schema?.type === 'boolean' ? [true, false] : [schema?.default]);
  return values.filter(
    (value): value is ValueChoice['value'] =>
      value !== '' && ['string', 'number', 'boolean'].includes(typeof value),
  );
}

export function suggest(type: 'value' | 'name', { value, detail }: ValueChoice): Suggestion {
  return { type, label: String(value), snippet: spell(value), detail };
}

/** As one YAML scalar that reads back the same, in block and in flow style. */
function spell(value: ValueChoice['value']): string {
  const printed = printYaml(value).trimEnd();
  return escape(/[\n,[\]{}]/.test(printed) ? stringifyJson(value) : printed);
}

function escape(text: string): string {
  return text.replace(/[\\$}]/g, '\\$&');
}

function columnOf(text: string, offset: number): number {
  return offset - (offset > 0 ? text.lastIndexOf('\n', offset - 1) + 1 : 0);
}
