import { hideValues, SECRET_MASK } from '../../model';
import type { Request } from '../connection';

export type Redact = (text: string) => string;

const SECRETS_PATH = /^\/api\/v1\/(namespaces\/[^/]+\/)?secrets(\/|$)/;

/** Cleans what a server says about a request of the credentials, and of any Secret that it echoes whole. */
export function redactorFor(request: Request, credentials: readonly string[]): Redact {
  const writesSecret = SECRETS_PATH.test(request.path) && request.body !== undefined;
  return (text) => hideValues(writesSecret ? hideDumps(text) : text, credentials);
}

/** A refused patch is answered with the whole patched Secret, including values that were not sent. */
function hideDumps(text: string): string {
  return text
    .replace(/(Invalid value: )"(?:\{|map\[|\[).*"(?=: )/s, `$1"${SECRET_MASK}"`)
    .replace(/(&(?:value\.\w+)?\{|\bmap\[|\{\\*").*/g, SECRET_MASK);
}
