// The ConfigMaps, Secrets, keys and PVCs without which a pod does not start.
import { namedKey, type Named, type LookupResult } from '../../../cluster';
import {
  CONFIG_MAP,
  describeRef,
  isAmong,
  isBuiltIn,
  isRecord,
  JOB,
  listSome,
  PVC,
  sameKind,
  SECRET,
  SERVICE_ACCOUNT,
  STATEFUL_SET,
  valueAt,
  type KubeObject,
  type Pod,
} from '../../../model';
import { referencesOf, type Reference } from '../../../relations';
import { cannotStart, unchecked, type Concern } from './concern';
import type { Planned } from './effects';
import { pvcTemplatesOf, podOf } from './pod-of';
import type { PodStart } from './pod-change';

// Kubernetes supplies these a moment after a namespace or a token's Secret is created.
const ROOT_CA = 'kube-root-ca.crt';
const TOKEN_KEYS = ['token', 'ca.crt', 'namespace'];

/** With one of these on an Ingress, cert-manager makes the Secrets that it names. */
const ISSUER_ANNOTATION = /^(cert-manager\.io\/(cluster-)?issuer|kubernetes\.io\/tls-acme)$/;
/** On a Service, its value names a Secret that OpenShift makes. */
const SERVING_CERT_ANNOTATION = /^service\.(alpha|beta)\.openshift\.io\/serving-cert-secret-name$/;

/** What is known of an object that pods name. Without `keys`, those were not read. */
export type Presence = { readonly keys?: readonly string[] } | null | undefined;

export function presenceOf(object: LookupResult, isWhole: boolean): Presence {
  if (!object) return object;
  return isWhole ? { keys: keysOf(object) } : {};
}

function keysOf({ type, data, binaryData, stringData }: KubeObject): string[] {
  const given = [data, binaryData, stringData].filter(isRecord).flatMap(Object.keys);
  return type === 'kubernetes.io/service-account-token' ? [...given, ...TOKEN_KEYS] : given;
}

/** A pod does start without a pull Secret, and without a ConfigMap or Secret that nothing mounts. */
export function neededBy({ after, namespace }: PodStart): Reference[] {
  const pod = podOf(after, namespace);
  const pvcs = pvcTemplatesOf(after);
  return referencesOf(pod).filter(({ to, via, optional, path }) => {
    if (optional || via === 'pullSecret' || to.name === ROOT_CA) return false;
    if (via !== 'volume') return isAmong(to, [CONFIG_MAP, SECRET]);
    const volume = String(valueAt(pod, [...path.slice(0, 3), 'name']));
    return sameKind(to, PVC) ? !pvcs.includes(volume) : isMounted(volume, pod);
  });
}

function isMounted(volume: string, { spec }: Pod): boolean {
  return [...(spec?.containers ?? []), ...(spec?.initContainers ?? [])].some(({ volumeMounts }) =>
    volumeMounts?.some(({ name }) => name === volume),
  );
}

/** `live` is by `namedKey`. */
export function referenceConcerns(
  podStart: PodStart,
  live: ReadonlyMap<string, Presence>,
  planned: Planned,
): Concern[] {
  const concerns = neededBy(podStart).flatMap(({ to, keys }) => {
    const written = planned.after(to);
    const presence = written === undefined ? live.get(namedKey(to)) : presenceOf(written, true);
    const named = `${to.kind} ${to.name}`;
    if (written === null) return cannotStart(`this change deletes ${named}`);
    if (presence === undefined) return unchecked(`${named}, because it could not be read`);
    if (presence && keys.length === 0) return [];
    if (presence && !presence.keys)
      return unchecked('some keys, because the pods refer to too many objects');
    const absent = keys.map(({ value }) => value).filter((key) => !presence?.keys?.includes(key));
    if (presence && absent.length === 0) return [];
    const lack = presence ? `${named} has no key ${listSome(absent)}` : `${named} does not exist`;
    const maker = makerOf(to, podStart, planned);
    return maker ? unchecked(`${lack} yet, but ${maker} may provide it`) : cannotStart(lack);
  });
  return [...concerns, ...accountConcerns(podStart, planned)];
}

/** The dry run of a pod finds a ServiceAccount that is missing already. */
function accountConcerns({ after, namespace }: PodStart, planned: Planned): Concern[] {
  const name = podOf(after, namespace).spec.serviceAccountName ?? 'default';
  const isDeleted =
    name !== 'default' && planned.after({ ...SERVICE_ACCOUNT, namespace, name }) === null;
  return isDeleted ? [cannotStart(`this change deletes ServiceAccount ${name}`)] : [];
}

/** A Certificate or an ExternalSecret makes a Secret, as may a chart's Job, and a StatefulSet makes PVCs. */
function makerOf(wanted: Named, podStart: PodStart, planned: Planned): string | undefined {
  const maker = planned.effects.find(({ ref, after }) => {
    if (
      !after ||
      ref === podStart.ref ||
      (ref.namespace ?? podStart.namespace) !== podStart.namespace
    )
      return false;
    if (!sameKind(ref, STATEFUL_SET))
      return !isBuiltIn(ref) || sameKind(ref, JOB) || asksForSecret(after, wanted);
    return pvcTemplatesOf(after).some((pvc) => wanted.name.startsWith(`${pvc}-${ref.name}-`));
  });
  return maker && describeRef(maker.ref);
}

function asksForSecret(object: KubeObject, wanted: Named): boolean {
  if (!sameKind(wanted, SECRET)) return false;
  return Object.entries(object.metadata.annotations ?? {}).some(([key, value]) =>
    ISSUER_ANNOTATION.test(key)
      ? referencesOf(object).some(({ via, to }) => via === 'certificate' && to.name === wanted.name)
      : SERVING_CERT_ANNOTATION.test(key) && value === wanted.name,
  );
}
