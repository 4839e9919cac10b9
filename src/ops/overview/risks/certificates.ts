import { namedAs, type Item, type Named } from '../../cluster';
import { viewKeeping } from '../../metrics';
import { count, INGRESS, isNearItsEnd, listSome, SECRET, type Ingress } from '../../model';
import { referencesOf } from '../../relations';
import type { TlsSummary } from '../data';
import type { KindSource } from '../listing';
import type { Risk } from './risk';

const HOUR_MS = 3_600_000;

/** A chain is valid until the first of its certificates ends. */
export function certificateRisk(
  { metadata, chain }: TlsSummary,
  now: number,
): Risk<Named> | undefined {
  const ref = { ...SECRET, ...metadata };
  const [own] = chain;
  const [first] = chain.toSorted((a, b) => a.notAfter.localeCompare(b.notAfter));
  if (!own || !first)
    return {
      ref,
      cause: 'certificate',
      reason: 'Its tls.crt holds no certificate that can be read.',
    };
  if (!isNearItsEnd(first, now)) return undefined;
  const left = Date.parse(first.notAfter) - now;
  const which =
    first === own
      ? `The certificate for ${listSome(own.names, 2) || own.subject}`
      : `The certificate of ${first.subject} in its chain`;
  const when = left > 0 ? `expires in ${inWords(left)}` : `expired ${inWords(-left)} ago`;
  return { ref, cause: 'certificate', reason: `${which} ${when}.`, due: first.notAfter };
}

function inWords(ms: number): string {
  const hours = Math.round(ms / HOUR_MS);
  if (hours === 0) return 'less than an hour';
  return hours < 48 ? count(hours, 'hour') : count(Math.round(hours / 24), 'day');
}

export interface IngressSummary extends Item {
  readonly metadata: Named;
  readonly secrets: readonly Named[];
}

export const INGRESSES: KindSource<IngressSummary> = {
  type: INGRESS,
  view: viewKeeping('TLS Secrets', summariseIngress),
};

export function summariseIngress(ingress: Ingress): IngressSummary {
  const secrets = referencesOf(ingress).flatMap(({ via, to }) => (via === 'certificate' ? to : []));
  return { metadata: namedAs(ingress), secrets };
}

export function missingCertificateRisk(
  { metadata: ref, secrets }: IngressSummary,
  isMissing: (secret: Named) => boolean,
): Risk<Named> | undefined {
  const names = [...new Set(secrets.filter(isMissing).map(({ name }) => name))];
  if (names.length === 0) return undefined;
  const which =
    names.length > 1 ? `Secrets ${listSome(names)} do` : `Secret ${listSome(names)} does`;
  const reason = `Its TLS ${which} not exist, so clients may get the wrong certificate.`;
  return { ref, cause: 'certificate', reason };
}
