import { requirePod } from '../../cluster';
import { containerStatus, OpsError, type Pod } from '../../model';
import { exec, type ContainerAccess } from '../../stream';

const TIMEOUT_SECONDS = 15;

/** The variables that one run of a container was started with. */
export interface RunningValues {
  readonly containerID: string;
  readonly values: ReadonlyMap<string, string>;
}

/**
 * A new process gets exactly what the container was started with. Process 1 may be another
 * container's, belong to another user, or have written its title over its variables.
 * `pod` is from an earlier read, and shows which run of the container is meant.
 */
export async function readRunningValues(
  access: ContainerAccess,
  pod: Pod,
  signal: AbortSignal,
): Promise<RunningValues> {
  const { cluster, ref } = access.permit;
  const command = ['cat', '/proc/self/environ'];
  const { stdout, exitCode } = await exec(access, { command, timeout: TIMEOUT_SECONDS }, signal);
  if (exitCode !== 0)
    throw new OpsError('Failed', `${command.join(' ')} failed in ${ref.name}.`, { ref });
  const runIn = (each: Pod) => containerStatus(each, access.container)?.containerID ?? '';
  if (runIn(await requirePod(cluster, ref, signal)) !== runIn(pod))
    throw new OpsError('Conflict', `Container ${access.container} has restarted meanwhile.`, {
      ref,
    });
  const entries = stdout.split('\0').flatMap((entry) => {
    const at = entry.indexOf('=');
    return at > 0 ? [[entry.slice(0, at), entry.slice(at + 1)] as const] : [];
  });
  return { containerID: runIn(pod), values: new Map(entries) };
}
