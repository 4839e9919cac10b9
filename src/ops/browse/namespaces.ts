import { listAs, type Cluster, type Subscription } from '../cluster';
import { NAMESPACE, sameKind, tolerating, type Selectors, type TypeRef } from '../model';
import { rowView, type Row } from './rows';

/** OpenShift lets few list namespaces, and everyone list those that they may use as projects. */
const PROJECT = { apiVersion: 'project.openshift.io/v1', kind: 'Project' };

function hasProjects({ discovery }: Cluster): boolean {
  return discovery.known.some((resource) => sameKind(resource, PROJECT));
}

/** Undefined for a user who may not list them. */
export async function listNamespaces(
  cluster: Cluster,
  signal: AbortSignal,
): Promise<string[] | undefined> {
  const list = (type: TypeRef) =>
    listAs(rowView, cluster, { type }, signal).catch(tolerating('Forbidden'));
  const rows = (await list(NAMESPACE)) ?? (hasProjects(cluster) ? await list(PROJECT) : undefined);
  return rows?.map(({ metadata }) => metadata.name);
}

/** Its `feed` is replaced if projects have to stand in, so read it anew each time. */
export function followNamespaces(
  cluster: Cluster,
  selectors: Selectors,
  changed: () => void,
): Subscription<Row> {
  const { store } = cluster;
  let current = store.subscribeAs(
    rowView,
    { type: NAMESPACE, ...selectors },
    ({ state, error }) => {
      if (state === 'failed' && error?.code === 'Forbidden' && hasProjects(cluster)) {
        current.dispose();
        current = store.subscribeAs(rowView, { type: PROJECT, ...selectors }, changed);
      }
      changed();
    },
  );
  return {
    get feed() {
      return current.feed;
    },
    dispose: () => current.dispose(),
  };
}
