import { refuseIfReadOnly, type Cluster, type Permit } from '../../cluster';
import { describeRef, hasCode, OpsError, type Ref } from '../../model';
import { advise, unlessBlocked, type Plan } from '../../plan';
import { review } from './review';
import type { Access, ReviewPrompt, PlanReviewer, Reviewer } from './reviewer';

const ACCESS_PHRASES: Record<Access, string> = {
  exec: 'Run commands in',
  copy: 'Copy files to or from',
  files: 'Open the files of',
  localProgram: 'Run a local program on',
  debugger: 'Attach a debugger to',
  sync: 'Sync files to, and run commands in,',
  portForward: 'Forward a port to',
};

/** Decides what may be done on a cluster: by its `protection`, and by asking the reviewer. */
export class Policy {
  readonly #admitted = new WeakSet<Plan>();

  constructor(private readonly reviewer: Reviewer) {}

  /** Gives the plan to write, which the review may have revised. Rejects if there is none. */
  async admit(
    plan: Plan,
    asking: ReviewPrompt | undefined,
    signal: AbortSignal,
    reviewer: PlanReviewer = this.reviewer,
  ): Promise<Plan> {
    const isAgreed = plan.concludes !== undefined && this.#admitted.has(plan.concludes);
    const accepted = await this.#guarding(plan.cluster, plan.title, async (isProtected) => {
      if (isAgreed) return plan;
      if (!isProtected && !asking) return unlessBlocked(await advise(plan, false, signal));
      return review(plan, { reviewer, isProtected, asking, signal });
    });
    this.#admitted.add(plan);
    return accepted;
  }

  /** Access to what an admitted plan has made, without a second question. */
  permitAfter(plan: Plan, ref: Ref): Permit {
    if (!this.#admitted.has(plan)) throw new OpsError('Protected', `Not confirmed: ${plan.title}.`);
    return { cluster: plan.cluster, ref } as Permit;
  }

  async permit(cluster: Cluster, access: Access, ref: Ref, signal: AbortSignal): Promise<Permit> {
    await this.permitAll(cluster, `${ACCESS_PHRASES[access]} ${describeRef(ref)}`, [ref], signal);
    return { cluster, ref } as Permit;
  }

  /** Access to several objects for one question. `action` is an imperative phrase that names them. */
  async permitAll(
    cluster: Cluster,
    action: string,
    refs: readonly Ref[],
    signal: AbortSignal,
  ): Promise<Permit[]> {
    await this.#guarding(cluster, action, async (isProtected) => {
      if (isProtected) await this.reviewer.allow(cluster, action, signal);
    });
    return refs.map((ref) => ({ cluster, ref }) as Permit);
  }

  /** For what nobody has asked for by name. There is none where a permit would take a question. */
  async permitUnasked(cluster: Cluster, ref: Ref): Promise<Permit | undefined> {
    const level = await cluster.connection.protection();
    return level === 'none' ? ({ cluster, ref } as Permit) : undefined;
  }

  async #guarding<T>(
    cluster: Cluster,
    action: string,
    ask: (isProtected: boolean) => Promise<T>,
  ): Promise<T> {
    const level = await refuseIfReadOnly(cluster, action);
    const answer = await ask(level === 'confirm').catch((error: unknown) => {
      if (!hasCode(error, 'Cancelled')) throw error;
      throw error.with({ cluster: cluster.alias }, `Not confirmed: ${action} on ${cluster.alias}.`);
    });
    // The level can rise while the question is open.
    const now = await refuseIfReadOnly(cluster, action);
    return now === 'confirm' && level === 'none' ? this.#guarding(cluster, action, ask) : answer;
  }
}
