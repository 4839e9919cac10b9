import type { Selection } from '../../cluster';
import { fieldEquals, POD, type Pod } from '../../model';

export function podsOn(node: string): Selection<Pod> {
  return { type: POD, fieldSelector: fieldEquals('spec.nodeName', node) };
}

/** The API's copy of a pod that a kubelet runs from a file. Deleting it stops nothing. */
export function isMirror({ metadata }: Pod): boolean {
  return metadata.annotations?.['kubernetes.io/config.mirror'] !== undefined;
}
