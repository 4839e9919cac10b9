import type { KubeObject } from './object';
import type { Ref, TypeRef } from './ref';

/** No server has this kind. It lets a Helm release stand wherever an object is named. */
export const RELEASE: TypeRef = { apiVersion: 'helm.sh/v3', kind: 'Release' };

export interface ReleaseName {
  readonly namespace: string;
  readonly name: string;
}

export function releaseRef(cluster: string, { namespace, name }: ReleaseName): Ref & ReleaseName {
  return { cluster, ...RELEASE, namespace, name };
}

export function isRelease({ apiVersion, kind }: TypeRef): boolean {
  return apiVersion === RELEASE.apiVersion && kind === RELEASE.kind;
}

/** Selects the Secrets or ConfigMaps in which helm records one release, or all. */
export function recordSelector(name?: string): string {
  return `owner=helm${name ? `,name=${name}` : ''}`;
}

export const HOOK_ANNOTATION = 'helm.sh/hook';
export const KEEP_ANNOTATION = 'helm.sh/resource-policy';

export function isHook(object: KubeObject | null): boolean {
  return object?.metadata.annotations?.[HOOK_ANNOTATION] !== undefined;
}
