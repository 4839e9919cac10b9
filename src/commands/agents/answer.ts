import {
  isRecord,
  maskCredentials,
  MASKED,
  maskSecretsIn,
  maskText,
  stringifyJson,
} from '../../ops';
import type { Tool } from './tools';

/** About 8,000 tokens. */
export const LONGEST_ANSWER = 30_000;

/** Masking takes far longer than reading, so the entries of a list that cannot fit are dropped before it. */
export function firstEntries(result: unknown, tool: Tool): { first: unknown; total?: number } {
  if (tool.condensing || !Array.isArray(result) || !result.every(isRecord))
    return { first: result };
  const masked = (entry: unknown) => maskCredentials(maskSecretsIn(withoutManagedFields(entry)));
  const first = result.slice(0, countFitting(LONGEST_ANSWER, result, masked) + 1);
  return first.length < result.length ? { first, total: result.length } : { first };
}

/**
 * A result as JSON text for a model. One that has `gaps` or credentials, or is too long, becomes `{ result, cut }`,
 * with as much as fits: the first entries of each list, and the end of each text, as that is where a
 * log is newest. `total` is the length of a list of which `result` has only the first entries.
 */
export function answerOf(
  result: unknown,
  tool: Tool,
  gaps: readonly string[],
  total?: number,
): string {
  const withoutSecrets = maskSecretsIn(withoutManagedFields(result ?? null));
  const whole = maskCredentials(withoutSecrets);
  const lacks = [...new Set([...gaps, ...(whole === withoutSecrets ? [] : [MASKED])])];
  const lacking = (kept: unknown, notes: readonly unknown[]) =>
    stringifyJson({ result: kept, cut: [...lacks, ...notes].filter(Boolean).join(' ') });
  const uncut = lacks.length > 0 ? lacking(whole, []) : stringifyJson(whole);
  if (uncut.length <= LONGEST_ANSWER && total === undefined) return uncut;

  const { condensing, narrow } = tool;
  const condensed = condensing?.of(whole) ?? whole;
  for (let room = LONGEST_ANSWER; ; room = Math.floor(room * 0.8)) {
    const cuts: string[] = [];
    const kept = within(room, condensed, 'result', cuts, total);
    const more = cuts.length > 5 && 'More was cut further on.';
    const answer = lacking(kept, [condensing?.note, ...cuts.slice(0, 5), more, narrow]);
    if (answer.length <= LONGEST_ANSWER) return answer;
  }
}

/** The text of an error for a model. */
export function maskedError(text: string): string {
  const masked = maskText(text);
  return masked === text ? text : `${masked} ${MASKED}`;
}

function withoutManagedFields(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withoutManagedFields);
  if (!isRecord(value)) return value;
  return Object.fromEntries(
    Object.entries(value)
      .filter(([key]) => key !== 'managedFields')
      .map(([key, each]) => [key, withoutManagedFields(each)]),
  );
}

/** Shortens a value to about `room` characters, and says in `cuts` what is gone. */
function within(
  room: number,
  value: unknown,
  path: string,
  cuts: string[],
  total?: number,
): unknown {
  if (typeof value === 'string') {
    if (value.length <= room) return value;
    cuts.push(`${path} lacks its first ${value.length - room} characters.`);
    return value.slice(value.length - room);
  }
  if (Array.isArray(value)) {
    const fitting = countFitting(room, value);
    const length = total ?? value.length;
    if (fitting < length)
      cuts.push(`${path} has the first ${Math.max(fitting, 1)} of ${length} entries.`);
    if (fitting > 0 || value.length === 0) return value.slice(0, fitting);
    return [within(room, value[0], `${path}[0]`, cuts)];
  }
  if (!isRecord(value)) return value;
  const entries = Object.entries(value);
  // A map of very many keys is cut like a list. Fields are few, and all stay.
  const kept = entries.slice(0, Math.ceil(room / 20));
  if (kept.length < entries.length)
    cuts.push(`${path.slice(0, 200)} has ${kept.length} of ${entries.length} keys.`);
  return Object.fromEntries(
    kept.map(([key, each]) => [key, within(room, each, `${path}.${key}`.slice(0, 200), cuts)]),
  );
}

function countFitting(
  room: number,
  items: readonly unknown[],
  shown = (item: unknown) => item,
): number {
  let used = 0;
  const first = items.findIndex((item) => (used += stringifyJson(shown(item)).length + 1) > room);
  return first < 0 ? items.length : first;
}
