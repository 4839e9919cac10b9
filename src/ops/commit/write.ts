import { isDeepStrictEqual } from 'node:util';
import { getObject, requestJson, type Cluster, type JsonRequest } from '../cluster';
import { differences, isOthersEdit, isStatus } from '../fields';
import {
  hasHttpStatus,
  OpsError,
  valueAt,
  withValueAt,
  withoutServerFields,
  type Action,
  type KubeObject,
  type Notice,
  type Ref,
} from '../model';
import type { Change } from '../plan';

/** What an executor is given. */
export interface Execution {
  readonly cluster: Cluster;
  readonly dryRun: boolean;
  readonly signal: AbortSignal;
  /** Says what the change is waiting for. */
  readonly report: (message: string, obstacle?: string) => void;
}

/** What an executor found. Secret values in it are not yet masked. */
export interface Result {
  readonly action: Action;
  readonly object: KubeObject | null;
  readonly recreated?: true;
  /** The server's. */
  readonly warnings: readonly string[];
  readonly notices?: readonly Notice[];
  /** Set if the executor wrote over a newer version than the one in the plan. */
  readonly before?: KubeObject | null;
}

/** What became of one change, with all that an `Outcome` leaves out. */
export type Attempt =
  | { readonly change: Change; readonly result: Result }
  | { readonly change: Change; readonly error: OpsError; readonly skipped?: true };

export interface WriteResponse {
  readonly object: KubeObject;
  readonly warnings: readonly string[];
  readonly created: boolean;
  readonly fieldManager?: string;
}

/** Every write of the extension leaves through here. */
export async function write(
  { cluster, dryRun, signal }: Execution,
  request: Omit<JsonRequest, 'signal'> & { readonly query?: { readonly fieldManager?: string } },
): Promise<WriteResponse> {
  const query = { ...request.query, dryRun: dryRun ? 'All' : undefined };
  const { body, warnings, status } = await requestJson(cluster.connection.transport, {
    ...request,
    query,
    signal,
  });
  const fieldManager = request.query?.fieldManager;
  return { object: body as KubeObject, warnings, created: status === 201, fieldManager };
}

/** A patch names no version. This makes it miss any later object of the same name. */
export function pinnedTo({ metadata: { uid } }: KubeObject, patch: unknown): unknown {
  if (uid === undefined) return patch;
  if (Array.isArray(patch))
    return [...(patch as unknown[]), { op: 'test', path: '/metadata/uid', value: uid }];
  const path = ['metadata', 'uid'];
  return valueAt(patch, ['metadata']) === null
    ? patch
    : withValueAt(patch, path, valueAt(patch, path) ?? uid);
}

/**
 * The server's words for a write that has met another object depend on the type of patch.
 * Gives the object, if it has read that and found it to be the same one.
 */
export async function refuseIfRecreated(
  error: unknown,
  { ref, before }: Pick<Change, 'ref' | 'before'>,
  { cluster, signal }: Execution,
): Promise<KubeObject | null> {
  if (!before || !hasHttpStatus(error, 409, 422)) return null;
  const live = await getObject(cluster, ref, signal).catch(() => null);
  if (!live || live.metadata.uid === before.metadata.uid) return live;
  throw new OpsError(
    'Conflict',
    'It was deleted and created again meanwhile, and the new one was not changed.',
    {
      hint: 'Run the command again.',
    },
  );
}

export function resultOf(
  before: KubeObject | null,
  written: WriteResponse,
  withStatus = false,
): Result {
  const { object, warnings, created } = written;
  if (created) return { action: 'created', object, warnings, before: null };
  const same = before !== null && changedNothing(before, written, withStatus);
  return { action: same ? 'unchanged' : 'configured', object, warnings, before };
}

/**
 * Compares content, as a dry run keeps the resource version and a controller's status changes it.
 * What a controller or a colleague wrote since `before` was read is not this write's doing.
 */
function changedNothing(
  before: KubeObject,
  { object, fieldManager }: WriteResponse,
  withStatus: boolean,
): boolean {
  const content = (version: KubeObject) => [
    withoutServerFields(version),
    withStatus && version.status,
  ];
  if (isDeepStrictEqual(content(before), content(object))) return true;
  // If only the server's bookkeeping differs, or how a value is spelt, the generation tells.
  const { generation } = before.metadata;
  const isSameGeneration = generation !== undefined && generation === object.metadata.generation;
  const others = ({ metadata }: KubeObject) =>
    metadata.managedFields?.filter(({ manager }) => manager !== fieldManager);
  // Comparing field by field takes long, and is needless if nobody else has written.
  if (!isSameGeneration && isDeepStrictEqual(others(before), others(object))) return false;
  const edits = differences(before, object).filter((edit) => withStatus || !isStatus(edit));
  return edits.length > 0
    ? edits.every((edit) => isOthersEdit(before, object, edit, fieldManager))
    : isSameGeneration;
}

/** A status is written through its subresource, or like any other field if the kind has none. */
export async function writesStatus(
  { ref, subresource }: { readonly ref: Ref; readonly subresource?: string },
  { cluster, signal }: Execution,
): Promise<boolean> {
  if (subresource) return subresource === 'status';
  return !(await cluster.discovery.require(ref, signal)).subresources.includes('status');
}
