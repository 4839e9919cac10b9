// For another process of ours, which must reach the cluster after the editor has gone.
import type { StaticProfile, Transport } from './connection';
import { Authenticator } from './credentials/authenticator';
import type { Credential } from './credentials/login';
import type { FileOrText, Profile } from './profile';
import { HttpTransport } from './transport/transport';

export function withCredential(profile: Profile, credential: Credential): StaticProfile {
  const source = 'the editor';
  const content = (text: string): FileOrText => ({ value: { text }, source });
  const { authorization: header, keyPair } = credential;
  const prefix = header?.split(' ')[0] ?? '';
  return {
    ...profile,
    authorization: header
      ? { value: { type: 'token', token: content(header), prefix }, source }
      : undefined,
    certificate: keyPair && { cert: content(keyPair.cert), key: content(keyPair.key) },
  };
}

export function transportOf(profile: StaticProfile, closed: AbortSignal): Transport {
  return new HttpTransport(profile, new Authenticator(profile), closed, () => undefined);
}
