import type { Steps } from '../fields';
import type { KubeObject, Ref } from '../model';
import { scopePatch, type ScopeRecord } from './application';
import { syncPatch } from './gitops';
import { taintsPatch, type TaintEdit } from './nodes';
import {
  dataOver,
  editOver,
  removalPatch,
  replacementOver,
  type DataContent,
  type MergingEdit,
} from './objects';

/** What a write that carries a resource version is meant to do, so that it can be made over a newer one. */
export type Rebase =
  | { readonly type: 'edit'; readonly edit: MergingEdit }
  | { readonly type: 'replace'; readonly object: KubeObject }
  | { readonly type: 'replaceData'; readonly content: DataContent }
  | { readonly type: 'removeField'; readonly steps: Steps; readonly value: unknown }
  | { readonly type: 'taints'; readonly edit: TaintEdit }
  | { readonly type: 'argoSync'; readonly prune: boolean }
  | { readonly type: 'scope'; readonly record: ScopeRecord };

/** The object or the patch to send over `live`. It throws if someone else's write really clashes. */
export function bodyOver(live: KubeObject, ref: Ref, rebase: Rebase): unknown {
  switch (rebase.type) {
    case 'edit':
      return editOver(live, ref, rebase.edit);
    case 'replace':
      return replacementOver(live, rebase.object);
    case 'replaceData':
      return dataOver(live, ref, rebase.content);
    case 'removeField':
      return removalPatch(live, ref, rebase);
    case 'taints':
      return taintsPatch(live, rebase.edit);
    case 'argoSync':
      return syncPatch(live, ref, rebase.prune);
    case 'scope':
      return scopePatch(live, rebase.record);
  }
}
