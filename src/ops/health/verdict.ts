// The one answer to "is it healthy, and if not, why?". Every view shows it.
import type { Lookup } from '../cluster';
import { CRON_JOB, HPA, NODE, sameKind, type KubeObject } from '../model';
import { findingsOf } from './diagnosis';
import { causeInWords, DiagnosisContext, type Cause, type Finding } from './diagnosis/finding';
import { unknown, type Health } from './health';
import { readinessOf } from './readiness';

export interface Verdict {
  /** It is never `ready` beside a finding that may become a fault. */
  readonly health: Health;
  /** The likeliest cause first. */
  readonly findings: readonly Finding[];
  /** The likeliest cause, once a grace has passed. It makes the object a problem. */
  readonly fault?: Finding;
  /** Two or three words for a row: `crash loop`. */
  readonly headline?: string;
}

const HEADLINES: Partial<Record<Cause, string>> = {
  Finalizers: 'stuck deleting',
  NoMatchingPods: 'selects nothing',
  NodePressure: 'under pressure',
  Quota: 'over quota',
  Warning: 'cannot start',
};

export const headlineFor = (cause: Cause) => HEADLINES[cause] ?? causeInWords(cause);

/** It holds only once `lookup` has finished loading. */
export function verdictOf(object: KubeObject, lookup: Lookup, now = Date.now()): Verdict {
  const context = new DiagnosisContext(lookup, now);
  const own = readinessOf(object, context.lookup.watch, { isAlone: true });
  if (!own) return { health: unknown('Being checked'), findings: [] };
  const findings = findingsOf(context, object, own);
  // Pausing is someone's choice. A missing address is often only the result of another fault.
  const counting = findings
    .filter(({ cause, tentative, due }) => cause !== 'Paused' && (!tentative || due))
    .sort((a, b) => Number(a.cause === 'NoAddress') - Number(b.cause === 'NoAddress'));
  const [suspicion] = counting;
  // Whichever grace ends first, the likeliest cause is named, so that the reason does not change later.
  const isDue =
    own.state === 'failed' || counting.some(({ due }) => !due || Date.parse(due) <= now);
  const fault = isDue ? suspicion : undefined;
  const recovery = findings.find(({ cause }) => cause === 'RecentCrash');
  if (fault)
    return {
      health: withFault(own, fault),
      findings,
      fault,
      headline: headlineOf(object, own, fault),
    };
  if (own.state !== 'ready') return { health: own, findings };
  if (suspicion) return { health: { state: 'progressing', reason: phraseOf(suspicion) }, findings };
  if (!recovery) return { health: own, findings };
  return {
    health: { ...own, reason: `${own.reason}. ${phraseOf(recovery)}` },
    findings,
    headline: 'recovered',
  };
}

function withFault(own: Health, fault: Finding): Health {
  const reason = phraseOf(fault);
  if (own.state === 'failed' || own.state === 'terminating' || fault.tentative)
    return { ...own, reason };
  return { state: 'failed', reason, mayRecover: true };
}

const phraseOf = ({ message }: Finding) => message.replace(/\.$/, '');

function headlineOf(object: KubeObject, own: Health, { cause, ref }: Finding): string {
  if (sameKind(object, CRON_JOB) && own.state === 'failed') return 'last run failed';
  if (cause !== 'Condition') return headlineFor(cause);
  if (sameKind(object, HPA)) return 'cannot scale';
  if (sameKind(ref, NODE) && !sameKind(object, NODE)) return 'node lost';
  return own.state === 'failed' && !own.mayRecover ? 'failed' : 'not ready';
}
