import { OpsError, type SourceLocation } from '../model';
import type { TemplatePlace } from './alignment';

export const MAX_SOURCE_BYTES = 64 * 1024 * 1024;
/** Ends the file name of a place in generated text. */
export const RENDERED = ' (rendered)';

/** A text, and the name that errors give it. */
export interface Source {
  readonly text: string;
  readonly file?: string;
  /** The text was rendered or built from `file`, so its lines are not that file's. */
  readonly generated?: boolean;
  /** The kustomization that it was built by, if `file` is a folder. */
  readonly builtBy?: string;
  readonly buildFlags?: readonly string[];
  /** The text that it was rendered from. */
  readonly template?: string;
  /** Where in `template` a part of the text comes from, if that was traced. */
  readonly placeOf?: (printed: Span) => TemplatePlace;
  /** Only the objects that this touches are read, each of them whole. */
  readonly selection?: Span;
}

/** Offsets into a source's text. */
export interface Span {
  readonly start: number;
  readonly end: number;
}

export interface SourceWarning {
  readonly message: string;
  readonly location: SourceLocation;
}

/** The file that a person edits in order to change a source. */
export function writtenFileOf({ builtBy, file }: Source): string | undefined {
  return builtBy ?? file;
}

const lineStarts = new WeakMap<Source, number[]>();

export function locationAt(source: Source, offset: number): SourceLocation {
  const starts = lineStartsOf(source);
  let [low, high] = [0, starts.length - 1];
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if ((starts[middle] ?? 0) <= offset) low = middle;
    else high = middle - 1;
  }
  const file = source.generated ? `${source.file ?? 'template'}${RENDERED}` : source.file;
  return { file, line: low + 1, column: offset - (starts[low] ?? 0) + 1 };
}

export function offsetAt(source: Source, { line, column }: SourceLocation): number {
  return (lineStartsOf(source)[line - 1] ?? source.text.length) + column - 1;
}

function lineStartsOf(source: Source): number[] {
  const starts = lineStarts.get(source) ?? findLineStarts(source.text);
  lineStarts.set(source, starts);
  return starts;
}

function findLineStarts(text: string): number[] {
  const starts = [0];
  for (const { index, 0: ending } of text.matchAll(/\r\n?|\n/g)) starts.push(index + ending.length);
  return starts;
}

/** `k8s/web.yaml:3:7`, or `line 3, column 7` in a text without a name. */
export function describeLocation({ file, line, column }: SourceLocation): string {
  return file ? `${file}:${line}:${column}` : `line ${line}, column ${column}`;
}

export function describeWarning({ location, message }: SourceWarning): string {
  return `${describeLocation(location)}: ${message}`;
}

export function errorAt(error: OpsError, location: SourceLocation): OpsError {
  const reason = reasonOf(error);
  return error.with({ location, reason }, `${describeLocation(location)}: ${reason}`);
}

export function invalidAt(location: SourceLocation, reason: string, hint?: string): OpsError {
  return errorAt(new OpsError('InvalidManifest', reason, { hint }), location);
}

export function reasonOf({ reason, message }: OpsError): string {
  return reason ?? message;
}

export function refuseIfTooLarge(size: number, file: string | undefined): void {
  if (size > MAX_SOURCE_BYTES) throw tooLarge(file);
}

export function tooLarge(file: string | undefined): OpsError {
  return new OpsError(
    'InvalidManifest',
    `${file ?? 'The manifest'} is larger than the limit of ${MAX_SOURCE_BYTES / 2 ** 20} MB.`,
    { hint: 'Split it into several files.' },
  );
}
