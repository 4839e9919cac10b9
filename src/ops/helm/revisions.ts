import { listAs, tableReader, type Cluster, type Selection, type View } from '../cluster';
import type { Request } from '../connection';
import { ownersOf } from '../fields';
import type { Health } from '../health';
import {
  CONFIG_MAP,
  groupBy,
  hasCode,
  OpsError,
  qualifiedName,
  SECRET,
  recordSelector,
  type KubeObject,
  type ReleaseName,
  type TypeRef,
} from '../model';

/** What helm keeps a revision in: a Secret, or with `HELM_DRIVER=configmap`, a ConfigMap. */
export const RECORD_TYPES: readonly TypeRef[] = [SECRET, CONFIG_MAP];

export const APPLICATION_LABEL = 'kubeops/application';
export const POSTPONED_ANNOTATION = 'kubeops/postponed-deletions';

/** Only the records' metadata is listed, so a page can be long. */
const PAGE_SIZE = 2500;
const RECORD_PREFIX = 'sh.helm.release.v1.';
const RECORD_PATH = /^\/api\/v1\/namespaces\/[^/]+\/(secrets|configmaps)(\/|$)/;

/** What the labels of a revision's record say. It is known without fetching the contents. */
export interface ReleaseRevision extends ReleaseName {
  /** Those of the record. */
  readonly metadata: { readonly name: string; readonly namespace: string };
  readonly type: TypeRef;
  /** The record's. A release that is installed anew has the same numbers, and other uids. */
  readonly uid?: string;
  readonly revision: number;
  readonly status: string;
  /** When it was begun. */
  readonly created: string;
  /** The record's resource version. */
  readonly stamp: string;
  /** The field manager that created the record. Each of our runs has one of its own. */
  readonly creator?: string;
  /** The application and environment that it was made for, if it says so. */
  readonly application?: string;
  /** What it would have deleted, had no pod still used that. */
  readonly postponed?: string;
}

/** Where the user's helm puts the records of a new release. */
export function usersRecordType(): TypeRef {
  return /^configmaps?$/.test(process.env.HELM_DRIVER ?? '') ? CONFIG_MAP : SECRET;
}

/** A dry run could not keep helm from writing to a database, nor could we read the result. */
export function refuseOtherDrivers(): void {
  const driver = process.env.HELM_DRIVER ?? '';
  if (/^((secret|configmap)s?)?$/.test(driver)) return;
  throw new OpsError(
    'InvalidConfig',
    `HELM_DRIVER is "${driver}", and Kube Ops can change only releases that are kept in Secrets or ConfigMaps.`,
  );
}

export function recordName({ name }: ReleaseName, revision: number): string {
  return `${RECORD_PREFIX}${name}.v${revision}`;
}

function isRecordName(name: string): boolean {
  return /^sh\.helm\.release\.v1\..+\.v\d+$/.test(name);
}

export function isAboutRecord({ method, path, body = '' }: Omit<Request, 'signal'>): boolean {
  return RECORD_PATH.test(path) && (method === 'POST' ? body : path).includes(RECORD_PREFIX);
}

function revisionOf({ apiVersion, kind }: TypeRef, holder: KubeObject): ReleaseRevision {
  const { metadata } = holder;
  const { namespace = '', labels = {}, creationTimestamp = '', resourceVersion = '' } = metadata;
  return {
    metadata: { name: metadata.name, namespace },
    type: { apiVersion, kind },
    uid: metadata.uid,
    name: labels.name ?? '',
    namespace,
    revision: Number(labels.version),
    status: labels.status ?? 'unknown',
    created: creationTimestamp,
    stamp: resourceVersion,
    creator: ownersOf(holder, ['f:metadata', 'f:labels', 'f:name'])[0],
    application: labels[APPLICATION_LABEL],
    postponed: metadata.annotations?.[POSTPONED_ANNOTATION],
  };
}

export const revisionView: View<ReleaseRevision> = {
  id: 'revisions',
  reader(resource) {
    const reader = tableReader(resource, 'Metadata', ({ object }) => revisionOf(resource, object));
    // Anyone may put helm's labels on something else.
    const real = (all: ReleaseRevision[]) =>
      all.filter(({ metadata, revision }) => isRecordName(metadata.name) && revision > 0);
    return {
      ...reader,
      page: (list) => real(reader.page(list)),
      event: (object) => real(reader.event(object)),
    };
  },
};

/** Without a namespace, those of all namespaces. */
export function recordSelection(
  type: TypeRef,
  { namespace, name }: Partial<ReleaseName>,
): Selection {
  return { type, namespace, labelSelector: recordSelector(name) };
}

/** Oldest first. */
export async function listRevisions(
  cluster: Cluster,
  scope: Partial<ReleaseName>,
  signal: AbortSignal,
): Promise<ReleaseRevision[]> {
  const listOf = (type: TypeRef) =>
    listAs(revisionView, cluster, { ...recordSelection(type, scope), pageSize: PAGE_SIZE }, signal);
  const usual = usersRecordType();
  const elsewhere = listOf(usual === SECRET ? CONFIG_MAP : SECRET).catch((error: unknown) => {
    if (hasCode(error, 'Forbidden')) return [];
    throw error;
  });
  // Without those of the user's own driver, "none" would be a guess.
  const listed = listOf(usual).catch(async (error: unknown) => {
    if (hasCode(error, 'Forbidden') && (await elsewhere).length > 0) return [];
    throw error;
  });
  const [own, others] = await Promise.all([listed, elsewhere]);
  // Each driver may have a release of one name, and helm sees only that of its own.
  const names = new Set(own.map(qualifiedName));
  return [...own, ...others.filter((each) => !names.has(qualifiedName(each)))].sort(
    (a, b) => a.revision - b.revision,
  );
}

/** The newest revision of each release, by namespace and name. */
export function latestRevisions(revisions: Iterable<ReleaseRevision>): ReleaseRevision[] {
  return [...groupBy(revisions, qualifiedName)]
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([, all]) => all.reduce((a, b) => (b.revision > a.revision ? b : a)));
}

export function isPending({ status }: Pick<ReleaseRevision, 'status'>): boolean {
  return status.startsWith('pending-') || status === 'uninstalling';
}

/** What helm says of it. How its objects are is their own business. */
export function healthOfRelease(latest: ReleaseRevision): Health {
  const reason = `Revision ${latest.revision} is ${latest.status}`;
  if (latest.status === 'deployed') return { state: 'ready', reason };
  return {
    state: latest.status === 'failed' ? 'failed' : isPending(latest) ? 'progressing' : 'unknown',
    reason,
  };
}
