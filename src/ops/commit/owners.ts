import type { KubeObject, ManagedFieldsEntry, Ref } from '../model';
import { onlyAt } from '../plan';
import { executePatch, type BodyFor } from './basic';
import type { Execution, Result } from './write';

// The server gives whatever a request changes to that request's manager. So a change whose fields
// should be another's takes two writes: the fields, under a manager of its own, and then the owners.

/** Gives a function that sends JSON patches as `fieldManager`, starting anew if someone writes in between. */
export function patcherAs(fieldManager: string, ref: Ref, execution: Execution) {
  return (before: KubeObject, patchFor: BodyFor): Promise<Result> =>
    executePatch(
      { type: 'patch', ref, before, patchType: 'json', patch: patchFor(before), fieldManager },
      execution,
      patchFor,
    );
}

export function settingOwners(
  ownersFor: (live: KubeObject) => readonly ManagedFieldsEntry[],
): BodyFor {
  return (live) => [
    onlyAt(live),
    { op: 'add', path: '/metadata/managedFields', value: ownersFor(live) },
  ];
}
