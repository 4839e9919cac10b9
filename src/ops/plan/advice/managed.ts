import { describeManager, describeRef, directManagerOf, type Manager } from '../../model';
import type { Change } from '../change';
import { changesOf, isDeletion, type Plan } from '../plan';
import type { Adviser } from './adviser';

/** What will come of a change and of a deletion, and the better way. */
const CONSEQUENCES: Record<
  Manager['tool'],
  readonly [changed: string, deleted: string, better: string]
> = {
  helm: [
    'If the chart sets these fields, the next upgrade reverts them. With Helm 4, it fails with a conflict',
    'The next upgrade creates it again',
    "Change the release's values instead",
  ],
  flux: [
    'The next reconciliation reverts the fields that its source sets',
    'The next reconciliation creates it again',
    'Change the source instead, or suspend it first',
  ],
  argocd: [
    'The next sync reverts the fields that its source sets. With self-heal on, that happens at once',
    'The next sync creates it again',
    'Change the source instead',
  ],
  application: [
    'If its source sets these fields, the next apply reverts them or fails with a conflict',
    'The next apply creates it again',
    'Change the source instead',
  ],
  controller: [
    'That controller may revert this change, or replace the object',
    '',
    'Change the controller instead',
  ],
};

/** These change nothing that a manager decides, or put back what it had. */
const EXEMPT_VERBS = ['restart', 'drain', 'debug', 'undo'];
const HELM_VERBS = ['upgradeRelease', 'rollbackRelease', 'uninstallRelease'];
const OWN_VERBS = ['apply', 'applyApplication', 'deleteApplication'];

function isNews({ tool }: Manager, change: Change, plan: Plan): boolean {
  if (tool === 'helm' && HELM_VERBS.includes(plan.verb)) return false;
  if (change.type === 'patch' && (change.subresource === 'status' || change.isForManager))
    return false;
  // Another adviser says what becomes of what a controller has made, once it is deleted.
  if (tool === 'controller') return !isDeletion(change);
  return tool !== 'application' || !OWN_VERBS.includes(plan.verb);
}

export const managed: Adviser = {
  isForReview: false,
  notices: (plan) =>
    (EXEMPT_VERBS.includes(plan.verb) ? [] : changesOf(plan)).flatMap((change) => {
      const { ref, before } = change;
      const manager = before && directManagerOf(before);
      if (!manager || !isNews(manager, change, plan)) return [];
      const [changed, deleted, better] = CONSEQUENCES[manager.tool];
      const what = isDeletion(change) ? deleted : changed;
      const message = `${describeRef(ref)} is managed by ${describeManager(manager)}. ${what}. ${better}.`;
      return { code: 'Managed', ref, message };
    }),
};
