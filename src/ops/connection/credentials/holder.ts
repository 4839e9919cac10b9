import { X509Certificate } from 'node:crypto';
import { jwtClaimsOf } from '../content';
import {
  fingerprint,
  type Authorization,
  type FileOrText,
  type Identity,
  type Sourced,
} from '../profile';

/** Whether two credentials stand for one user, as far as it shows without asking a server. */
export function haveOneHolder(before: Identity, after: Identity): boolean {
  const [was, is] = [before, after].map(({ authorization }) =>
    authorization?.value.type === 'oidc' ? authorization.value.provider : undefined,
  );
  // The first renewal gives a name to a user who had only a refresh token.
  if (was?.home && !was.idToken && fingerprint(was.home) === fingerprint(is?.home)) return true;
  return fingerprint(holderOf(before)) === fingerprint(holderOf(after));
}

function holderOf({ authorization, certificate }: Identity): unknown {
  return [
    authorization && authorizationHolder(authorization),
    certificate && certificateHolder(certificate.cert),
  ];
}

/** A secret that names nobody is taken to be the same user's while it is set in the same place. */
function authorizationHolder({ value: given, source }: Sourced<Authorization>): unknown {
  switch (given.type) {
    case 'token':
      return 'file' in given.token.value
        ? given.token
        : (subjectOf(given.token.value.text) ?? source);
    case 'oidc':
      return subjectOf(given.provider.idToken ?? '') ?? source;
    case 'basic':
      return { username: given.username };
    case 'exec':
      return given;
  }
}

function subjectOf(token: string): unknown {
  const { iss, sub } = jwtClaimsOf(token);
  return sub === undefined ? undefined : { iss, sub };
}

function certificateHolder({ value }: FileOrText): unknown {
  try {
    return 'file' in value ? value : new X509Certificate(value.text).subject;
  } catch {
    // Opening the alias says what is wrong with it.
    return value;
  }
}
