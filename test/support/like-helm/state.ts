// What a twin has in the cluster at one moment, read without the product.
import { gunzipSync } from 'node:zlib';
import { parseAllDocuments } from 'yaml';
import type { Names } from '../charts';
import { eventually } from '../eventually';
import { api, pathOf, resourceOf } from './api';

export const NAMESPACE = { apiVersion: 'v1', kind: 'Namespace' };
export const CRD = { apiVersion: 'apiextensions.k8s.io/v1', kind: 'CustomResourceDefinition' };
export const RECORD_PREFIX = 'sh.helm.release.v1.';
/** The RoleBinding of a namespace's admin. */
export const USERS_BINDING = 'admin';

const TYPES = Object.entries({
  v1: ['ConfigMap', 'Secret', 'PersistentVolumeClaim'],
  'apps/v1': ['Deployment'],
  'batch/v1': ['Job'],
  'rbac.authorization.k8s.io/v1': ['Role', 'RoleBinding'],
}).flatMap(([apiVersion, kinds]) => kinds.map((kind) => ({ apiVersion, kind })));

export interface Place extends Names {
  namespace: string;
}

export interface Revision {
  number: number;
  status: string;
  values: object;
  /** The keys of the objects in its manifest. */
  members: string[];
}

export interface State {
  /** By key. Helm's records are not among them. */
  objects: Map<string, object>;
  latest?: Revision;
  deployed?: Revision;
}

/** Names an object in the same way for the audit log, an outcome and a manifest. */
export function keyOf({ kind = '', resource = resourceOf(kind), namespace, name }): string {
  const isClusterScoped = [NAMESPACE, CRD].some((type) => resourceOf(type.kind) === resource);
  return `${resource} ${isClusterScoped ? '' : `${namespace}/`}${name}`;
}

export const keyOfObject = ({ kind, metadata }, namespace?: string) =>
  keyOf({ kind, namespace, ...metadata });

/** The Namespaces and CRDs that may come to be. */
export function clusterScopedPaths({ namespace, workers, group }: Place): string[] {
  return [
    ...[namespace, workers].map((name) => pathOf(NAMESPACE, undefined, name)),
    ...['gears', 'dials'].map((plural) => pathOf(CRD, undefined, `${plural}.${group}`)),
  ];
}

async function list(type, namespace: string) {
  const { items = [] } = (await api('GET', pathOf(type, namespace))) ?? {};
  return items.map((item) => ({ ...type, ...item }));
}

async function objectsIn(place: Place) {
  const wide = await Promise.all(clusterScopedPaths(place).map((path) => api('GET', path)));
  const customTypes = wide
    .filter((object) => object?.kind === CRD.kind)
    .map(({ spec }) => ({ apiVersion: `${spec.group}/v1`, kind: spec.names.kind }));
  const lists = await Promise.all([
    ...[...TYPES, ...customTypes].map((type) => list(type, place.namespace)),
    list({ apiVersion: 'v1', kind: 'ConfigMap' }, place.workers),
  ]);
  const isScenery = ({ metadata }) => ['kube-root-ca.crt', USERS_BINDING].includes(metadata.name);
  return [...wide, ...lists.flat()].filter((object) => object && !isScenery(object));
}

function revisionIn({ data }): Revision {
  const record = JSON.parse(gunzipSync(Buffer.from(atob(atob(data.release)), 'latin1')).toString());
  return {
    number: record.version,
    status: record.info.status,
    values: record.config ?? {},
    members: parseAllDocuments(record.manifest)
      .map((document) => document.toJS())
      .filter(Boolean)
      .map((object) => keyOfObject(object, record.namespace)),
  };
}

/** Waits until what is being deleted is gone, and with it all that it held. */
export async function stateOf(place: Place): Promise<State> {
  const all = await eventually(async () => {
    const objects = await objectsIn(place);
    const going = objects.find(({ metadata }) => metadata.deletionTimestamp);
    if (!going) return objects;
    const path = pathOf(going, going.metadata.namespace, going.metadata.name);
    await eventually(async () => (await api('GET', path)) === null);
    return false;
  });
  const isRecord = ({ metadata }) => metadata.name.startsWith(RECORD_PREFIX);
  const revisions = all
    .filter(isRecord)
    .map(revisionIn)
    .sort((a, b) => a.number - b.number);
  const latest = revisions.at(-1);
  return {
    objects: new Map(
      all.filter((each) => !isRecord(each)).map((each) => [keyOfObject(each), each]),
    ),
    latest,
    deployed: revisions.findLast(({ status }) => status === 'deployed'),
  };
}

/** An object without what the server and its controllers put there. */
export function contentOf({ metadata, status, ...rest }) {
  const { 'deployment.kubernetes.io/revision': revision, ...annotations } =
    metadata.annotations ?? {};
  // A Job's uid is all over its labels and its spec.
  const content = JSON.stringify({ ...rest, labels: metadata.labels ?? {}, annotations });
  return JSON.parse(content.replaceAll(metadata.uid, 'UID'));
}
