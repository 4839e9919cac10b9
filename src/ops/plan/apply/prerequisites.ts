import { getObject, type Cluster } from '../../cluster';
import { awaitOutcomes, healthOf } from '../../health';
import { defines } from '../../manifest';
import {
  backoffMs,
  CRD,
  delay,
  isAmong,
  NAMESPACE,
  POD,
  sameKind,
  type Outcome,
} from '../../model';
import type { Change } from '../change';
import { ifReadable } from '../optional';
import { writeStage, type Stage } from '../stage';

/** About five seconds. After that the write is tried anyway, and fails with the server's reason. */
const MOST_POLLS = 9;

/** Writes one group after another, and waits after each that has a CRD or a Namespace. */
export function stagesFor(groups: readonly (readonly Change[])[]): Stage[] {
  return groups.flatMap((changes): Stage[] => {
    if (changes.length === 0) return [];
    return changes.some(({ ref }) => isAmong(ref, [CRD, NAMESPACE]))
      ? [writeStage(changes), { type: 'awaitPrerequisites' }]
      : [writeStage(changes)];
  });
}

/** Waits until new CRDs and namespaces can take the objects that come `later`. */
export async function awaitPrerequisites(
  cluster: Cluster,
  outcomes: readonly Outcome[],
  later: readonly Change[],
  signal: AbortSignal,
): Promise<void> {
  const crds = outcomes.filter(({ ref, object }) => sameKind(ref, CRD) && object);
  const unsettled = crds.filter(
    ({ action, object }) =>
      action !== 'unchanged' || (object && healthOf(object).state !== 'ready'),
  );
  if (unsettled.length > 0) {
    await ifReadable(awaitOutcomes(cluster, unsettled, { signal }));
    await cluster.discovery.refresh(signal);
  }
  // Discovery follows a moment after a CRD is established.
  for (const { object } of crds) {
    const user = later.find(({ ref }) => object && defines(object, ref));
    if (user) await untilFound(() => cluster.discovery.find(user.ref, signal), signal);
  }
  // A pod is refused until a controller has given its namespace the default account.
  for (const { ref, action } of outcomes) {
    if (action !== 'created' || !sameKind(ref, NAMESPACE)) continue;
    if (!later.some((each) => sameKind(each.ref, POD) && each.ref.namespace === ref.name)) continue;
    const account = {
      apiVersion: 'v1',
      kind: 'ServiceAccount',
      namespace: ref.name,
      name: 'default',
    };
    await untilFound(() => ifReadable(getObject(cluster, account, signal)), signal);
  }
}

async function untilFound(find: () => Promise<unknown>, signal: AbortSignal): Promise<void> {
  for (let attempt = 0; attempt < MOST_POLLS && !(await find()); attempt++) {
    await delay(backoffMs(attempt, 25, 2000), signal);
  }
}
