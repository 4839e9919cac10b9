// A manifest that has lost its `apiVersion`, `kind` and `metadata` looks like other data.
import { isRecord } from '../model';

/** Stands for a key that too many kinds have. */
export const ANY_KIND = '*';

const BINDINGS = ['RoleBinding', 'ClusterRoleBinding'];

/** Top-level keys that other data seldom has, with the kinds that do. */
const KINDS_BY_KEY = new Map([
  ['spec', [ANY_KIND]],
  ['data', ['ConfigMap', 'Secret']],
  ['binaryData', ['ConfigMap']],
  ['stringData', ['Secret']],
  ['aggregationRule', ['ClusterRole']],
  ['roleRef', BINDINGS],
  ['subjects', BINDINGS],
  ['webhooks', ['MutatingWebhookConfiguration', 'ValidatingWebhookConfiguration']],
  ['provisioner', ['StorageClass']],
  ['subsets', ['Endpoints']],
  ['addressType', ['EndpointSlice']],
  ['globalDefault', ['PriorityClass']],
  ['automountServiceAccountToken', ['ServiceAccount']],
]);

/** The kinds of which a document without a `kind` may be the rest. */
export function kindsOfHeadless(value: unknown): string[] {
  if (Array.isArray(value)) return value.flatMap(kindsOfHeadless);
  if (!isRecord(value) || value.kind !== undefined) return [];
  // Linters have `rules` too.
  const isRole = [value.rules].flat().some((rule) => isRecord(rule) && 'verbs' in rule);
  return [
    ...Object.keys(value).flatMap((key) => KINDS_BY_KEY.get(key) ?? []),
    ...(isRole ? ['Role', 'ClusterRole'] : []),
  ];
}
