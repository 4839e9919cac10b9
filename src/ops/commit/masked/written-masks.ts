import { isUtf8 } from 'node:buffer';
import { parsePointer } from '../../fields';
import {
  describeRef,
  groupBy,
  isRecord,
  isSecret,
  listSome,
  OpsError,
  SECRET_MASK,
  valueAt,
  withValueAt,
} from '../../model';
import { hasMask } from './decorations';
import { bodyOf, fieldAt, leavesAt, seenOf, type Authored } from './fields';

interface Line {
  readonly field: string;
  readonly text: string;
}

/** Refuses a change that would store a mask. A line that is stored with its asterisks may stay. */
export function refuseWrittenMasks(change: Authored): void {
  const sent = sentLines(change);
  if (sent.length === 0) return;
  const [stored, seen] = [change.before, seenOf(change.before)].map((each) => tally(linesIn(each)));
  const fields = [...tally(sent)].flatMap(([key, lines]) => {
    const [inStored = 0, inSeen = 0] = [stored, seen].map((each) => each?.get(key)?.length);
    // Were a line that is not seen to pass, that would confirm a guess at it.
    if (lines.length <= Math.min(inStored, inSeen)) return [];
    return lines.filter(({ text }) => inSeen > inStored || hasMask(text)).map(({ field }) => field);
  });
  if (fields.length === 0) return;
  const named = listSome([...new Set(fields)].map((field) => field.slice(1)));
  throw new OpsError(
    'InvalidArgument',
    `${describeRef(change.ref)} would get the mask ${SECRET_MASK} as a value, in ${named}.`,
    {
      ref: change.ref,
      hint: 'To keep the stored value, patch only the other fields, or name this one in "ignoreFields". If a text with a mask in it must change, ask the user to edit it.',
    },
  );
}

function tally(lines: readonly Line[]) {
  return groupBy(lines, ({ field, text }) => `${field}\n${text}`);
}

function sentLines(change: Authored): Line[] {
  const body = bodyOf(change);
  if (Array.isArray(body)) {
    return body
      .filter(isRecord)
      .filter(({ op }) => op !== 'test')
      .flatMap(({ path, value }) =>
        linesIn(value, fieldAt(change.before, path ? parsePointer(path as string) : [])),
      );
  }
  const ignored = change.type === 'apply' && change.before ? (change.ignored ?? []) : [];
  const sent = ignored.reduce(
    (rest, path) => (valueAt(rest, path) === undefined ? rest : withValueAt(rest, path, null)),
    body,
  );
  const encoded = isSecret(change.ref) ? 'data' : 'binaryData';
  return [...linesIn(sent), ...linesIn(decoded(valueAt(sent, [encoded])), `.${encoded}`)];
}

function decoded(data: unknown): Record<string, string> {
  const entries = Object.entries(isRecord(data) ? data : {}).map(([key, text]) => {
    const bytes = Buffer.from(typeof text === 'string' ? text : '', 'base64');
    return [key, isUtf8(bytes) ? bytes.toString() : ''] as const;
  });
  return Object.fromEntries(entries);
}

/** The lines that have three asterisks in a row. */
function linesIn(root: unknown, within = ''): Line[] {
  return leavesAt(root).flatMap(({ value, path }) => {
    if (typeof value !== 'string' || !value.includes(SECRET_MASK)) return [];
    const field = within + fieldAt(root, path);
    const lines = value.split('\n').filter((text) => text.includes(SECRET_MASK));
    return lines.map((text) => ({ field, text }));
  });
}
