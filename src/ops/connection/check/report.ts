import type { ErrorCode } from '../../model';
import type { Authorization, FileOrText, Profile, Sourced } from '../profile';

export interface FieldReport {
  readonly field: string;
  /** Never a credential. */
  readonly value: string;
  readonly source: string;
}

export interface StepReport {
  readonly step: 'Settings' | 'Name lookup' | 'TCP' | 'TLS' | 'Identity' | 'Version';
  readonly ok: boolean;
  readonly detail: string;
  readonly code?: ErrorCode;
  /** What to do about a failure. */
  readonly hint?: string;
}

export interface ConnectionReport {
  readonly cluster: string;
  readonly server?: string;
  /** Absent while the check is under way. */
  readonly ok?: boolean;
  readonly fields: readonly FieldReport[];
  /** They end at the first failure. */
  readonly steps: readonly StepReport[];
}

const HIDDEN = '(hidden)';

/** Each value in force, and where it was set. */
export function describeFields(profile: Profile): FieldReport[] {
  const { impersonation, certificate } = profile;
  return [
    row('kubeconfig', profile.kubeconfig, String),
    row('context', profile.context, String),
    row('host', profile.server, String),
    row('credential', profile.authorization, describeAuthorization),
    row('clientCert', certificate?.cert, describeContent),
    row('clientKey', certificate?.key, describeContent),
    row('caCert', profile.ca, describeContent),
    row('verifySsl', profile.verifySsl, String),
    row('tls-server-name', profile.tlsServerName, String),
    row('proxy', profile.proxy, ({ url }) => `${new URL(url).protocol}//${new URL(url).host}`),
    row(
      'proxyHeaders',
      profile.proxyFields?.proxyHeaders,
      (headers) => `${Object.keys(headers).join(', ')} ${HIDDEN}`,
    ),
    row('noProxy', profile.proxyFields?.noProxy, commas),
    row('impersonateUser', impersonation.user, String),
    row('impersonateGroups', impersonation.groups, commas),
    row('namespace', profile.namespace, String),
    row('namespaces', profile.namespaces, commas),
  ].flat();
}

function row<T>(
  field: string,
  given: Sourced<T> | undefined,
  show: (value: T) => string,
): FieldReport[] {
  return given ? [{ field, value: show(given.value), source: given.source }] : [];
}

function commas(items: readonly string[]): string {
  return items.join(', ');
}

function describeContent(content: FileOrText['value']): string {
  return 'file' in content ? content.file : '(inline)';
}

function describeAuthorization(given: Authorization): string {
  switch (given.type) {
    case 'token':
      return 'file' in given.token.value ? `token in ${given.token.value.file}` : `token ${HIDDEN}`;
    case 'basic':
      return `user ${given.username}, password ${HIDDEN}`;
    case 'exec':
      return `plugin ${given.plugin.command}`;
    case 'oidc':
      return `OIDC token ${HIDDEN} from ${given.provider.issuer ?? 'an unnamed issuer'}`;
  }
}
