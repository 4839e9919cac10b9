import {
  decodeText,
  messageOf,
  OpsError,
  readBounded,
  throwIfAborted,
  withDeadline,
  type ErrorCode,
} from '../model';
import { MAX_SOURCE_BYTES, tooLarge, type Source } from './source';

const LONGEST_SECONDS = 60;
const MOST_REDIRECTS = 10;
const CODES: Partial<Record<number, ErrorCode>> = {
  401: 'Forbidden',
  403: 'Forbidden',
  404: 'NotFound',
  410: 'NotFound',
};

export function isUrl(source: string): boolean {
  return /^https?:\/\//i.test(source);
}

/** The text at a URL. It shares nothing with a cluster's connection, so no credential of one goes with it. */
export async function download(source: string, signal: AbortSignal): Promise<Source> {
  if (!URL.canParse(source))
    throw new OpsError('InvalidArgument', 'The source is not a valid URL.');
  const url = new URL(source);
  const file = nameOf(url);
  if (url.protocol !== 'https:' && !isLoopback(url)) {
    const hint =
      'Use https://, because anyone who intercepts the traffic could change what is applied.';
    throw new OpsError('InvalidArgument', `${file} is not encrypted.`, { hint });
  }
  const late = () => new OpsError('Timeout', `${file} did not arrive in ${LONGEST_SECONDS} s.`);
  return withDeadline(LONGEST_SECONDS, late, signal, async (limited) => {
    try {
      return { file, text: await textOf(await follow(url, limited), file) };
    } catch (error) {
      throwIfAborted(limited);
      if (error instanceof OpsError) throw error;
      const cause = messageOf((error as Error).cause ?? error);
      throw new OpsError('Unreachable', `Cannot download ${file}: ${cause}`);
    }
  });
}

/** A login and a query can hold a token, so messages leave them out. */
function nameOf({ origin, pathname }: URL): string {
  return origin + pathname;
}

function isLoopback({ protocol, hostname }: URL): boolean {
  return protocol === 'http:' && /^(?:localhost|127(?:\.\d+){3}|\[::1\])$/.test(hostname);
}

/** `fetch` would also follow a redirect from https to http. */
async function follow(first: URL, signal: AbortSignal): Promise<Response> {
  const login = decodeURIComponent(`${first.username}:${first.password}`);
  const authorization = `Basic ${Buffer.from(login).toString('base64')}`;
  for (let url = first, redirects = 0; redirects <= MOST_REDIRECTS; redirects++) {
    const headers = login !== ':' && url.origin === first.origin ? { authorization } : undefined;
    const response = await fetch(nameOf(url) + url.search, { headers, redirect: 'manual', signal });
    const location = response.headers.get('location');
    if (!location || response.status < 300 || response.status >= 400) return response;
    await response.body?.cancel();
    const next = new URL(location, url);
    if (next.protocol !== 'https:' && !(isLoopback(url) && isLoopback(next))) {
      const message = `${nameOf(first)} leads to ${nameOf(next)}, which is not encrypted.`;
      throw new OpsError('InvalidArgument', message);
    }
    url = next;
  }
  throw new OpsError('Failed', `${nameOf(first)} redirects more than ${MOST_REDIRECTS} times.`);
}

async function textOf({ ok, status, headers, body }: Response, file: string): Promise<string> {
  if (!ok) {
    await body?.cancel();
    throw new OpsError(CODES[status] ?? 'Failed', `${file} answered with HTTP status ${status}.`);
  }
  if (!body) return '';
  const text = decodeText(await readBounded(body, MAX_SOURCE_BYTES, () => tooLarge(file)));
  if (headers.get('content-type')?.startsWith('text/html') && /^\s*</.test(text)) {
    const hint = 'Use the address of the raw file.';
    throw new OpsError('InvalidManifest', `${file} is a web page.`, { hint });
  }
  return text;
}
