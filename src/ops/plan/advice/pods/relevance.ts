// Which changes can start or stop pods, judged without a request.
import { isDeepStrictEqual } from 'node:util';
import { fieldsIn, isApplyBy, pathIn, shapeOf, unmetFields, type Steps } from '../../../fields';
import {
  CRON_JOB,
  isAmong,
  isRecord,
  POD,
  sameKind,
  valueAt,
  WORKLOAD_KINDS,
  type KubeObject,
} from '../../../model';
import type { ApplyChange, Change, PatchChange } from '../../change';

/** The fields of a workload's `spec` that decide which pods it has. */
const POD_FIELDS = ['template', 'jobTemplate', 'replicas', 'paused', 'suspend', 'updateStrategy'];

/** False only if it surely leaves every pod template and count as it is. */
export function mayChangePods(change: Change): boolean {
  const { ref, before } = change;
  if (!isAmong(ref, [...WORKLOAD_KINDS, CRON_JOB])) return sameKind(ref, POD) && !before;
  if (!before) return true;
  switch (change.type) {
    case 'apply':
      return appliesPodFields(change, before);
    case 'patch':
      return patchesPodFields(change, before);
    case 'replace':
    case 'restore':
      return differInPodFields(before, change.object);
    case 'scale':
      return change.replicas !== valueAt(before, ['spec', 'replicas']);
    case 'helmEffect':
      return !change.after || change.isReplaced === true || differInPodFields(before, change.after);
    case 'create':
    case 'delete':
    case 'rollback':
      return true;
    case 'evict':
    case 'release':
      return false;
  }
}

export function differInPodFields(a: KubeObject, b: KubeObject): boolean {
  return POD_FIELDS.some(
    (field) => !isDeepStrictEqual(valueAt(a, ['spec', field]), valueAt(b, ['spec', field])),
  );
}

function appliesPodFields({ object, fieldManager, adopt }: ApplyChange, live: KubeObject): boolean {
  const applied = live.metadata.managedFields?.find((entry) => isApplyBy(fieldManager, entry));
  const dropped = fieldsIn(applied?.fieldsV1 ?? {}).filter(
    (steps) => pathIn(object, steps).length < steps.length,
  );
  const set = unmetFields(live, object, shapeOf(live)).map(({ steps }) => steps);
  return adopt === true || [...set, ...dropped].some(isPodField);
}

function isPodField([top, field]: Steps): boolean {
  return top === 'f:spec' && POD_FIELDS.some((each) => field === `f:${each}`);
}

function patchesPodFields({ patch, subresource }: PatchChange, live: KubeObject): boolean {
  if (subresource === 'status') return false;
  if (!Array.isArray(patch))
    return POD_FIELDS.some((field) => {
      const value = valueAt(patch, ['spec', field]);
      return value !== undefined && !isDeepStrictEqual(value, valueAt(live, ['spec', field]));
    });
  return patch.filter(isRecord).some(({ op, path }) => {
    const [, top = 'spec', field] = String(path).split('/');
    return op !== 'test' && top === 'spec' && (field === undefined || POD_FIELDS.includes(field));
  });
}
