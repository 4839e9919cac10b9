import tls, { type ConnectionOptions, type SecureContextOptions } from 'node:tls';
import { publicAuthorities, readAuthority, type KeyPair } from '../credentials/tls-material';
import type { Proxy, ServerRoute } from '../profile';

type Peer = 'server' | 'proxy';

/**
 * Those of Go, and so of kubectl. Unless asked, desktop VS Code's BoringSSL offers neither Ed25519 nor
 * P-521. A name that it or OpenSSL does not know would fail every handshake.
 */
const SIGNATURES = [
  ...['ecdsa_secp256r1_sha256', 'ecdsa_secp384r1_sha384', 'ecdsa_secp521r1_sha512', 'ed25519'],
  ...['rsa_pss_rsae_sha256', 'rsa_pss_rsae_sha384', 'rsa_pss_rsae_sha512'],
  ...['rsa_pkcs1_sha256', 'rsa_pkcs1_sha384', 'rsa_pkcs1_sha512'],
].join(':');

/** What a route's handshakes need. Parsing certificates is slow, so it is done once for each CA. */
export class TlsOptions {
  readonly #built = new Map<Peer, { authority?: string; options: ConnectionOptions }>();

  constructor(
    private readonly route: ServerRoute,
    private readonly keyPair: KeyPair | undefined,
  ) {}

  async forServer(): Promise<ConnectionOptions> {
    const verifies = this.route.verifySsl?.value ?? true;
    const authority = verifies ? await readAuthority(this.route.ca) : undefined;
    return this.#once('server', authority, verifies, () => ({
      ...this.keyPair,
      ca: verifies ? (authority ?? publicAuthorities()) : undefined,
    }));
  }

  /** kubectl checks a proxy against the cluster's authority, and browsers against the public ones. */
  async forProxy(proxy: Proxy): Promise<ConnectionOptions> {
    const verifies = proxy.verifySsl && (this.route.verifySsl?.value ?? true);
    const authority = await readAuthority(this.route.ca);
    return this.#once('proxy', authority, verifies, () => ({
      ca: authority
        ? [authority, ...(publicAuthorities() ?? tls.rootCertificates)]
        : publicAuthorities(),
    }));
  }

  #once(
    peer: Peer,
    authority: string | undefined,
    verifies: boolean,
    material: () => SecureContextOptions,
  ): ConnectionOptions {
    const built = this.#built.get(peer);
    if (built && built.authority === authority) return built.options;
    const given = material();
    // As in Go, a certificate that is named as an authority is trusted, be it a root or not.
    const secureContext = tls.createSecureContext({
      ...given,
      sigalgs: SIGNATURES,
      allowPartialTrustChain: true,
    });
    // Node ignores `ca` beside a context, but without it VS Code may add the system's to the context.
    const options = { secureContext, ca: given.ca, rejectUnauthorized: verifies };
    this.#built.set(peer, { authority, options });
    return options;
  }
}
