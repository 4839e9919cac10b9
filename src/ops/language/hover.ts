import type { Span } from '../manifest';
import { stringifyJson, valueAt } from '../model';
import { schemaAt, type Schema } from '../schema';
import { spotAt, type Spot } from './places';
import { requiredFields } from './required';
import type { LanguageContext } from './context';
import { spellQuantity, spellSchedule, typeName } from './values';

/** All of it is plain text, which may come from a cluster. */
export interface Explanation extends Span {
  /** `replicas: integer` */
  readonly title: string;
  /** YAML of several lines, which goes below the title. */
  readonly code?: string;
  readonly paragraphs: readonly string[];
}

export function explanationAt(
  text: string,
  offset: number,
  around: LanguageContext,
): Explanation | undefined {
  const spot = spotAt(text, offset, around.situation.type);
  if (!spot || spot.word.style === 'text') return undefined;
  const { word, object } = spot;
  const root = around.schemaOf(object)?.schema;
  const isKind = spot.path.join() === 'kind' && !spot.isKey;
  // An item that is a plain value has nothing to say that its list does not.
  const path = spot.path.slice(0, spot.path.findLastIndex((step) => typeof step === 'string') + 1);
  const [parent, key] = [schemaAt(root, path.slice(0, -1)), String(path.at(-1))];
  const schema = isKind ? root : schemaAt(root, path);
  if (!schema || !parent) return undefined;
  const allowed = schema.enum ?? schema.items?.enum;
  const paragraphs = [
    valueInWords(spot, schema),
    ...(schema.description ?? (parent.fields.has(key) ? '' : parent.description) ?? '').split(
      /\n\s*\n/,
    ),
    schema.default !== undefined && `Default: ${show(schema.default)}`,
    allowed && `Allowed: ${allowed.map(show).join(', ')}`,
  ].flatMap((each) => (each ? [each] : []));
  const required = requiredFields(parent).includes(key) ? ' (required)' : '';
  const title = isKind ? object.kind : `${key}: ${typeName(schema)}${required}`;
  return { start: word.start, end: word.end, title, paragraphs };
}

function valueInWords({ object, path }: Spot, schema: Schema): string | undefined {
  const [key, value] = [String(path.at(-1)), valueAt(object, path)];
  if (schema.type === 'quantity') return spellQuantity(key, value);
  const schedule = /schedule$/i.test(key) && typeof value === 'string' && spellSchedule(value);
  if (!schedule) return undefined;
  const zone = valueAt(object, [...path.slice(0, -1), 'timeZone']);
  return `${schedule} (${typeof zone === 'string' ? zone : "in the controller's time zone"})`;
}

function show(value: unknown): string {
  return typeof value === 'string' && value !== '' ? value : stringifyJson(value);
}
