// An object's own metadata.
import { CRD, groupKind, sameKind, SERVICE, typeKey, type TypeRef } from '../../model';
import type { Schema } from '../../schema';
import type { LanguageContext } from '../context';
import type { Fault } from './fault';
import {
  ANNOTATION_KEY,
  DNS_LABEL,
  NAMESPACE_NAME,
  PATH_SEGMENT,
  qualifiedNameFormat,
  SUBDOMAIN,
  subdomain,
  type Format,
} from './formats';
import { serviceName } from './rules/network';
import { Part } from './rules/part';

const FINALIZER = qualifiedNameFormat('finalizer');
const OWN_FINALIZERS = ['kubernetes', 'orphan', 'foregroundDeletion'];
const AS_NAME = { code: 'bad-name' } as const;

const kinds = (names: string, format: Format) =>
  names.split(/\s+/).map((kind) => [kind, format] as const);

/** Other built-in kinds have rules of their own, and some take any name or none. */
const NAME_OF_KIND = new Map([
  ...kinds('Namespace Service', DNS_LABEL),
  ...kinds(
    `ConfigMap Secret ServiceAccount Pod PersistentVolumeClaim PersistentVolume ReplicationController
    ResourceQuota LimitRange Deployment.apps StatefulSet.apps DaemonSet.apps ReplicaSet.apps Job.batch
    HorizontalPodAutoscaler.autoscaling Ingress.networking.k8s.io NetworkPolicy.networking.k8s.io
    StorageClass.storage.k8s.io PriorityClass.scheduling.k8s.io CustomResourceDefinition.apiextensions.k8s.io`,
    SUBDOMAIN,
  ),
  // Its Jobs get 11 more characters, and a Job's name is a label on its pods.
  ...kinds('CronJob.batch', subdomain('name for a CronJob', 52)),
  ...kinds('PodDisruptionBudget.policy', PATH_SEGMENT),
  ...['Role', 'ClusterRole', 'RoleBinding', 'ClusterRoleBinding'].flatMap((kind) =>
    kinds(`${kind}.rbac.authorization.k8s.io`, PATH_SEGMENT),
  ),
]);
const JOB_NAME = subdomain('name for a Job', 63);

export function nameFaults(object: TypeRef, schema: Schema, around: LanguageContext): Fault[] {
  const faults: Fault[] = [];
  const [root, metadata] = [new Part(object, [], faults), new Part(object, ['metadata'], faults)];
  const kind = groupKind(object);
  const format = schema.definition === undefined ? SUBDOMAIN : NAME_OF_KIND.get(kind);
  if (format) {
    // The server makes up a name for a LimitRange.
    if (!metadata.has('generateName') && kind !== 'LimitRange') metadata.needs('name');
    const isLabel = kind === 'Job.batch' && !root.get('spec.manualSelector');
    for (const name of metadata.texts('name'))
      metadata.fits(name, isLabel ? JOB_NAME : format, AS_NAME);
    for (const { value, path } of metadata.texts('generateName'))
      metadata.fits({ value: value.slice(0, 40).replace(/[-.]+$/, 'a'), path }, format, {
        ...AS_NAME,
        meant: undefined,
      });
  }
  if (kind === 'StatefulSet.apps') metadata.doubtful.matches('name', DNS_LABEL);
  if (sameKind(object, SERVICE)) serviceName(metadata, 'name');
  // The server drops the namespace of a kind that has none.
  const isNamespaced = () =>
    around.kinds().some((each) => each.namespaced && typeKey(each) === typeKey(object));
  if (!NAMESPACE_NAME.fits(metadata.text('namespace') ?? 'default') && isNamespaced())
    metadata.matches('namespace', NAMESPACE_NAME);
  metadata.labels('labels', AS_NAME);
  metadata.keysMatch('annotations', ANNOTATION_KEY);
  metadata.matches('finalizers[]', FINALIZER);
  if (NAME_OF_KIND.has(kind) && !sameKind(object, CRD))
    for (const { value, path } of metadata.texts('finalizers[]'))
      if (!value.includes('/') && !OWN_FINALIZERS.includes(value))
        metadata.refuse(path, 'A finalizer needs a prefix such as "example.com/".');
  return faults;
}
