import type { Status } from './api-types';
import type { Outcome } from './outcome';
import type { Ref } from './ref';

export type ErrorCode =
  | 'InvalidArgument'
  | 'InvalidConfig'
  | 'InvalidManifest'
  | 'Unreachable'
  | 'Unauthorized'
  | 'Forbidden'
  | 'NotFound'
  | 'Conflict'
  /** The server understood the request and refused its content. */
  | 'Rejected'
  | 'Protected'
  | 'Blocked'
  | 'Failed'
  | 'Timeout'
  | 'Cancelled';

/** A place in a text. Lines and columns count from 1. */
export interface SourceLocation {
  readonly file?: string;
  readonly line: number;
  readonly column: number;
}

interface ErrorDetails {
  readonly cluster?: string;
  readonly ref?: Ref;
  /** The next step to take, as a sentence. */
  readonly hint?: string;
  /** The server's answer, when it gave one. `status.code` is the HTTP status. */
  readonly status?: Status;
  /** The request was sent and no answer came, so the server may have acted on it. */
  readonly answerLost?: boolean;
  /** The change takes several writes, and some of them were made. */
  readonly isHalfDone?: boolean;
  /** A login failed, so nothing was sent. Asking again costs nothing, and works once one succeeds. */
  readonly awaitsLogin?: boolean;
  readonly location?: SourceLocation;
  /** The message without the place that it starts with, for showing at that place. */
  readonly reason?: string;
  /** What happened to each object of a batch. */
  readonly outcomes?: readonly Outcome[];
  /** What the operation achieved before it failed. */
  readonly result?: unknown;
}

/** The one error type. Its message names the cause and never holds a credential or a Secret value. */
export class OpsError extends Error implements ErrorDetails {
  override readonly name = 'OpsError';
  declare readonly cluster?: string;
  declare readonly ref?: Ref;
  declare readonly hint?: string;
  declare readonly status?: Status;
  declare readonly answerLost?: boolean;
  declare readonly isHalfDone?: boolean;
  declare readonly awaitsLogin?: boolean;
  declare readonly location?: SourceLocation;
  declare readonly reason?: string;
  declare readonly outcomes?: readonly Outcome[];
  declare readonly result?: unknown;
  readonly #details: ErrorDetails;

  constructor(
    readonly code: ErrorCode,
    message: string,
    details: ErrorDetails = {},
  ) {
    super(message);
    this.#details = details;
    Object.assign(this, details);
  }

  /** A copy that knows more, such as the object concerned. */
  with(details: ErrorDetails, message = this.message): OpsError {
    return new OpsError(this.code, message, { ...this.#details, ...details });
  }
}

export function hasCode(error: unknown, ...codes: ErrorCode[]): error is OpsError {
  return error instanceof OpsError && codes.includes(error.code);
}

/** For `catch`: an error with one of these codes gives undefined, and any other is thrown on. */
export function tolerating(...codes: ErrorCode[]): (error: unknown) => undefined {
  return (error) => {
    if (!hasCode(error, ...codes)) throw error;
  };
}

export function hasHttpStatus(error: unknown, ...codes: number[]): error is OpsError {
  return error instanceof OpsError && codes.includes(error.status?.code ?? 0);
}

/** The fields that a server-side apply was refused for, as others own them. */
export function fieldConflictsIn(error: unknown) {
  const causes = (error instanceof OpsError && error.status?.details?.causes) || [];
  return causes.filter(({ reason }) => reason === 'FieldManagerConflict');
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The cause, then the next step. */
export function messageWithHint({ message, hint }: OpsError): string {
  if (!hint) return message;
  return `${message}${/[.!?]$/.test(message) ? '' : '.'} ${hint}`;
}

export function cancelled(): OpsError {
  return new OpsError('Cancelled', 'Cancelled.');
}

/** Gives any thrown value a code. Node's abort errors carry the signal's reason as their cause. */
export function toOpsError(error: unknown): OpsError {
  if (error instanceof OpsError) return error;
  if (error instanceof Error && error.name === 'AbortError') {
    return error.cause instanceof Error ? toOpsError(error.cause) : cancelled();
  }
  if (error instanceof Error && error.name === 'TimeoutError') {
    return new OpsError('Timeout', 'Timed out.');
  }
  return new OpsError('Failed', messageOf(error));
}
