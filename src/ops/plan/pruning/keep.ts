import { ownersOf } from '../../fields';
import {
  ARGO_TRACKING,
  argoByLabelOf,
  controllerOf,
  INSTANCE_LABEL,
  KEEP_ANNOTATION,
  type KubeObject,
} from '../../model';

type Mark = readonly [tool: string, where: 'labels' | 'annotations', key: string, value?: RegExp];

const FLUX_PRUNE = 'kustomize.toolkit.fluxcd.io/prune';
const ARGO_OPTIONS = 'argocd.argoproj.io/sync-options';

const KEEP_MARKS: readonly Mark[] = [
  ['Helm', 'annotations', KEEP_ANNOTATION, /^\s*keep\s*$/i],
  ['Flux', 'annotations', FLUX_PRUNE, /^\s*disabled\s*$/i],
  ['Flux', 'labels', FLUX_PRUNE, /^disabled$/i],
  ['Argo CD', 'annotations', ARGO_OPTIONS, /(^|,)\s*(Prune|Delete)=(false|confirm)\s*(,|$)/i],
];

/** An object that moves to one of these tools leaves our source, and still has our marks. */
const TAKEOVERS: readonly Mark[] = [
  ['Helm', 'annotations', 'meta.helm.sh/release-name'],
  ['Flux', 'labels', 'kustomize.toolkit.fluxcd.io/name'],
  ['Argo CD', 'annotations', ARGO_TRACKING],
  ['Argo CD', 'labels', 'argocd.argoproj.io/instance'],
];

/** Whoever marks an object to be kept means that only a deletion by name may remove it. */
export function reasonInKeepMark({ metadata }: KubeObject): string | undefined {
  const mark = KEEP_MARKS.find(([, where, key, value]) =>
    value?.test(metadata[where]?.[key] ?? ''),
  );
  return mark && `it is marked for ${mark[0]} to keep`;
}

/**
 * Why an object that has left its source must stay, by what it says itself. `writers` are the field
 * managers that applied that source. It completes "It is kept, because …".
 */
export function reasonInMarks(object: KubeObject, writers: readonly string[]): string | undefined {
  const { metadata } = object;
  const controller = controllerOf(metadata);
  if (controller) return `it belongs to ${controller.kind} ${controller.name}`;
  const marked = reasonInKeepMark(object);
  if (marked) return marked;
  const othersWhoSet = (where: string, key: string) =>
    ownersOf(object, ['f:metadata', `f:${where}`, `f:${key}`]).filter(
      (owner) => !writers.includes(owner),
    );
  const takeover = TAKEOVERS.find(
    ([, where, key]) => metadata[where]?.[key] !== undefined && othersWhoSet(where, key).length > 0,
  );
  if (takeover) return `${takeover[0]} manages it now`;
  const instance = metadata.labels?.[INSTANCE_LABEL];
  if (instance === undefined) return undefined;
  if (argoByLabelOf(object)) return 'Argo CD manages it now';
  const [labeller] = othersWhoSet('labels', INSTANCE_LABEL);
  return labeller && `${labeller} has labelled it as a part of ${instance}`;
}
