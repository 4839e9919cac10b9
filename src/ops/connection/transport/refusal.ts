import { STATUS_CODES } from 'node:http';
import { OpsError, shorten, type ErrorCode, type Status } from '../../model';
import { jsonObject } from '../content';
import type { HttpResponse } from './message';
import type { Redact } from './redact';

const CODES: Record<number, ErrorCode> = {
  400: 'Rejected',
  401: 'Unauthorized',
  403: 'Forbidden',
  404: 'NotFound',
  405: 'Rejected',
  409: 'Conflict',
  413: 'Rejected',
  415: 'Rejected',
  422: 'Rejected',
  502: 'Unreachable',
  503: 'Unreachable',
  504: 'Timeout',
};

/** Server-side apply reports a manifest that does not fit the schema as its own internal error. */
const SCHEMA_FAULT =
  /failed to create typed patch object|field not declared in schema|failed to convert new object/;
const LONGEST_SUMMARY = 200;

/** The error for an answer that is not a success. */
export function refusal(code: number, text: string, redact: Redact): OpsError {
  const body = jsonObject(text);
  const fromKubernetes = body?.kind === 'Status';
  const status: Status = fromKubernetes ? redactStatus(body, redact) : {};
  const heading = `HTTP ${code} ${STATUS_CODES[code] ?? ''}`.trim();
  const summary = fromKubernetes ? '' : summarise(redact(text));
  const message =
    status.message ?? (summary && !heading.endsWith(summary) ? `${heading}: ${summary}` : heading);
  const isSchemaFault = code === 500 && SCHEMA_FAULT.test(message);
  return new OpsError(isSchemaFault ? 'Rejected' : (CODES[code] ?? 'Failed'), message, {
    status: { ...status, message, code },
    hint: hintFor(code, message, fromKubernetes),
  });
}

function redactStatus(status: Status, redact: Redact): Status {
  const clean = (message: unknown) => (typeof message === 'string' ? redact(message) : undefined);
  const { details } = status;
  const causes = details?.causes?.map((cause) => ({ ...cause, message: clean(cause.message) }));
  return {
    ...status,
    message: clean(status.message),
    ...(causes && { details: { ...details, causes } }),
  };
}

/** A gateway's error page says what matters in its title. */
function summarise(text: string): string {
  const start = text.slice(0, 8192);
  const title = /<title[^>]*>([^<]+)/i.exec(start)?.[1];
  const words = (title ?? start.replace(/<[^<>]*>/g, ' ')).replace(/\s+/g, ' ').trim();
  return shorten(words, LONGEST_SUMMARY);
}

function hintFor(code: number, message: string, fromKubernetes: boolean): string | undefined {
  if (code === 429) return 'The server is busy. Try again shortly.';
  if (code < 400)
    return 'A redirect is followed only within the server. Check the server URL: it may lead to a login page.';
  if (code === 403 && message.includes('"system:anonymous"'))
    return 'The server received no credential of a type that it accepts. Give it a token or a client certificate.';
  if (code === 403 && message.includes(' cannot '))
    return "Ask the cluster's administrator for this permission.";
  if (code > 500 && !fromKubernetes)
    return 'A gateway answered in place of the API server. Try again shortly.';
  return undefined;
}

export function warningHeadersOf({ headers }: HttpResponse, redact: Redact): string[] {
  const header = Buffer.from(headers.warning ?? '', 'latin1').toString();
  return [...header.matchAll(/299 \S+ "((?:[^"\\]|\\.)*)"/g)].map(([, quoted = '']) =>
    redact(quoted.replace(/\\(.)/g, '$1')),
  );
}
