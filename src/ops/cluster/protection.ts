import { OpsError, type Ref } from '../model';
import type { Cluster } from './clusters';

declare const granted: unique symbol;

/** Proof that the policy allowed access to `ref`. Streams into pods cannot be opened without one. */
export interface Permit {
  readonly [granted]: true;
  readonly cluster: Cluster;
  readonly ref: Ref;
}

/** Also for refusing early, before the user has answered prompts that would lead nowhere. */
export async function refuseIfReadOnly(
  cluster: Cluster,
  action: string,
): Promise<'none' | 'confirm'> {
  const level = await cluster.connection.protection();
  if (level !== 'readOnly') return level;
  throw new OpsError('Protected', `Cluster ${cluster.alias} is read-only. Refused: ${action}.`, {
    cluster: cluster.alias,
    hint: 'Its "protection" setting, or that of another alias of the same server, is "readOnly".',
  });
}
