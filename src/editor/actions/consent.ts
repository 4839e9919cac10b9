import { createHash } from 'node:crypto';
import { StoredMap } from '../manifests/stored';
import { confirm } from '../ui/prompts';
import type { Services } from '../window/services';
import type { ConfiguredAction } from './configured';

/** A workspace's action is shown before its first run, and again after every edit. */
export async function requireConsent(
  { context }: Services,
  { name, written, isFromWorkspace }: ConfiguredAction,
): Promise<void> {
  if (!isFromWorkspace) return;
  const allowed = new StoredMap<string>(context.workspaceState, 'allowedAction.v1');
  const text = JSON.stringify(written, undefined, 1).replace(/\n */g, ' ');
  const digest = createHash('sha256').update(text).digest('hex');
  const earlier = allowed.get(name);
  if (earlier === digest) return;
  const origin = earlier ? 'has changed since you allowed it' : "is from this workspace's settings";
  await confirm(`The action "${name}" ${origin}. Allow it?`, 'Allow', [text]);
  await allowed.set(name, digest);
}
