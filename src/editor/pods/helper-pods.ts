import * as vscode from 'vscode';
import {
  describeRefOn,
  messageOf,
  planHelperPodRemoval,
  type HelperPodPlan,
  type Outcome,
} from '../../ops';
import { notify, runInteractively } from '../ui/notify';
import { withoutProgress } from '../ui/prompts';
import type { Services } from '../window/services';
import { commitPlan } from '../writes/commit';

/** Gives what deletes a helper pod that has just been created. Its review has covered that too. */
export function helperPodRemover(
  services: Services,
  { plan: creation }: HelperPodPlan,
  created: Outcome,
): vscode.Disposable {
  const { cluster } = creation;
  const remove = () =>
    commitPlan(
      services,
      { ...planHelperPodRemoval(cluster, created), concludes: creation },
      { origin: 'call', work: withoutProgress(cluster.connection.closed) },
    );
  return new vscode.Disposable(() => {
    remove().catch((error: unknown) => {
      const { ref } = created;
      notify('warning', `${describeRefOn(ref)} was not deleted. ${messageOf(error)}`, {
        'Delete…': () => runInteractively('delete', { ...ref, cluster: cluster.key }),
      });
    });
  });
}
