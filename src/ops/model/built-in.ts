import { groupOf, type TypeRef } from './ref';

/** A custom group always has a dot, but may end in `k8s.io` too, as the Gateway API's does. */
const DOTTED_BUILT_IN_GROUPS = new Set(
  [
    'admissionregistration',
    'apiextensions',
    'apiregistration',
    'authentication',
    'authorization',
    'certificates',
    'coordination',
    'discovery',
    'events',
    'flowcontrol.apiserver',
    'metrics',
    'networking',
    'node',
    'rbac.authorization',
    'resource',
    'scheduling',
    'storage',
  ].map((name) => `${name}.k8s.io`),
);

/** Whether Kubernetes itself defines this kind. */
export function isBuiltIn(type: TypeRef): boolean {
  const group = groupOf(type);
  return !group.includes('.') || DOTTED_BUILT_IN_GROUPS.has(group);
}
