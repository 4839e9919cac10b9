import type { OutgoingHttpHeaders } from 'node:http';
import type { OpsError } from '../../model';
import { readContent } from '../content';
import type { Credential, Login } from './login';
import { invalidConfig, type Identity, type Impersonation, type Profile } from '../profile';
import { basicAuthorization } from '../server-url';
import { expiryOf, readKeyPair } from './tls-material';

/** Files are read again this often, and at once when the server refuses what they held. */
const REREAD_MS = 10_000;

/** Gives one connection's requests their credential, and decides when a refusal is worth a retry. */
export class Authenticator {
  #read?: { readonly credential: Promise<Credential>; readonly at: number };
  /** A new credential was refused as well, so another login would be no use. */
  #exhausted = false;

  constructor(
    private profile: Profile,
    private login?: Login,
  ) {}

  /** Later requests carry this profile's credential. Those under way keep their own. */
  rotate(profile: Profile, login: Login | undefined): void {
    this.profile = profile;
    this.login = login;
    this.#read = undefined;
    // A renewal rewrites the kubeconfig, which must not be the cause of the next one.
    if (profile.authorization?.value.type !== 'oidc') this.#exhausted = false;
  }

  get #source(): string | undefined {
    return this.profile.authorization?.source ?? this.profile.certificate?.cert.source;
  }

  async credential(signal: AbortSignal): Promise<Credential> {
    const credential = await (this.login?.credential(this.profile.alias, signal) ?? this.stored());
    if (/[^\t -~]/.test(credential.authorization ?? '')) {
      throw invalidConfig(
        this.#source ?? '',
        'gives a token with a line break or another character that no token has',
      );
    }
    return credential;
  }

  /** The part of the credential that needs no login. */
  stored(): Promise<Credential> {
    if (!this.#read || Date.now() - this.#read.at > REREAD_MS) {
      const credential = readCredential(this.profile);
      this.#read = { credential, at: Date.now() };
      credential.catch(() => (this.#read = undefined));
    }
    return this.#read.credential;
  }

  /** After a 401: whether there is another credential to try. */
  async renew(refused: Credential, wasRenewed: boolean): Promise<boolean> {
    this.#read = undefined;
    if (wasRenewed) this.#exhausted = true;
    if (!this.login)
      return !wasRenewed && JSON.stringify(await this.stored()) !== JSON.stringify(refused);
    if (!this.#exhausted) this.login.discard(refused);
    return !this.#exhausted;
  }

  /** The server says only "Unauthorized". This says which credential it was, and where it is set. */
  explain(error: OpsError, { keyPair }: Credential): OpsError {
    const server = this.profile.server.value;
    if (!this.#source) {
      const hint = server.startsWith('http:')
        ? "As in kubectl, a kubeconfig's credentials are not sent over http://."
        : 'Give the cluster a credential.';
      return error.with({ hint }, `${server} needs a credential, and none was sent.`);
    }
    const expiry = keyPair && expiryOf(keyPair.cert);
    const expired =
      expiry &&
      expiry < new Date() &&
      `the client certificate expired on ${expiry.toISOString().slice(0, 10)}`;
    const message = `${server} did not accept the credential from ${this.#source}: ${expired || error.message}.`;
    return error.with({ hint: 'Log in again, or replace the credential.' }, message);
  }

  accepted(): void {
    this.#exhausted = false;
  }

  allowLogin(): void {
    this.#exhausted = false;
    this.login?.allow();
  }

  /** What must not be repeated from an answer. */
  secrets({ authorization }: Credential): string[] {
    const given = this.profile.authorization?.value;
    return [
      authorization?.replace(/^\S+ /, '') ?? '',
      given?.type === 'basic' ? given.password : '',
    ];
  }
}

async function readCredential({ authorization, certificate }: Identity): Promise<Credential> {
  const keyPair = certificate && (await readKeyPair(certificate));
  const given = authorization?.value;
  if (given?.type === 'basic')
    return { keyPair, authorization: basicAuthorization(`${given.username}:${given.password}`) };
  if (given?.type !== 'token') return { keyPair };
  const text = await readContent(given.token).catch((error: unknown) => {
    if (given.fallback) return given.fallback;
    throw error;
  });
  const token = text.trim();
  if (!token) throw invalidConfig(given.token.source, 'gives an empty token');
  const prefix = `${given.prefix.trim()} `;
  return { keyPair, authorization: token.startsWith(prefix) ? token : prefix + token };
}

export function impersonationHeaders({
  user,
  uid,
  groups,
  extra,
}: Impersonation): OutgoingHttpHeaders {
  // Node writes headers as Latin-1, and the server reads them as UTF-8.
  const wire = (text: string) => Buffer.from(text).toString('latin1');
  const headers: [string, readonly string[] | undefined][] = [
    ['Impersonate-User', user && [user.value]],
    ['Impersonate-Uid', uid && [uid.value]],
    ['Impersonate-Group', groups?.value],
  ];
  for (const [key, values] of Object.entries(extra?.value ?? {})) {
    headers.push([`Impersonate-Extra-${encodeURIComponent(key)}`, values]);
  }
  return Object.fromEntries(
    headers.flatMap(([name, values]) => (values?.length ? [[name, values.map(wire)]] : [])),
  );
}
