import {
  CLUSTER_ROLE,
  GATEWAY_CLASS,
  groupBy,
  groupOf,
  INGRESS_CLASS,
  isAmong,
  isRecord,
  NAMESPACE,
  NODE,
  PERSISTENT_VOLUME,
  podSpecPath,
  PRIORITY_CLASS,
  RUNTIME_CLASS,
  STORAGE_CLASS,
  textsAt,
  valueAt,
  valuesAt,
  type FieldPath,
  type Located,
  type Ref,
  type TypeRef,
} from '../model';
import { BY_KIND, IN_POD_SPEC, OWNERS, type ReferenceField, type Via } from './table';

/** One field that names an object. */
export interface Reference {
  /** Where the field gives only a group, the version is the usual one, and may not be served. */
  readonly to: Omit<Ref, 'cluster'>;
  readonly via: Via;
  /** Where the name is. */
  readonly path: FieldPath;
  /** It says `optional: true`, which also goes for its keys. */
  readonly optional: boolean;
  /** The keys that it takes from a ConfigMap or a Secret. With none, it takes them all. */
  readonly keys: readonly Located<string>[];
  /** The port of a Service, by number or by name. */
  readonly port?: Located<string | number>;
}

const CLUSTER_SCOPED = [
  CLUSTER_ROLE,
  GATEWAY_CLASS,
  INGRESS_CLASS,
  NAMESPACE,
  NODE,
  PERSISTENT_VOLUME,
  PRIORITY_CLASS,
  RUNTIME_CLASS,
  STORAGE_CLASS,
];

/** With this port, the name of an Ingress's backend is that of an action of AWS's load balancer. */
const ACTION_PORT = 'use-annotation';

/** The subjects of a binding that no object stands for. */
const PEOPLE = ['User', 'Group'];

/** A pod has few of these keys, and the fields below the others need no search. */
const BY_KEY_OF_POD_SPEC = groupBy(IN_POD_SPEC, ({ name }) => name.replace(/\W.*/, ''));

/**
 * All that an object names. It may be a manifest of any shape, and `namespace` is where it goes if
 * it names none. A custom kind with a pod template in the usual place counts as a workload.
 */
export function referencesOf(object: TypeRef, namespace?: string): Reference[] {
  const home = namespaceOf(object) ?? namespace;
  const references: Reference[] = [];
  // This runs for every pod of a cluster, where nested `flatMap`s would take most of the time.
  const read = (fields: readonly ReferenceField[], start: FieldPath) => {
    for (const field of fields) {
      for (const name of textsAt(object, field.name, start)) {
        const reference = referenceAt(object, field, name, home);
        if (reference) references.push(reference);
      }
    }
  };
  read([OWNERS], []);
  for (const { from, fields } of BY_KIND) if (isAmong(object, from)) read(fields, []);
  const start = podSpecPath(object);
  const spec = valueAt(object, start);
  if (isRecord(spec))
    for (const [key, fields] of BY_KEY_OF_POD_SPEC) if (key in spec) read(fields, start);
  return references;
}

function referenceAt(
  object: TypeRef,
  field: ReferenceField,
  { value: name, path }: Located<string>,
  home: string | undefined,
): Reference | undefined {
  const holder = path.slice(0, -1);
  const type = field.typed ? typeIn(valueAt(object, holder), field) : field.to[0];
  if (field.via === 'subject' && PEOPLE.includes(type.kind)) return undefined;
  const elsewhere = field.crossesNamespaces && textsAt(object, 'namespace', holder)[0]?.value;
  const namespace = isAmong(type, CLUSTER_SCOPED) ? undefined : (elsewhere ?? home);
  const port = field.port
    ?.flatMap((pattern) => valuesAt(object, pattern, holder))
    .find((found): found is Located<string | number> =>
      ['string', 'number'].includes(typeof found.value),
    );
  if (field.via === 'backend' && port?.value === ACTION_PORT) return undefined;
  return {
    to: { apiVersion: type.apiVersion, kind: type.kind, ...(namespace && { namespace }), name },
    via: field.via,
    path,
    optional: valueAt(object, [...holder, 'optional']) === true,
    keys: field.keys ? textsAt(object, field.keys, holder) : [],
    ...(port && { port }),
  };
}

function typeIn(holder: unknown, { to }: ReferenceField): TypeRef {
  const [kind = to[0].kind, apiVersion, group] = [['kind'], ['apiVersion'], ['apiGroup', 'group']]
    .map((keys) => keys.map((key) => valueAt(holder, [key])))
    .map((values) => values.find((value) => typeof value === 'string'));
  if (apiVersion) return { apiVersion, kind };
  const usual = to.find((type) => type.kind === kind);
  if (usual && (!group || group === groupOf(usual))) return usual;
  const otherGroup = group ?? groupOf(to[0]);
  return { apiVersion: otherGroup ? `${otherGroup}/v1` : 'v1', kind };
}

export function namespaceOf(object: TypeRef): string | undefined {
  return textsAt(object, 'metadata.namespace')[0]?.value;
}
