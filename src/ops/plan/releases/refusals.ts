// The server judges each write of a dry run as if nothing had come before it. In the real run, hooks and
// earlier writes have.
import { differences } from '../../fields';
import type { DryRunWrite } from '../../helm';
import { defines } from '../../manifest';
import {
  CRD,
  describeRef,
  groupOf,
  isAmong,
  isBuiltIn,
  JOB,
  NAMESPACE,
  POD,
  refKey,
  sameKind,
  saysDenied,
  saysImmutable,
  type OpsError,
  type Ref,
} from '../../model';

const CONTESTED = /already (allocated|defined|in use)|exceeded quota/;
const RBAC = 'rbac.authorization.k8s.io';
const ADMISSION_GROUPS = ['admissionregistration.k8s.io', 'apiregistration.k8s.io'];

/** What comes before a refused write and may fix that, in words. Undefined if nothing can. */
export function fixFor(
  { ref, refusal }: { readonly ref: Ref; readonly refusal: OpsError },
  earlier: readonly DryRunWrite[],
  preHooks: readonly Ref[],
): string | undefined {
  const { message, status: { code = 0 } = {} } = refusal;
  const written = earlier.filter(changesSomething);
  const crd = written.find(({ after }) => after && sameKind(after, CRD) && defines(after, ref));
  if (crd) return describeRef(crd.ref);

  const isInvalid = refusal.code === 'Rejected' && !saysDenied(message) && !CONTESTED.test(message);
  const isFrozen = isInvalid && saysImmutable(message);
  // A hook that runs a program may do anything, and one of the same name deletes the object.
  const hook = preHooks.find(
    (each) =>
      isAmong(each, [JOB, POD]) ||
      refKey(each) === refKey(ref) ||
      (!isFrozen && governs(each, ref, code, message)),
  );
  if (hook && (!isInvalid || isFrozen || !isBuiltIn(ref))) return `the hook ${describeRef(hook)}`;
  const write = written.find((each) => governs(each.ref, ref, code, message));
  return write && !isInvalid ? describeRef(write.ref) : undefined;
}

function changesSomething({ before, after, refusal }: DryRunWrite): boolean {
  return !before || !after || refusal !== undefined || differences(before, after).length > 0;
}

/** Whether admission may look at `other` when it judges `ref`. */
function governs(other: Ref, ref: Ref, code: number, message: string): boolean {
  if (sameKind(other, NAMESPACE)) return other.name === ref.namespace;
  if (ADMISSION_GROUPS.includes(groupOf(other))) return true;
  if (groupOf(other) === RBAC && !saysDenied(message)) return code === 403 || code === 404;
  if (['LimitRange', 'ResourceQuota'].includes(other.kind)) return code === 403;
  // A policy engine's rules and exceptions are custom resources.
  if (!isBuiltIn(other) && saysDenied(message)) return true;
  if (sameKind(other, ref)) return CONTESTED.test(message);
  return other.name !== ref.name && message.split(/[^\w.-]+/).includes(other.name)
    ? true
    : message.toLowerCase().includes(`${other.kind.toLowerCase()} "${other.name}"`);
}
