// What the dry run of a pod says about the pods that a controller will create after the plan.
import {
  describeRef,
  LIMIT_RANGE,
  NAMESPACE,
  PRIORITY_CLASS,
  RESOURCE_QUOTA,
  RUNTIME_CLASS,
  SERVICE_ACCOUNT,
  type OpsError,
  type TypeRef,
} from '../../../model';
import { cannotStart, unchecked, type Concern } from './concern';
import type { Effect, Planned } from './effects';
import type { Trial } from './trial';
import type { PodStart } from './pod-change';

const POLICY_KINDS = ['Validating', 'Mutating']
  .flatMap((sort) =>
    ['AdmissionPolicy', 'AdmissionPolicyBinding', 'WebhookConfiguration'].map((end) => sort + end),
  )
  .map((kind) => ({ apiVersion: 'admissionregistration.k8s.io/v1', kind }));

/** A change to one of these can turn any answer into another. */
const RULE_KINDS = [NAMESPACE, LIMIT_RANGE, ...POLICY_KINDS];

/** The other kinds that a refusal can depend on, by the server's words for them. */
const NAMED_KINDS: readonly (readonly [RegExp, TypeRef])[] = [
  [/service ?account/i, SERVICE_ACCOUNT],
  [/PriorityClass/, PRIORITY_CLASS],
  [/RuntimeClass/, RUNTIME_CLASS],
];

const BY_POLICY = /denied (the )?request/;
/** The controller has rights of its own, so these say nothing about its pods. */
const ABOUT_THE_USER = /cannot create resource "pods"|security context constraint/;
/** Controllers are about to supply these, in a namespace or a quota that is new. */
const TOO_EARLY = /serviceaccount "default" not found|status unknown for quota/;

export function admissionConcerns(podStart: PodStart, trial: Trial, planned: Planned): Concern[] {
  if (trial.type === 'skipped')
    return [unchecked('admission, because there are too many workloads')];
  const refusal = trial.type === 'failed' && !isOverQuota(trial) ? trial.error : undefined;
  const [rule] = [
    ...planned.affecting(podStart.namespace, RULE_KINDS),
    ...(refusal ? fixesFor(refusal, podStart, planned) : []),
  ];
  if (rule) return [unchecked(`admission, because ${describeRef(rule.ref)} changes too`)];
  if (!refusal) return [];
  if (ABOUT_THE_USER.test(refusal.message))
    return [unchecked('admission, because you are not allowed to create such a pod yourself')];
  const isVerdict =
    [403, 422].includes(refusal.status?.code ?? 0) || BY_POLICY.test(refusal.message);
  return isVerdict && !TOO_EARLY.test(refusal.message)
    ? [cannotStart(`the server refuses it: ${wordsOf(refusal)}`)]
    : [unchecked(`admission, because the dry run of a pod failed: ${wordsOf(refusal)}`)];
}

/** Quota comes last, so such a pod has passed all else. Whether it will fit is a matter of sums. */
export function isOverQuota(trial: Trial): boolean {
  return trial.type === 'failed' && trial.error.message.includes('exceeded quota: ');
}

/** Without the name of the pod, which is made up and differs each time. */
export function wordsOf({ status, message }: OpsError): string {
  return (status?.message ?? message).replace(/^pods? "[^"]*" is (forbidden|invalid): /i, '');
}

function fixesFor({ message }: OpsError, { namespace }: PodStart, planned: Planned): Effect[] {
  const kinds = NAMED_KINDS.flatMap(([words, kind]) => (words.test(message) ? kind : []));
  return [
    ...planned
      .affecting(namespace, kinds)
      .filter(({ ref, after }) => after && message.includes(ref.name)),
    ...planned.affecting(namespace, /quota/.test(message) ? [RESOURCE_QUOTA] : []),
  ];
}
