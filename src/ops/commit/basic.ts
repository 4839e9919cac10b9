import { PatchStrategy } from '@kubernetes/client-node/dist/patch.js';
import { objectPath, requireObject, resourcePath } from '../cluster';
import { FIELD_MANAGER, hasHttpStatus, type KubeObject, type Scale } from '../model';
import {
  bodyOver,
  type CreateChange,
  type PatchChange,
  type PatchType,
  type ReplaceChange,
} from '../plan';
import { explainRefusal } from './refusals';
import { scaledObject } from './scale';
import {
  pinnedTo,
  refuseIfRecreated,
  resultOf,
  write,
  writesStatus,
  type Execution,
  type Result,
  type WriteResponse,
} from './write';

const PATCH_CONTENT_TYPES: Record<PatchType, string> = {
  strategic: PatchStrategy.StrategicMergePatch,
  merge: PatchStrategy.MergePatch,
  json: PatchStrategy.JsonPatch,
};

const MOST_REBASES = 10;

/** What to send over one version of an object. */
export type BodyFor = (live: KubeObject) => unknown;

function rebaseOf({ ref, rebase }: ReplaceChange | PatchChange): BodyFor | undefined {
  return rebase && ((live) => bodyOver(live, ref, rebase));
}

export async function executeCreate(
  { ref, object }: CreateChange,
  execution: Execution,
): Promise<Result> {
  const resource = await execution.cluster.discovery.require(ref, execution.signal);
  const written = await write(execution, {
    method: 'POST',
    path: resourcePath(resource, { namespace: ref.namespace }),
    query: { fieldManager: FIELD_MANAGER, fieldValidation: 'Strict' },
    body: object,
  }).catch((error: unknown) => {
    throw explainRefusal(error, { ref, before: null }, object);
  });
  // Some kinds, such as Binding, answer with a Status.
  return resultOf(null, {
    ...written,
    created: true,
    object: written.object.kind === 'Status' ? object : written.object,
  });
}

export async function executeReplace(change: ReplaceChange, execution: Execution): Promise<Result> {
  const path = await objectPath(execution.cluster, change.ref, execution.signal);
  const query = { fieldManager: FIELD_MANAGER, fieldValidation: 'Strict' };
  return rebasing(change, rebaseOf(change), execution, (body) =>
    write(execution, { method: 'PUT', path, query, body }),
  );
}

export async function executePatch(
  change: PatchChange,
  execution: Execution,
  rebase = rebaseOf(change),
): Promise<Result> {
  const { cluster, signal } = execution;
  const path = await objectPath(cluster, change.ref, signal, change.subresource);
  const { fieldManager = FIELD_MANAGER, validate } = change;
  const query = { fieldManager, fieldValidation: validate ? 'Strict' : undefined };
  const headers = { 'content-type': PATCH_CONTENT_TYPES[change.patchType] };
  return rebasing(change, rebase, execution, async (patch) => {
    const body = change.before && !rebase ? pinnedTo(change.before, patch) : patch;
    const written = await write(execution, { method: 'PATCH', path, query, headers, body });
    if (change.subresource !== 'scale') return written;
    const { spec } = written.object as Scale;
    return { ...written, object: await scaledObject(change, spec?.replicas ?? 0, execution) };
  });
}

async function rebasing(
  change: ReplaceChange | PatchChange,
  rebase: BodyFor | undefined,
  execution: Execution,
  send: (body: unknown) => Promise<WriteResponse>,
): Promise<Result> {
  const { ref, before } = change;
  const withStatus = await writesStatus(change, execution);
  let base: KubeObject | null = before;
  let body = change.type === 'patch' ? change.patch : change.object;
  for (let attempt = 0; ; attempt++) {
    try {
      return resultOf(base, await send(body), withStatus);
    } catch (error) {
      const live =
        change.type === 'patch' ? await refuseIfRecreated(error, change, execution) : null;
      if (!rebase || !hasHttpStatus(error, 409) || attempt === MOST_REBASES) {
        throw explainRefusal(error, { ...change, before: base }, body);
      }
      base = live ?? (await requireObject(execution.cluster, ref, execution.signal));
      body = rebase(base);
    }
  }
}
