// The addresses and ports of a Service that the server chose, and no person or manifest.
import { ownersOf, partAt, stepTo, type Steps } from '../fields';
import { isKind, SERVICE, withValueAt, type FieldPath, type KubeObject } from '../model';

const PORTS: Steps = ['f:spec', 'f:ports'];

export function allocatedIn(object: KubeObject): FieldPath[] {
  if (!isKind(object, SERVICE)) return [];
  const isUnowned = (key: string) => ownersOf(object, ['f:spec', `f:${key}`]).length === 0;
  const nodePorts = (object.spec?.ports ?? []).flatMap((port, index) =>
    isNodePortChosen(object, stepTo(port, ['port', 'protocol']))
      ? []
      : [['spec', 'ports', index, 'nodePort']],
  );
  const hasOwnAddress =
    object.spec?.clusterIP === 'None' || !isUnowned('clusterIP') || !isUnowned('clusterIPs');
  const keys = [
    ...(hasOwnAddress ? [] : ['clusterIP', 'clusterIPs']),
    ...['healthCheckNodePort'].filter(isUnowned),
  ];
  return [...nodePorts, ...keys.map((key) => ['spec', key])];
}

export function withoutAllocated(object: KubeObject): KubeObject {
  return allocatedIn(object).reduce<unknown>(
    (rest, path) => withValueAt(rest, path, undefined),
    object,
  ) as KubeObject;
}

/**
 * The server leaves its own choice without an owner. But an update of a port's number makes a new
 * item, and its manager gets all of it, with the node port that was there before.
 */
function isNodePortChosen({ metadata }: KubeObject, port: string): boolean {
  return (metadata.managedFields ?? []).some(({ operation, fieldsV1 = {} }) => {
    const has = (...steps: Steps) => partAt(fieldsV1, [...PORTS, ...steps]) !== undefined;
    const mayHaveRenumbered = operation === 'Update' && has(port, '.') && !has('.');
    return has(port, 'f:nodePort') && !mayHaveRenumbered;
  });
}
