import type { Disposable } from '../../model';
import { Authenticator } from './authenticator';
import { runPlugin } from './exec-plugin';
import type { ConnectionHost } from '../host';
import { permitted } from './kuberc';
import { Login, type Obtain } from './login';
import { oidcLogin, type Fetch } from './oidc';
import { fingerprint, type Profile } from '../profile';
import { chooseProxy } from '../settings/proxy';
import { parseUrl } from '../server-url';
import { HttpTransport } from '../transport/transport';

/** One `Login` for each identity, however many aliases use it. */
export class Logins implements Disposable {
  readonly #logins = new Map<string, Login>();

  constructor(private readonly host: ConnectionHost) {}

  dispose(): void {
    for (const login of this.#logins.values()) login.dispose();
  }

  loginFor(profile: Profile): Login | undefined {
    const given = profile.authorization?.value;
    if (given?.type === 'oidc')
      return this.#shared(
        [given],
        oidcLogin(given.provider, this.#fetch, (message) => this.host.warn(message)),
      );
    if (given?.type !== 'exec') return undefined;
    const told = given.plugin.clusterInfo && [profile.server, profile.ca, profile.proxy];
    return this.#shared([given, told], async (attempt) =>
      runPlugin(await permitted(given.plugin, this.host), profile, this.host, attempt),
    );
  }

  #shared(identity: unknown, obtain: Obtain): Login {
    const key = fingerprint(identity);
    const login = this.#logins.get(key) ?? new Login(obtain);
    this.#logins.set(key, login);
    return login;
  }

  readonly #fetch: Fetch = async (address, ca, request) => {
    const source = "the OIDC provider's URL";
    const url = parseUrl({ value: address, source }, ['https', 'http']);
    const proxy = chooseProxy(url.origin, {}, undefined, this.host);
    const profile = {
      alias: 'OIDC',
      server: { value: url.origin, source },
      ca,
      proxy,
      impersonation: {},
    };
    const done = new AbortController();
    const transport = new HttpTransport(profile, new Authenticator(profile), done.signal, (line) =>
      this.host.log(line),
    );
    try {
      return (await transport.request({ ...request, path: url.pathname + url.search })).text;
    } finally {
      done.abort();
    }
  };
}
