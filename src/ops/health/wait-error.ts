import { describeRefOn, OpsError, sameKind, type Ref } from '../model';
import { sentence, type Diagnosis } from './diagnosis/finding';

/** The diagnosis that a failed, stalled or timed-out wait came with. */
export function diagnosisOf({ result }: OpsError): Diagnosis | undefined {
  return typeof result === 'object' && result && 'findings' in result
    ? (result as Diagnosis)
    : undefined;
}

export function waitError(
  code: OpsError['code'],
  ref: Ref,
  message: string,
  diagnosis: Diagnosis | undefined,
  finding = diagnosis?.health === 'ready' ? undefined : diagnosis?.findings[0],
): OpsError {
  // A finding drawn from the object's own condition would only say the same again.
  const adds = finding && !(finding.cause === 'Condition' && sameKind(finding.ref, ref));
  return new OpsError(code, `${sentence(message)}${adds ? ` ${finding.message}` : ''}`, {
    cluster: ref.cluster,
    ref,
    result: diagnosis,
  });
}

export function cannotWait(ref: Ref, refusal: OpsError): OpsError {
  return refusal.with({ ref }, `Cannot wait for ${describeRefOn(ref)}. ${refusal.message}`);
}
