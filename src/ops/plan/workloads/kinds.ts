import {
  DEPLOYMENT,
  describeRef,
  isAmong,
  isKind,
  OpsError,
  type KubeObject,
  type Ref,
  type TypeRef,
} from '../../model';

/** `ability` finishes "Only a Job ...": `can be run again`. */
export function requireKind(ref: Ref, kinds: readonly TypeRef[], ability: string): void {
  if (isAmong(ref, kinds)) return;
  const names = new Intl.ListFormat('en', { type: 'disjunction' }).format(
    kinds.map(({ kind }) => kind),
  );
  throw new OpsError('InvalidArgument', `Only a ${names} ${ability}, not ${describeRef(ref)}.`, {
    cluster: ref.cluster,
    ref,
  });
}

export function isPaused(workload: KubeObject): boolean {
  return isKind(workload, DEPLOYMENT) && workload.spec?.paused === true;
}

export function refuseIfPaused(ref: Ref, workload: KubeObject, action: string): void {
  if (!isPaused(workload)) return;
  throw new OpsError('Blocked', `${describeRef(ref)} is paused, so it cannot be ${action}.`, {
    cluster: ref.cluster,
    ref,
    hint: 'Resume it first.',
  });
}
