import { messageOf, OpsError } from '../../model';
import { systemCode } from '../content';

const CHECK_NETWORK = 'Check the address, and any VPN, firewall or proxy on the way.';

const CAUSES: readonly { code: RegExp; words?: string; hint: string }[] = [
  {
    code: /^ECONNREFUSED$/,
    words: 'the connection was refused',
    hint: 'Check that it is running, and that the address and port are right.',
  },
  {
    code: /^(ENOTFOUND|EAI_)/,
    words: 'its name was not found',
    hint: 'Check the spelling, and whether it needs a VPN.',
  },
  { code: /^E(HOST|NET)UNREACH$/, words: 'there is no route to it', hint: CHECK_NETWORK },
  {
    code: /^CERT_HAS_EXPIRED$/,
    words: 'its certificate has expired',
    hint: "Have its certificate renewed, or check this machine's clock.",
  },
  {
    code: /^CERT_NOT_YET_VALID$/,
    words: 'its certificate is not valid yet',
    hint: "Check this machine's clock.",
  },
  {
    code: /ALTNAME/,
    hint: 'Use a name that the certificate lists, or set tls-server-name in the kubeconfig.',
  },
  {
    code: /ALERT.*(CERTIFICATE|UNKNOWN_CA)/,
    words: 'it did not accept the client certificate',
    hint: 'Check clientCert and clientKey.',
  },
  {
    code: /SELF_SIGNED|UNABLE_TO_(VERIFY|GET_ISSUER)|CERT_SIGNATURE|CERT_UNTRUSTED/,
    words: 'its certificate is not signed by a trusted authority',
    hint: "Set caCert to the authority's certificate. If the cluster was rebuilt, fetch its kubeconfig again.",
  },
  {
    code: /WRONG_VERSION_NUMBER|PACKET_LENGTH_TOO_LONG/,
    words: 'it does not speak TLS',
    hint: 'Check the port, or use an http:// URL.',
  },
  {
    code: /^ERR_HTTP2_/,
    hint: 'If a proxy or a load balancer mishandles HTTP/2, set the variable DISABLE_HTTP2, as for kubectl.',
  },
  { code: /^HPE_/, words: 'its answer is not HTTP', hint: 'Check the scheme and the port.' },
];

export function isConnectionLost(error: unknown): boolean {
  return /^(ECONNRESET|EPIPE|ERR_STREAM_PREMATURE_CLOSE|ERR_HTTP2_(STREAM|SESSION)_ERROR|NO_PING_ANSWER)$/.test(
    systemCode(error),
  );
}

/** Puts a socket's error into words. `peer` names what was being reached. */
export function networkFailure(error: unknown, peer: string): OpsError {
  if (error instanceof OpsError) return error;
  const code = systemCode(error);
  if (isConnectionLost(error)) {
    return new OpsError('Unreachable', `The connection to ${peer} was lost (${code}).`, {
      hint: CHECK_NETWORK,
    });
  }
  const cause = CAUSES.find((known) => known.code.test(code));
  const words = cause?.words ?? messageOf(error).trim().replace(/\.$/, '');
  return new OpsError('Unreachable', `Cannot reach ${peer}: ${words}${code && ` (${code})`}.`, {
    hint: cause?.hint ?? CHECK_NETWORK,
  });
}
