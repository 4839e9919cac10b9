import { ARGO_APPLICATION } from './kinds';
import { applicationOf } from './membership';
import { controllerOf, type KubeObject } from './object';
import { groupOf, qualifiedName, type TypeRef } from './ref';
import { RELEASE } from './releases';

/** Whatever else than a person decides what an object should be. */
export interface Manager {
  readonly tool: 'helm' | 'flux' | 'argocd' | 'application' | 'controller';
  readonly name: string;
  readonly namespace?: string;
  /** The kind of the object that has that name. An application is none. */
  readonly type?: TypeRef;
  readonly environment?: string;
}

export const INSTANCE_LABEL = 'app.kubernetes.io/instance';
export const ARGO_TRACKING = 'argocd.argoproj.io/tracking-id';

/** A HelmRelease comes first, as it may itself be applied by a Kustomization that labels all below it. */
const FLUX_MARKS = [
  ['helm.toolkit.fluxcd.io', 'HelmRelease'],
  ['kustomize.toolkit.fluxcd.io', 'Kustomization'],
] as const;

function fluxOf({ metadata: { labels = {} } }: KubeObject): Manager | undefined {
  const [group, kind] = FLUX_MARKS.find(([group]) => labels[`${group}/name`]) ?? [];
  if (!group) return undefined;
  const [name = '', namespace] = [labels[`${group}/name`], labels[`${group}/namespace`]];
  return { tool: 'flux', name, namespace, type: { apiVersion: `${group}/v1`, kind } };
}

/** The annotation gets copied to other objects, so it counts only on the one that it names. */
function argoOf(object: KubeObject): Manager | undefined {
  const { name: own, namespace: home, annotations = {} } = object.metadata;
  const [, application = '', kind, place, named] =
    /^([^:]+):([^:]*):([^/]*)\/(.+)$/.exec(annotations[ARGO_TRACKING] ?? '') ?? [];
  if (kind !== `${groupOf(object)}/${object.kind}` || named !== own || (home && place !== home))
    return undefined;
  return argoApplication(application);
}

/** Before 3.0 it tracks by a label that many charts set too, so that counts only if Argo CD has written the object. */
export function argoByLabelOf({ metadata }: KubeObject): Manager | undefined {
  const { labels = {}, annotations = {}, managedFields = [] } = metadata;
  const application = labels['argocd.argoproj.io/instance'] ?? labels[INSTANCE_LABEL];
  const hasWritten = managedFields.some(({ manager }) => manager?.startsWith('argocd-'));
  if (!application || !hasWritten || annotations[ARGO_TRACKING]) return undefined;
  return argoApplication(application);
}

function argoApplication(written: string): Manager {
  const [name = '', namespace] = written.split('_').reverse();
  return { tool: 'argocd', name, namespace, type: ARGO_APPLICATION };
}

export function helmOf({
  metadata: { labels = {}, annotations = {} },
}: KubeObject): Manager | undefined {
  const name = annotations['meta.helm.sh/release-name'];
  if (!name || labels['app.kubernetes.io/managed-by'] !== 'Helm') return undefined;
  return {
    tool: 'helm',
    name,
    namespace: annotations['meta.helm.sh/release-namespace'],
    type: RELEASE,
  };
}

/** By the object's own marks. A controller outranks them, as it copies its own to what it makes. */
export function directManagerOf(object: KubeObject): Manager | undefined {
  const owner = controllerOf(object.metadata);
  if (owner) {
    const { apiVersion, kind, name } = owner;
    return {
      tool: 'controller',
      name,
      namespace: object.metadata.namespace,
      type: { apiVersion, kind },
    };
  }
  const set = applicationOf(object);
  const own: Manager | undefined = set && {
    tool: 'application',
    name: set.application,
    namespace: set.namespace,
    environment: set.environment,
  };
  return fluxOf(object) ?? argoOf(object) ?? argoByLabelOf(object) ?? helmOf(object) ?? own;
}

/** `Helm release shop/web` */
export function describeManager(manager: Manager): string {
  const { tool, name, type, environment } = manager;
  const named = qualifiedName(manager);
  return {
    helm: `Helm release ${named}`,
    flux: `Flux ${type?.kind ?? ''} ${named}`,
    argocd: `Argo CD Application ${named}`,
    application: `application ${name}/${environment ?? ''}`,
    controller: `${type?.kind ?? ''} ${name}`,
  }[tool];
}
