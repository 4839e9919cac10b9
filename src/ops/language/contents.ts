// What an object offers to others, and what its parts name within it. It may be of any shape.
import {
  isRecord,
  podSpecPath,
  textsAt,
  valueAt,
  valuesAt,
  type FieldPath,
  type Located,
  type TypeRef,
} from '../model';

/** A field that names another part of the same object. */
interface InnerReference extends Located<string> {
  readonly to: 'volume' | 'port';
  readonly declared: readonly Located<string>[];
}

export const NAME: FieldPath = ['metadata', 'name'];
const DATA_FIELDS = ['data', 'stringData', 'binaryData'];

const PORT_USES = ['livenessProbe', 'readinessProbe', 'startupProbe']
  .concat('lifecycle.postStart', 'lifecycle.preStop')
  .flatMap((field) => [`${field}.httpGet.port`, `${field}.tcpSocket.port`]);

/** Text that a tool replaces before the server sees it: a template's, a shell's or kustomize's. */
export function isPlaceholder(value: unknown): boolean {
  return typeof value === 'string' && /\{[{%]|\$[{(A-Z_]/.test(value);
}

export function objectName(object: TypeRef): string | undefined {
  return textsAt(object, 'metadata.name')[0]?.value;
}

/** The keys of a ConfigMap or a Secret. */
export function dataKeysOf(object: TypeRef): Located<string>[] {
  return DATA_FIELDS.flatMap((field) => {
    const data = valueAt(object, [field]);
    return Object.keys(isRecord(data) ? data : {}).map((value) => ({
      value,
      path: [field, value],
    }));
  });
}

/** The numbers and the names. */
export function locateServicePorts(service: TypeRef): Located[] {
  return ['port', 'name'].flatMap((field) => valuesAt(service, `spec.ports[].${field}`));
}

/** The numbers and the names. */
export function locateContainerPorts(workload: TypeRef): Located[] {
  return containerPathsOf(workload).flatMap((container) =>
    ['name', 'containerPort'].flatMap((field) => valuesAt(workload, `ports[].${field}`, container)),
  );
}

export function containerPathsOf(workload: TypeRef): FieldPath[] {
  return ['initContainers[]', 'containers[]']
    .flatMap((list) => valuesAt(workload, list, podSpecPath(workload)))
    .map(({ path }) => path);
}

export function innerReferencesOf(workload: TypeRef): InnerReference[] {
  const volumes = [
    ...textsAt(workload, 'volumes[].name', podSpecPath(workload)),
    ...textsAt(workload, 'spec.volumeClaimTemplates[].metadata.name'),
  ];
  return containerPathsOf(workload).flatMap((container) => {
    const at = (pattern: string) => textsAt(workload, pattern, container);
    const ports = at('ports[].name');
    return [
      ...['volumeMounts[].name', 'volumeDevices[].name']
        .flatMap(at)
        .map((use) => ({ ...use, to: 'volume' as const, declared: volumes })),
      ...PORT_USES.flatMap(at).map((use) => ({ ...use, to: 'port' as const, declared: ports })),
    ];
  });
}
