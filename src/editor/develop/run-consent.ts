import * as vscode from 'vscode';
import { describeRef, describeRefOn, groupKind, OpsError, type Cluster, type Ref } from '../../ops';
import { StoredMap } from '../manifests/stored';
import { confirm } from '../ui/prompts';
import type { Services } from '../window/services';

/** By server and workload, as an alias can move. The value is how the person saw it named. */
export const runConsents = ({ context }: Services) =>
  new StoredMap<string>(context.workspaceState, 'localRunConsent.v1');

export function refuseIfUntrusted(): void {
  if (vscode.workspace.isTrusted) return;
  throw new OpsError('Protected', "An untrusted workspace cannot get a workload's environment.", {
    hint: 'Its programs would see the values of Secrets. Trust the workspace first.',
  });
}

/** A repository brings its own launch configurations, so F5 alone must not hand it a Secret. */
export async function requireRunConsent(
  services: Services,
  { connection: { server } }: Cluster,
  ref: Ref,
): Promise<void> {
  const key = JSON.stringify([server, groupKind(ref), ref.namespace, ref.name]);
  if (runConsents(services).get(key)) return;
  await confirm(
    `Give this workspace's programs the environment of ${describeRefOn(ref)}?`,
    'Allow',
    [
      `They get the values of its Secrets, and can reach the Services that it names on ${server}. What they do there is real.`,
      `You are asked once for ${describeRef(ref)} in this workspace.`,
    ],
  );
  await runConsents(services).set(key, describeRefOn(ref));
}
