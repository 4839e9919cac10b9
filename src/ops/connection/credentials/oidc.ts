import pLimit from 'p-limit';
import { hideValues, OpsError, throwIfAborted, toOpsError } from '../../model';
import type { Request } from '../connection';
import { jwtClaimsOf, jsonObject, nonEmptyText } from '../content';
import type { Credential, Obtain } from './login';
import { OidcStore } from './oidc-store';
import type { FileOrText, OidcProvider, OidcTokens } from '../profile';
import { basicAuthorization } from '../server-url';

/** Sends one request to a URL that is not the cluster's, and gives the answer's text. */
export type Fetch = (
  url: string,
  ca: FileOrText | undefined,
  request: Omit<Request, 'path'>,
) => Promise<string>;

const LOG_IN_AGAIN = 'Log in again with the tool that wrote this kubeconfig.';
const LONGEST_RENEWAL_MS = 60_000;

/** kubectl's `oidc` auth provider. It is asked again when its token has expired or was refused. */
export function oidcLogin(
  provider: OidcProvider,
  fetch: Fetch,
  warn: (message: string) => void,
): Obtain {
  const store = new OidcStore(provider, warn);
  const inTurn = pLimit(1);
  let lastGiven: string | undefined;
  const isUsable = ({ idToken }: OidcTokens) =>
    !!idToken && idToken !== lastGiven && (credentialOf(idToken).expires ?? Infinity) > Date.now();
  const renew = async (newest: OidcTokens) =>
    isUsable(newest) ? newest : refresh({ ...provider, refreshToken: newest.refreshToken }, fetch);
  return ({ signal }) =>
    inTurn(async () => {
      throwIfAborted(signal);
      const isFirst = lastGiven === undefined && isUsable(provider);
      const { idToken = '' } = isFirst ? provider : await store.update(renew, signal);
      return credentialOf((lastGiven = idToken));
    });
}

function credentialOf(idToken: string): Credential {
  const expiry = jwtClaimsOf(idToken).exp;
  return {
    authorization: `Bearer ${idToken}`,
    expires: typeof expiry === 'number' ? expiry * 1000 : undefined,
  };
}

/** It cannot be cancelled: the provider would spend the refresh token, and the new one would be lost. */
async function refresh(provider: OidcProvider, fetch: Fetch): Promise<OidcTokens> {
  const signal = AbortSignal.timeout(LONGEST_RENEWAL_MS);
  const { issuer, clientId = '', clientSecret, refreshToken, ca } = provider;
  if (!issuer || !refreshToken) {
    throw new OpsError(
      'Unauthorized',
      'The OIDC id-token has expired or was refused, and the kubeconfig has no refresh-token and idp-issuer-url to renew it.',
      { hint: LOG_IN_AGAIN },
    );
  }
  try {
    const discovery = jsonObject(
      await fetch(`${issuer.replace(/\/$/, '')}/.well-known/openid-configuration`, ca, { signal }),
    );
    const endpoint = nonEmptyText(discovery?.token_endpoint);
    if (!endpoint) throw new Error('it names no token endpoint');
    const methods = discovery?.token_endpoint_auth_methods_supported;
    const inBody = Array.isArray(methods) && !methods.includes('client_secret_basic');
    const form = new URLSearchParams({
      grant_type: 'refresh_token',
      refresh_token: refreshToken,
      client_id: clientId,
    });
    const headers: Record<string, string> = { 'Content-Type': 'application/x-www-form-urlencoded' };
    if (clientSecret && inBody) form.set('client_secret', clientSecret);
    else if (clientSecret)
      headers.Authorization = basicAuthorization(
        [clientId, clientSecret].map(encodeURIComponent).join(':'),
      );
    const tokens = jsonObject(
      await fetch(endpoint, ca, { method: 'POST', headers, body: form.toString(), signal }),
    );
    const idToken = nonEmptyText(tokens?.id_token);
    if (!idToken) throw new Error('it gave no id_token');
    return { idToken, refreshToken: nonEmptyText(tokens?.refresh_token) ?? refreshToken };
  } catch (error) {
    const cause = hideValues(toOpsError(error).message, [refreshToken, clientSecret]);
    throw new OpsError(
      'Unauthorized',
      `The OIDC provider ${issuer} did not renew the token: ${cause}`,
      { hint: LOG_IN_AGAIN },
    );
  }
}
