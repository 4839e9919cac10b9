// Says that a workload's pods run files that their image does not have.
import { basename } from 'node:path';
import type { Lookup } from '../cluster';
import type { SyncState } from '../develop';
import {
  containerStatus,
  count,
  isAmong,
  isKind,
  POD,
  podSelectorOf,
  refKey,
  refOf,
  RESTARTABLE_KINDS,
  type KubeObject,
  type Pod,
  type Ref,
} from '../model';
import { code, section } from './layout';
import type { Block, PageAction, Section } from './sections';

/** What is remembered of a sync, also after it has stopped: its files stay until a container restarts. */
export interface SyncTrace {
  readonly ref: Ref;
  readonly container: string;
  readonly source: string;
  readonly toDirectory: string;
  /** The containers whose files it has changed. */
  readonly containerIds: readonly string[];
  /** Only while it runs in this window. */
  readonly running?: { readonly id: string; readonly state: SyncState };
}

export function syncedSection(
  object: KubeObject,
  traces: readonly SyncTrace[],
  lookup: Lookup,
): Section[] {
  const ref = refOf(lookup.cluster.alias, object);
  const near = traces.filter((trace) => trace.ref.namespace === ref.namespace);
  if (near.length === 0) return [];
  const pods = podsIn(object, lookup);
  const blocks = near.flatMap((trace): Block[] => {
    const { container, source, toDirectory, containerIds, running } = trace;
    const { length } = pods.filter((pod) => {
      const status = containerStatus(pod, container);
      return status?.state?.running && containerIds.includes(status.containerID ?? '');
    });
    if (length === 0 && !(running && refKey(trace.ref) === refKey(ref))) return [];
    const who = isKind(object, POD)
      ? 'This pod differs from its'
      : count(length, 'pod differs from its', 'pods differ from their');
    const text = [
      length > 0 ? `${who} image. ` : '',
      'The files of folder ',
      { ...code(basename(source)), hover: source },
      running ? ' are synced to ' : ' were synced to ',
      code(toDirectory),
      running
        ? ` in container ${container} when you save.`
        : ` in container ${container}, and stay until it restarts.`,
    ];
    const tone = running?.state.type === 'failed' ? 'failed' : 'warning';
    return [
      { type: 'note', text, tone, evidence: running?.state.reasons, actions: stepsFor(trace) },
    ];
  });
  return section('Synced Files', blocks);
}

function podsIn(object: KubeObject, lookup: Lookup): Pod[] {
  if (isKind(object, POD)) return [object];
  const labelSelector = isAmong(object, RESTARTABLE_KINDS) && podSelectorOf(object);
  if (!labelSelector) return [];
  const { namespace } = object.metadata;
  return [...lookup.watch({ type: POD, namespace, labelSelector }).items.values()];
}

function stepsFor({ ref, container, source, toDirectory, running }: SyncTrace): PageAction[] {
  if (running)
    return [{ label: 'Stop Folder Sync', command: 'stopSync', args: { id: running.id } }];
  const resume = {
    label: 'Sync Again…',
    command: 'sync',
    args: { ...ref, container, source, toDirectory },
  };
  return isAmong(ref, RESTARTABLE_KINDS)
    ? [resume, { label: 'Restart', command: 'restart', args: ref }]
    : [resume];
}
