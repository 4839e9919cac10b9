import type * as vscode from 'vscode';

/** An alias's token or password, with the server that it was entered for. */
interface Stored {
  readonly server: string;
  readonly secret: string;
}

const keyOf = (alias: string) => `credential.v1:${alias}`;

/** Gives nothing for another server, so that a changed `host` cannot collect the secret. */
export async function readSecret(
  storage: vscode.SecretStorage,
  alias: string,
  server: string,
): Promise<string | undefined> {
  const stored = JSON.parse((await storage.get(keyOf(alias))) ?? '{}') as Partial<Stored>;
  return stored.server === server ? stored.secret : undefined;
}

/** Without `stored`, it forgets the alias's secret. */
export async function writeSecret(
  storage: vscode.SecretStorage,
  alias: string,
  stored?: Stored,
): Promise<void> {
  await (stored
    ? storage.store(keyOf(alias), JSON.stringify(stored))
    : storage.delete(keyOf(alias)));
}
