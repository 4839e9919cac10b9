// The administrator's own line to the sandbox. Starting kubectl for each look would double the time.
import { readFileSync } from 'node:fs';
import { request } from 'node:https';
import { text } from 'node:stream/consumers';
import { sandbox } from '../cluster';

/** Gives the answer, or null for what is not there. A PATCH is a merge patch. */
export async function api(method: string, path: string, body?: object) {
  const { server, token, caCert } = sandbox();
  const headers = {
    authorization: `Bearer ${token}`,
    'user-agent': 'colleague',
    'content-type': method === 'PATCH' ? 'application/merge-patch+json' : 'application/json',
  };
  const response = await new Promise((resolve, reject) =>
    request(server + path, { method, headers, ca: readFileSync(caCert) }, resolve)
      .on('error', reject)
      .end(body && JSON.stringify(body)),
  );
  const answer = await text(response);
  if (response.statusCode === 404 && method !== 'POST') return null;
  if (response.statusCode >= 300) throw new Error(`${method} ${path}: ${answer}`);
  return JSON.parse(answer);
}

export const resourceOf = (kind: string) => `${kind.toLowerCase()}s`;

export function pathOf({ apiVersion, kind }, namespace?: string, name?: string): string {
  return [
    apiVersion === 'v1' ? '/api' : '/apis',
    apiVersion,
    ...(namespace ? ['namespaces', namespace] : []),
    resourceOf(kind),
    ...(name ? [name] : []),
  ].join('/');
}

export const create = (object, namespace?: string) =>
  api('POST', pathOf(object, namespace), object);
