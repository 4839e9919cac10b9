// Every field by which one object names another. In a pattern, `[]` stands for each item of a list.
import {
  CLUSTER_ROLE,
  CLUSTER_ROLE_BINDING,
  CONFIG_MAP,
  CRON_JOB,
  DEPLOYMENT,
  GATEWAY,
  GATEWAY_CLASS,
  HPA,
  INGRESS,
  INGRESS_CLASS,
  isAmong,
  NODE,
  PERSISTENT_VOLUME,
  POD,
  PRIORITY_CLASS,
  PVC,
  REPLICA_SET,
  REPLICATION_CONTROLLER,
  ROLE,
  ROLE_BINDING,
  ROUTE_KINDS,
  RUNTIME_CLASS,
  sameKind,
  SECRET,
  SERVICE,
  SERVICE_ACCOUNT,
  STATEFUL_SET,
  STORAGE_CLASS,
  WORKLOAD_KINDS,
  type TypeRef,
} from '../model';

/** What the named object is to the one that names it. */
export type Via =
  | 'owner'
  | 'env'
  | 'volume'
  | 'pullSecret'
  | 'serviceAccount'
  | 'node'
  | 'class'
  | 'backend'
  | 'certificate'
  | 'gateway'
  | 'governingService'
  | 'scaleTarget'
  | 'role'
  | 'subject';

export interface ReferenceField {
  /** The pattern of the name. The patterns below start at the map that holds it. */
  readonly name: string;
  readonly via: Via;
  /** The kinds that it usually names. The first holds unless `typed` and the map says otherwise. */
  readonly to: readonly [TypeRef, ...TypeRef[]];
  /** The map may have a `kind`, with an `apiVersion`, an `apiGroup` or a `group`. */
  readonly typed?: true;
  /** The map may have a `namespace`. */
  readonly crossesNamespaces?: true;
  readonly keys?: string;
  readonly port?: readonly string[];
}

const names = (
  to: TypeRef,
  via: Via,
  name: string,
  more?: Partial<ReferenceField>,
): ReferenceField => ({
  name,
  via,
  to: [to],
  ...more,
});

const ITEMS = { keys: 'items[].key' };
const ANYWHERE = { typed: true, crossesNamespaces: true } as const;

const IN_CONTAINER = [
  names(CONFIG_MAP, 'env', 'env[].valueFrom.configMapKeyRef.name', { keys: 'key' }),
  names(SECRET, 'env', 'env[].valueFrom.secretKeyRef.name', { keys: 'key' }),
  names(CONFIG_MAP, 'env', 'envFrom[].configMapRef.name'),
  names(SECRET, 'env', 'envFrom[].secretRef.name'),
];

const IN_VOLUME = [
  names(CONFIG_MAP, 'volume', 'configMap.name', ITEMS),
  names(SECRET, 'volume', 'secret.secretName', ITEMS),
  names(CONFIG_MAP, 'volume', 'projected.sources[].configMap.name', ITEMS),
  names(SECRET, 'volume', 'projected.sources[].secret.name', ITEMS),
  names(PVC, 'volume', 'persistentVolumeClaim.claimName'),
  names(STORAGE_CLASS, 'class', 'ephemeral.volumeClaimTemplate.spec.storageClassName'),
  names(SECRET, 'volume', 'csi.nodePublishSecretRef.name'),
  names(SECRET, 'volume', 'azureFile.secretName'),
  ...['cephfs', 'cinder', 'flexVolume', 'iscsi', 'rbd', 'scaleIO', 'storageos'].map((driver) =>
    names(SECRET, 'volume', `${driver}.secretRef.name`),
  ),
];

const within = (prefix: string, fields: readonly ReferenceField[]): ReferenceField[] =>
  fields.map((field) => ({ ...field, name: `${prefix}.${field.name}` }));

/** These start at the spec of a pod, wherever a kind has it. */
export const IN_POD_SPEC: readonly ReferenceField[] = [
  ...within('initContainers[]', IN_CONTAINER),
  ...within('containers[]', IN_CONTAINER),
  ...within('ephemeralContainers[]', IN_CONTAINER),
  ...within('volumes[]', IN_VOLUME),
  names(SECRET, 'pullSecret', 'imagePullSecrets[].name'),
  names(SERVICE_ACCOUNT, 'serviceAccount', 'serviceAccountName'),
  names(NODE, 'node', 'nodeName'),
  names(PRIORITY_CLASS, 'class', 'priorityClassName'),
  names(RUNTIME_CLASS, 'class', 'runtimeClassName'),
];

const INGRESS_BACKEND = [
  names(SERVICE, 'backend', 'service.name', { port: ['port.number', 'port.name'] }),
];
const ROUTE_BACKEND = { ...ANYWHERE, port: ['port'] };

export const BY_KIND: readonly { from: readonly TypeRef[]; fields: readonly ReferenceField[] }[] = [
  {
    from: [INGRESS],
    fields: [
      ...within('spec.defaultBackend', INGRESS_BACKEND),
      ...within('spec.rules[].http.paths[].backend', INGRESS_BACKEND),
      names(SECRET, 'certificate', 'spec.tls[].secretName'),
      names(INGRESS_CLASS, 'class', 'spec.ingressClassName'),
    ],
  },
  {
    from: [GATEWAY],
    fields: [
      names(SECRET, 'certificate', 'spec.listeners[].tls.certificateRefs[].name', ANYWHERE),
      names(GATEWAY_CLASS, 'class', 'spec.gatewayClassName'),
    ],
  },
  {
    from: ROUTE_KINDS,
    fields: [
      names(GATEWAY, 'gateway', 'spec.parentRefs[].name', ANYWHERE),
      names(SERVICE, 'backend', 'spec.rules[].backendRefs[].name', ROUTE_BACKEND),
      names(
        SERVICE,
        'backend',
        'spec.rules[].filters[].requestMirror.backendRef.name',
        ROUTE_BACKEND,
      ),
    ],
  },
  {
    from: [HPA],
    fields: [
      {
        name: 'spec.scaleTargetRef.name',
        via: 'scaleTarget',
        to: [DEPLOYMENT, STATEFUL_SET, REPLICA_SET, REPLICATION_CONTROLLER],
        typed: true,
      },
    ],
  },
  {
    from: [STATEFUL_SET],
    fields: [
      names(SERVICE, 'governingService', 'spec.serviceName'),
      names(STORAGE_CLASS, 'class', 'spec.volumeClaimTemplates[].spec.storageClassName'),
    ],
  },
  { from: [PVC], fields: [names(PERSISTENT_VOLUME, 'volume', 'spec.volumeName')] },
  {
    from: [PVC, PERSISTENT_VOLUME],
    fields: [names(STORAGE_CLASS, 'class', 'spec.storageClassName')],
  },
  { from: [SERVICE_ACCOUNT], fields: [names(SECRET, 'pullSecret', 'imagePullSecrets[].name')] },
  {
    from: [ROLE_BINDING, CLUSTER_ROLE_BINDING],
    fields: [
      { name: 'roleRef.name', via: 'role', to: [ROLE, CLUSTER_ROLE], typed: true },
      names(SERVICE_ACCOUNT, 'subject', 'subjects[].name', ANYWHERE),
    ],
  },
];

export const OWNERS = names(POD, 'owner', 'metadata.ownerReferences[].name', { typed: true });

/** Whether the table has anything that objects of this kind name, or that names them. */
export function hasRelations(type: TypeRef): boolean {
  return (
    kindsReferringTo(type).length > 0 ||
    BY_KIND.some(({ from }) => from.some((kind) => sameKind(kind, type)))
  );
}

/** The kinds to list for finding what names an object of this kind. Owning is left out. */
export function kindsReferringTo(type: TypeRef, { fromElsewhere = false } = {}): TypeRef[] {
  const leadsThere = ({ to, crossesNamespaces }: ReferenceField) =>
    isAmong(type, to) && (!fromElsewhere || crossesNamespaces);
  const kinds = [{ from: [...WORKLOAD_KINDS, CRON_JOB, POD], fields: IN_POD_SPEC }, ...BY_KIND]
    .filter(({ fields }) => fields.some(leadsThere))
    .flatMap(({ from }) => from);
  return [...new Set(kinds)];
}
