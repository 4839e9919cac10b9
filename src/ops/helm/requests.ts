// Tells helm's requests apart, and rewrites them.
import type { Request } from '../connection';
import {
  isBuiltIn,
  isRecord,
  parseJson,
  stringifyJson,
  valueAt,
  type KubeObject,
  type Ref,
} from '../model';
import { isAboutRecord } from './revisions';

const RECORDS_PATH = /^\/api\/v1\/namespaces\/[^/]+\/(secrets|configmaps)$/;

export function isReadOfRecords(read: Omit<Request, 'signal'>): boolean {
  const isList =
    RECORDS_PATH.test(read.path) && String(read.query?.labelSelector).includes('=helm');
  return isList || isAboutRecord(read);
}

export function isApply({ headers }: Request): boolean {
  return headers?.['content-type']?.includes('apply-patch') ?? false;
}

export function forcing(request: Request): Request {
  return { ...request, query: { ...request.query, force: true } };
}

/** Helm's deletion, of exactly this object. The server ignores the query's options when a DELETE has a body. */
export function deleting(request: Request, { metadata }: KubeObject, dryRun: boolean): Request {
  const options = {
    ...(parseJson(request.body?.toString() ?? '{}') as object),
    preconditions: { uid: metadata.uid },
    dryRun: dryRun ? ['All'] : undefined,
  };
  return { ...request, body: stringifyJson(options) };
}

export function withName(object: unknown): KubeObject {
  const metadata = valueAt(object, ['metadata']);
  return { ...(object as KubeObject), metadata: { name: '', ...(isRecord(metadata) && metadata) } };
}

/** Helm creates what it was told is absent. */
export function updating(request: Request, ref: Ref): Request {
  const type = isBuiltIn(ref) ? 'strategic-merge-patch' : 'merge-patch';
  return {
    ...request,
    method: 'PATCH',
    path: `${request.path}/${encodeURIComponent(ref.name)}`,
    headers: { 'content-type': `application/${type}+json` },
  };
}

/** The damaged contents stay as they are, in case someone can repair them. */
export function superseding(request: Request): Request {
  return {
    ...request,
    method: 'PATCH',
    headers: { ...request.headers, 'content-type': 'application/merge-patch+json' },
    body: stringifyJson({ metadata: { labels: { status: 'superseded' } } }),
  };
}
