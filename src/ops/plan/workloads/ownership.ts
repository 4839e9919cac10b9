import { isApplyBy, uniteFieldSets, type FieldSet } from '../../fields';
import { FIELD_MANAGER, valueAt, type KubeObject, type ManagedFieldsEntry } from '../../model';

/** Marks what a rollback wrote, for the moment until `handOverTemplate` passes it on. */
export const ROLLBACK_MANAGER = 'kubeops-rollback';

/** The manager that applies most of the pod template, or else this extension's own. */
export function applierOf({ metadata }: KubeObject): string {
  const size = (entry: ManagedFieldsEntry) => JSON.stringify(templateFields(entry)).length;
  const [largest] = (metadata.managedFields ?? [])
    .filter((entry) => entry.operation === 'Apply' && templateFields(entry))
    .sort((a, b) => size(b) - size(a));
  return largest?.manager ?? FIELD_MANAGER;
}

/**
 * The managed fields that the workload would have if `applier` had applied the restored template.
 * Without this, its next apply would conflict with the fields that the rollback changed, and would
 * leave behind those that it added. Other appliers keep what they have.
 */
export function handOverTemplate(workload: KubeObject, applier: string): ManagedFieldsEntry[] {
  const { apiVersion, metadata } = workload;
  let successor: ManagedFieldsEntry = {
    manager: applier,
    operation: 'Apply',
    apiVersion,
    fieldsType: 'FieldsV1',
  };
  const inherited: FieldSet[] = [];
  const others: ManagedFieldsEntry[] = [];
  for (const entry of metadata.managedFields ?? []) {
    const template = templateFields(entry);
    if (entry.manager === ROLLBACK_MANAGER) {
      inherited.push(entry.fieldsV1 ?? {});
    } else if (isApplyBy(applier, entry)) {
      successor = entry;
      inherited.push(entry.fieldsV1 ?? {});
    } else if (entry.operation === 'Update' && template) {
      inherited.push({ 'f:spec': { 'f:template': template } });
      others.push(...withoutTemplate(entry));
    } else {
      others.push(entry);
    }
  }
  if (inherited.length === 0) return others;
  return [{ ...successor, fieldsV1: uniteFieldSets(inherited) }, ...others];
}

function templateFields({ fieldsV1 }: ManagedFieldsEntry): unknown {
  return valueAt(fieldsV1, ['f:spec', 'f:template']);
}

/** Empty if the entry owns nothing else. */
function withoutTemplate(entry: ManagedFieldsEntry): ManagedFieldsEntry[] {
  const { 'f:spec': spec, ...fieldsV1 } = entry.fieldsV1 ?? {};
  const { 'f:template': template, ...rest } = spec as FieldSet;
  if (Object.keys(rest).length > 0) fieldsV1['f:spec'] = rest;
  return Object.keys(fieldsV1).length > 0 ? [{ ...entry, fieldsV1 }] : [];
}
