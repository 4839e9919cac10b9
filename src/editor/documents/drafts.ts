import { createHash, randomUUID } from 'node:crypto';
import { mkdir, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import pLimit from 'p-limit';
import * as vscode from 'vscode';
import { isSecret, onceFree, parseJson, stringifyJson, type KubeObject } from '../../ops';
import type { DocumentAddress } from './address';

export const DRAFT = 'Draft, not applied';

export function draftDecoration(): vscode.FileDecoration {
  return new vscode.FileDecoration('✎', DRAFT, new vscode.ThemeColor('list.warningForeground'));
}

/** An edit that has not been applied. */
interface Draft {
  /** What was saved. Text that is still unsaved is not here, as hot exit keeps it. */
  readonly content?: Buffer;
  /** The version that it is an edit of. */
  readonly base?: KubeObject;
}

/**
 * Where one document's draft outlives its tab and the window. The editor takes auto-saved text to
 * be safe, and so keeps no backup of its own. It is a file, as `workspaceState` is flushed late.
 * A Secret's file is empty, and only says that the editor's secret storage is worth asking.
 */
export class DraftSlot {
  readonly #file: string;
  readonly #secrets?: vscode.SecretStorage;
  readonly #inTurn = pLimit(1);

  constructor(context: vscode.ExtensionContext, address: DocumentAddress) {
    const identity = JSON.stringify(address);
    const folder = (context.storageUri ?? context.globalStorageUri).fsPath;
    this.#file = join(folder, 'drafts', createHash('sha256').update(identity).digest('hex'));
    this.#secrets = isSecret(address.object) ? context.secrets : undefined;
  }

  read(): Promise<Draft | undefined> {
    return this.#inTurn(async () => {
      const text = await this.#readFile();
      const stored = text === '' ? await this.#secrets?.get(this.#file) : text;
      if (!stored) return undefined;
      const { content, base } = parseJson(stored) as { content?: string; base?: KubeObject };
      return { content: content === undefined ? undefined : Buffer.from(content, 'base64'), base };
    });
  }

  write({ content, base }: Draft): Promise<void> {
    return this.#inTurn(async () => {
      const stored = stringifyJson({ content: content?.toString('base64'), base });
      await this.#secrets?.store(this.#file, stored);
      await mkdir(dirname(this.#file), { recursive: true });
      const partial = `${this.#file}.${randomUUID()}`;
      await writeFile(partial, this.#secrets ? '' : stored, { mode: 0o600 });
      await onceFree(() => rename(partial, this.#file));
    });
  }

  clear(): Promise<void> {
    return this.#inTurn(async () => {
      if ((await this.#readFile()) === '') await this.#secrets?.delete(this.#file);
      await onceFree(() => rm(this.#file, { force: true }));
    });
  }

  #readFile(): Promise<string | undefined> {
    return readFile(this.#file, 'utf8').catch(() => undefined);
  }
}
