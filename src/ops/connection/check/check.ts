import { lookup } from 'node:dns/promises';
import { isIP, type Socket } from 'node:net';
import { abortable, count, hasHttpStatus, isRecord, throwIfAborted, toOpsError } from '../../model';
import type { Authenticator } from '../credentials/authenticator';
import type { Protection, Transport } from '../connection';
import { jsonObject } from '../content';
import { reach, secure } from '../transport/dial';
import { networkFailure } from '../transport/network-failure';
import { TlsOptions } from '../transport/tls-options';
import type { Profile } from '../profile';
import type { StepReport } from './report';
import { hostPortOf } from '../server-url';
import { serverVersion } from './server-info';
import { expiryOf, readAuthority } from '../credentials/tls-material';

const DAY_MS = 86_400_000;
const WHO_AM_I = { apiVersion: 'authentication.k8s.io/v1', kind: 'SelfSubjectReview' };

export interface ConnectionParts {
  readonly profile: Profile;
  readonly authenticator: Authenticator;
  readonly transport: Transport;
}

/** Takes the road of a request one step at a time, and stops at the first that fails. */
export async function* checkSteps(
  checked: ConnectionParts,
  protection: Protection,
  signal: AbortSignal,
): AsyncGenerator<StepReport> {
  const { profile, transport } = checked;
  let socket: Socket | undefined;
  const connect = async () =>
    (socket ??= await reach(profile, new TlsOptions(profile, undefined), signal));
  const steps: [StepReport['step'], () => Promise<string>][] = [
    ['Settings', () => validateFiles(checked).then(() => `valid; protection is ${protection}`)],
    ['Name lookup', () => lookUp(profile, signal)],
    ['TCP', async () => describeSocket(profile, await connect())],
    ['TLS', async () => shakeHands(await connect(), checked, signal)],
    ['Identity', () => whoAmI(checked, signal)],
    [
      'Version',
      async () => `Kubernetes ${String((await serverVersion(transport, signal)).gitVersion)}`,
    ],
  ];
  try {
    for (const [step, run] of steps) {
      const report = await run().then(
        (detail): StepReport => ({ step, ok: true, detail }),
        (error: unknown) => failedStep(step, error, signal),
      );
      yield report;
      if (!report.ok) return;
    }
  } finally {
    socket?.destroy();
  }
}

export function failedStep(
  step: StepReport['step'],
  error: unknown,
  signal: AbortSignal,
): StepReport {
  throwIfAborted(signal);
  const { code, message, hint = 'Correct that, and check again.' } = toOpsError(error);
  return { step, ok: false, detail: message, code, hint };
}

/** Finds a missing or mismatched certificate, key or token before anything is sent. */
export async function validateFiles({ profile, authenticator }: ConnectionParts): Promise<void> {
  await authenticator.stored();
  if (profile.verifySsl?.value !== false) await readAuthority(profile.ca);
}

/** Behind a proxy, it is the proxy that looks the server up. */
async function lookUp({ server, proxy }: Profile, signal: AbortSignal): Promise<string> {
  const { host } = hostPortOf(new URL(proxy?.value.url ?? server.value));
  const name = proxy ? `the proxy ${host}` : host;
  if (isIP(host)) return `not needed for ${name}`;
  try {
    const found = await abortable(lookup(host, { all: true }), signal);
    return `${name} is ${found.map(({ address }) => address).join(', ')}`;
  } catch (error) {
    throw networkFailure(error, name);
  }
}

function describeSocket({ proxy }: Profile, socket: Socket): string {
  const peer = `${socket.remoteAddress ?? ''} port ${socket.remotePort ?? ''}`;
  return proxy ? `tunnelled through the proxy at ${peer}` : `connected to ${peer}`;
}

async function shakeHands(
  socket: Socket,
  { profile, authenticator }: ConnectionParts,
  signal: AbortSignal,
): Promise<string> {
  if (!profile.server.value.startsWith('https:'))
    return 'not used: traffic to this server is not encrypted';
  const options = new TlsOptions(profile, (await authenticator.stored()).keyPair);
  const secured = await secure(socket, profile, options, ['h2', 'http/1.1'], signal);
  const trust = profile.verifySsl?.value === false ? 'NOT verified' : 'verified';
  const expiry = describeExpiry(new Date(secured.getPeerCertificate().valid_to));
  const detail = `${secured.getProtocol() ?? 'TLS'}; the server's certificate is ${trust} and ${expiry}`;
  secured.destroy();
  return detail;
}

function describeExpiry(date: Date): string {
  const days = Math.floor((date.getTime() - Date.now()) / DAY_MS);
  const day = date.toISOString().slice(0, 10);
  return days < 0 ? `expired on ${day}` : `expires on ${day} (in ${count(days, 'day')})`;
}

async function whoAmI(
  { transport, authenticator }: ConnectionParts,
  signal: AbortSignal,
): Promise<string> {
  const user = await reviewSelf(transport, signal);
  const { keyPair } = await authenticator.credential(signal);
  return keyPair
    ? `${user}; the client certificate ${describeExpiry(expiryOf(keyPair.cert))}`
    : user;
}

async function reviewSelf(transport: Transport, signal: AbortSignal): Promise<string> {
  try {
    // A review stores nothing. As a dry run it does not look like a write in an audit log either.
    const path = `/apis/${WHO_AM_I.apiVersion}/selfsubjectreviews`;
    const { text } = await transport.request({
      method: 'POST',
      path,
      query: { dryRun: 'All' },
      body: JSON.stringify(WHO_AM_I),
      signal,
    });
    const status = jsonObject(text)?.status;
    if (isRecord(status) && isRecord(status.userInfo)) {
      const { username = '', groups = [] } = status.userInfo as {
        username?: string;
        groups?: string[];
      };
      return `you are ${username}, in ${groups.join(', ') || 'no group'}`;
    }
  } catch (error) {
    if (!hasHttpStatus(error, 403, 404, 405)) throw error;
  }
  await transport.request({ path: '/api', signal });
  return 'accepted, though this server does not say who you are';
}
