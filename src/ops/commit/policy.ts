import type { Cluster } from '../cluster';
import { describeRef, OpsError, type Ref } from '../model';
import type { Plan } from '../plan';

/** A way into a pod, through which anything could be changed. */
export type Access = 'exec' | 'copy' | 'files' | 'portForward';

export type ApprovalRequest =
  | { readonly type: 'plan'; readonly plan: Plan }
  | {
      readonly type: 'access';
      readonly cluster: Cluster;
      readonly access: Access;
      readonly ref: Ref;
    };

/** Asks the user, on a cluster whose protection is `confirm`. */
export type Approver = (request: ApprovalRequest, signal: AbortSignal) => Promise<boolean>;

declare const granted: unique symbol;

/** Proof that the policy allowed access to `ref`. Streams into pods cannot be opened without one. */
export interface Permit {
  readonly [granted]: true;
  readonly cluster: Cluster;
  readonly ref: Ref;
}

const ACCESS_PHRASES: Record<Access, string> = {
  exec: 'Run commands in',
  copy: 'Copy files to or from',
  files: 'Open the files of',
  portForward: 'Forward a port to',
};

export function describeRequest(request: ApprovalRequest): string {
  return request.type === 'plan'
    ? request.plan.title
    : `${ACCESS_PHRASES[request.access]} ${describeRef(request.ref)}`;
}

/** Enforces a cluster's `protection`. */
export class Policy {
  readonly #admitted = new WeakSet<Plan>();

  constructor(private readonly approver: Approver) {}

  /** Rejects unless the plan may be written. True if the user had to confirm it. */
  async admit(plan: Plan, signal: AbortSignal): Promise<boolean> {
    const confirmed = await this.#check(plan.cluster, { type: 'plan', plan }, signal);
    this.#admitted.add(plan);
    return confirmed;
  }

  /** Access to what an admitted plan has made, without a second question. */
  permitAfter(plan: Plan, ref: Ref): Permit {
    if (!this.#admitted.has(plan)) throw new OpsError('Protected', `Not confirmed: ${plan.title}.`);
    return { cluster: plan.cluster, ref } as Permit;
  }

  async permit(cluster: Cluster, access: Access, ref: Ref, signal: AbortSignal): Promise<Permit> {
    await this.#check(cluster, { type: 'access', cluster, access, ref }, signal);
    return { cluster, ref } as Permit;
  }

  async #check(cluster: Cluster, request: ApprovalRequest, signal: AbortSignal): Promise<boolean> {
    const action = describeRequest(request);
    if ((await refuseIfReadOnly(cluster, action)) === 'none') return false;
    if (!(await this.approver(request, signal))) {
      throw new OpsError('Cancelled', `Not confirmed: ${action} on ${cluster.alias}.`, {
        cluster: cluster.alias,
      });
    }
    // The level can change while the question is open.
    await refuseIfReadOnly(cluster, action);
    return true;
  }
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
