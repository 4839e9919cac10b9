import { podSpecPath, valueAt, type Container, type FieldPath, type KubeObject } from '../../model';

export interface PlacedContainer extends Container {
  readonly init: boolean;
  readonly path: FieldPath;
}

/** The containers of a pod or of a workload's template, and then its init containers. */
export function placedContainers(object: KubeObject): PlacedContainer[] {
  return ['containers', 'initContainers'].flatMap((list) => {
    const path = [...podSpecPath(object), list];
    const containers = valueAt(object, path);
    return (Array.isArray(containers) ? (containers as Container[]) : []).map(
      (container, index) => ({
        ...container,
        init: list === 'initContainers',
        path: [...path, index],
      }),
    );
  });
}
