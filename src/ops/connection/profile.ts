import { OpsError } from '../model';
import type { PrometheusSetting } from './settings/prometheus';

/** A value, and words that say where it was set: `K8S_AUTH_HOST`. */
export interface Sourced<T> {
  readonly value: T;
  readonly source: string;
}

/** A file is read each time that it is needed, since its content may rotate. */
export type FileOrText = Sourced<{ readonly file: string } | { readonly text: string }>;

export interface ExecPlugin {
  readonly apiVersion: string;
  readonly command: string;
  readonly args: readonly string[];
  readonly env: Readonly<Record<string, string>>;
  readonly installHint?: string;
  readonly needsTerminal: boolean;
  /** Present when the plugin asks to be told about the cluster. */
  readonly clusterInfo?: { readonly config?: unknown };
}

export interface OidcTokens {
  readonly idToken?: string;
  readonly refreshToken?: string;
}

export interface OidcProvider extends OidcTokens {
  readonly issuer?: string;
  readonly clientId?: string;
  readonly clientSecret?: string;
  readonly ca?: FileOrText;
  /** Where its tokens are written. An inline kubeconfig has no such place. */
  readonly home?: { readonly file: string; readonly user: string };
}

export type Authorization =
  | {
      readonly type: 'token';
      readonly token: FileOrText;
      readonly prefix: string;
      /** For while the token's file cannot be read. */
      readonly fallback?: string;
    }
  | { readonly type: 'basic'; readonly username: string; readonly password: string }
  | { readonly type: 'exec'; readonly plugin: ExecPlugin }
  | { readonly type: 'oidc'; readonly provider: OidcProvider };

export interface ClientCertificate {
  readonly cert: FileOrText;
  readonly key: FileOrText;
}

export interface Identity {
  readonly authorization?: Sourced<Authorization>;
  readonly certificate?: ClientCertificate;
}

export interface Impersonation {
  readonly user?: Sourced<string>;
  readonly uid?: Sourced<string>;
  readonly groups?: Sourced<readonly string[]>;
  readonly extra?: Sourced<Readonly<Record<string, readonly string[]>>>;
}

export interface Proxy {
  readonly url: string;
  readonly headers: Readonly<Record<string, string>>;
  readonly verifySsl: boolean;
}

/** How to reach a server and know that it is the right one. */
export interface ServerRoute {
  /** The normalised URL. */
  readonly server: Sourced<string>;
  readonly ca?: FileOrText;
  readonly verifySsl?: Sourced<boolean>;
  readonly tlsServerName?: Sourced<string>;
  readonly proxy?: Sourced<Proxy>;
  readonly disableHttp2?: boolean;
}

/** The context with which another program reaches an alias's server, and logs in as the alias does. */
export interface KubeContext {
  readonly name: string;
  /** The value for `KUBECONFIG`. */
  readonly files: string;
  /** The file that has the context, if kubectl would not look there by itself. */
  readonly ownFile?: string;
  /** What the alias asks for on top of the context. */
  readonly impersonation?: { readonly user?: string; readonly groups?: readonly string[] };
}

/** All that an alias resolves to, as plain data. */
export interface Profile extends ServerRoute, Identity {
  readonly alias: string;
  readonly kubeconfig?: Sourced<string>;
  readonly context?: Sourced<string>;
  /** The one of the kubeconfig's files that defines the context. */
  readonly contextFile?: string;
  readonly kubeContext?: KubeContext;
  readonly impersonation: Impersonation;
  /** They have had their effect on `proxy`, and are kept for the report. */
  readonly proxyFields?: {
    readonly noProxy?: Sourced<readonly string[]>;
    readonly proxyHeaders?: Sourced<Readonly<Record<string, string>>>;
  };
  readonly namespace?: Sourced<string>;
  readonly namespaces?: Sourced<readonly string[]>;
  readonly prometheus?: Sourced<PrometheusSetting>;
}

export function sourced<T>(value: T | undefined, source: string): Sourced<T> | undefined {
  return value === undefined ? undefined : { value, source };
}

/** `problem` continues a sentence whose subject is the source. */
export function invalidConfig(source: string, problem: string, hint?: string): OpsError {
  const subject = source.replace(
    /^(the|context) /,
    (word) => word.charAt(0).toUpperCase() + word.slice(1),
  );
  return new OpsError('InvalidConfig', `${subject} ${problem}.`, { hint });
}

/** Equal for two values that differ only in where their parts were set. */
export function fingerprint(value: unknown): string {
  return JSON.stringify(value, (key, item: unknown) => (key === 'source' ? undefined : item));
}
