// The ops core, connected to the cluster under test.
import { setMaxListeners } from 'node:events';
import { afterAll, beforeAll } from 'vitest';
import { Clusters, Committer, messagesOf, refOf } from '../../src/ops';
import { dryRunPlan } from '../../src/ops/commit';
import { advise } from '../../src/ops/plan';
import { toDryRunOutcome } from '../../src/ops/commit/outcomes';
import { adminKubeconfig } from './cluster';
import { connect } from './connect';
import { startRelay } from './relay';
import { policyThat } from './policy';

/** It never aborts. */
export const { signal } = new AbortController();
setMaxListeners(0, signal);

export const committer = new Committer(policyThat(async () => false));

const asAdministrator = (settings) => connect({ kubeconfig: adminKubeconfig(), ...settings });

/** Gives `open(settings)`, whose clusters close with the file. Call it outside any test. */
export function useClusters() {
  const opened = new Map();
  afterAll(() => opened.forEach(({ connections }) => connections.dispose()));
  return (settings = {}) => {
    const key = JSON.stringify(settings);
    if (!opened.has(key)) opened.set(key, new Clusters(asAdministrator(settings)));
    return opened.get(key).open('default');
  };
}

/** The administrator's `cluster`, for the enclosing file. */
export function useCluster() {
  const open = useClusters();
  const held = {};
  beforeAll(async () => (held.cluster = await open()));
  return held;
}

/** A cluster that closes with the test. */
export function clusterFor({ onTestFinished }, settings = {}, watchTiming = undefined) {
  const connections = asAdministrator(settings);
  onTestFinished(() => connections.dispose());
  return new Clusters(connections, watchTiming).open('default');
}

export async function relayedClusterFor(context, watchTiming = undefined, protocol = undefined) {
  const relay = await startRelay(context, protocol);
  return {
    relay,
    cluster: await clusterFor(context, { kubeconfig: relay.kubeconfig }, watchTiming),
  };
}

/** The outcomes of a dry run, in which a refusal is an outcome too. */
export async function preview(plan, options = { signal }) {
  return (await dryRunPlan(plan, options)).map(toDryRunOutcome);
}

/** What a person who reviews the plan is told. */
export async function warningsOf(plan) {
  return messagesOf((await advise(await plan, true, signal)).notices);
}

/** Commits a plan of one change, and gives its outcome. */
export async function commitOne(plan, options = {}) {
  const [outcome] = await committer.commit(await plan, { origin: 'call', signal, ...options });
  return outcome;
}

/** Creates objects with kubectl, and gives the ref of the first. */
export async function created(kubectl, ...objects) {
  const answer = await kubectl.create(objects, '--output=json');
  return refOf('default', JSON.parse(answer.split(/(?<=^\})\n/m)[0]));
}

export function failureOf(promise: Promise<unknown>) {
  return promise.then(
    () => Promise.reject(new Error('It succeeded.')),
    (error) => error,
  );
}
