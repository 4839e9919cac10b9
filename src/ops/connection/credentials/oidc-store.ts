// Many providers take a refresh token only once, so the new one must go where all who use it look.
import { createHash } from 'node:crypto';
import { readFile, realpath, rm, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { decodeText, messageOf } from '../../model';
import { jsonObject, jwtClaimsOf, nonEmptyText, systemCode } from '../content';
import { parseKubeconfig } from '../kubeconfig/kubeconfig';
import { withTokens } from '../kubeconfig/token-edit';
import { oidcProviderOf } from '../kubeconfig/user';
import { replaceContent, takeTurn } from '../kubeconfig/writing';
import type { OidcProvider, OidcTokens } from '../profile';

const MOST_WRITES = 5;

/** The newest tokens of one user: in their kubeconfig, or in memory where that cannot be written. */
export class OidcStore {
  #newest: OidcTokens;
  /** What the kubeconfig had when it was last read. */
  #inFile: OidcTokens;
  #hasWarned = false;

  constructor(
    private readonly provider: OidcProvider,
    private readonly warn: (message: string) => void,
  ) {
    this.#newest = this.#inFile = provider;
  }

  /** Gives `renew` the newest tokens while no other window renews, and stores what it gives back. */
  async update(
    renew: (newest: OidcTokens) => Promise<OidcTokens>,
    signal: AbortSignal,
  ): Promise<OidcTokens> {
    const { home } = this.provider;
    if (!home) return (this.#newest = await renew(this.#newest));
    const realPath = await realpath(home.file).catch(() => home.file);
    const turn = await takeTurn(realPath, signal);
    try {
      const inFile = await readFile(home.file)
        .then((bytes) => this.#tokensIn(bytes, home))
        .catch(() => undefined);
      if (inFile && !areSame(inFile, this.#inFile)) this.#newest = this.#inFile = inFile;
      // They are put here first, so that a kill or a failed write leaves them for the next renewal.
      const spare = `${realPath}.kubeops-${digestOf(this.#inFile)}`;
      const tokens = (this.#newest = await renew((await readSpare(spare)) ?? this.#newest));
      if (areSame(tokens, this.#inFile)) return tokens;
      const { idToken, refreshToken } = tokens;
      const json = JSON.stringify({ idToken, refreshToken });
      await writeFile(spare, json, { mode: 0o600 }).catch(() => rm(spare).catch(() => undefined));
      await this.#write(tokens, home).then(
        () => rm(spare, { force: true }),
        (error: unknown) => this.#warnOnce(home.file, error),
      );
      return tokens;
    } finally {
      turn.dispose();
    }
  }

  async #write(tokens: OidcTokens, home: Home): Promise<void> {
    for (let writes = 0; writes < MOST_WRITES; writes++) {
      const before = await readFile(home.file);
      // Someone has logged in or out meanwhile, and that stands.
      if ((await this.#tokensIn(before, home))?.refreshToken !== this.#inFile.refreshToken) return;
      const after = await withTokens(before, home.user, tokens);
      const written = await this.#tokensIn(after, home).catch(() => undefined);
      if (!written || !areSame(written, tokens)) throw new Error('its layout is too unusual');
      if (await replaceContent(home.file, before, after)) return;
    }
    throw new Error('another program keeps changing it');
  }

  /** Nothing if the name has come to stand for someone else. */
  async #tokensIn(bytes: Buffer, { file, user }: Home): Promise<OidcTokens | undefined> {
    const config = await parseKubeconfig(decodeText(bytes), file, { folder: dirname(file) });
    if (config.isBlank) throw new Error('it is empty');
    const entry = config.users.get(user);
    const [now, known] = [entry && oidcProviderOf(entry), this.provider];
    if (!now || now.issuer !== known.issuer || now.clientId !== known.clientId) return undefined;
    const [subject, other] = [now, known].map(({ idToken = '' }) => jwtClaimsOf(idToken).sub);
    return (subject ?? other) === (other ?? subject) ? now : undefined;
  }

  #warnOnce(file: string, error: unknown): void {
    if (this.#hasWarned || this.#newest.refreshToken === this.#inFile.refreshToken) return;
    this.#hasWarned = true;
    this.warn(
      `The renewed OIDC token could not be written to ${file} (${systemCode(error) || messageOf(error)}). You may have to log in again for kubectl.`,
    );
  }
}

type Home = NonNullable<OidcProvider['home']>;

function areSame(a: OidcTokens, b: OidcTokens): boolean {
  return a.idToken === b.idToken && a.refreshToken === b.refreshToken;
}

/** Tokens that were put aside belong to the one that they replace, and to no later login. */
function digestOf({ refreshToken = '' }: OidcTokens): string {
  return createHash('sha256').update(refreshToken).digest('hex').slice(0, 16);
}

async function readSpare(file: string): Promise<OidcTokens | undefined> {
  const kept = jsonObject(await readFile(file, 'utf8').catch(() => ''));
  return (
    kept && { idToken: nonEmptyText(kept.idToken), refreshToken: nonEmptyText(kept.refreshToken) }
  );
}
