import type * as vscode from 'vscode';
import { isSecret, parseJson, stringifyJson, type KubeObject } from '../../ops';
import type { DocumentAddress } from './address';

/** Text that Auto Save wrote, and that has not been applied. */
export interface Draft {
  readonly content: Buffer;
  /** The version that it is an edit of. */
  readonly base?: KubeObject;
}

/** Marks a draft that is in the editor's secret storage, so that no other document has to ask that. */
const KEPT_SECRET = 'secret';

/**
 * Where one document's draft outlives its tab and the window. The editor takes auto-saved text to
 * be safe, and so keeps no backup of its own.
 */
export class DraftSlot {
  readonly #name: string;
  readonly #secret: boolean;

  constructor(
    private readonly context: vscode.ExtensionContext,
    { cluster, object, key }: DocumentAddress,
  ) {
    this.#name = `draft.v1:${JSON.stringify([cluster, object.apiVersion, object.kind, object.namespace, object.name, key])}`;
    this.#secret = isSecret(object);
  }

  async read(): Promise<Draft | undefined> {
    const { workspaceState, secrets } = this.context;
    const entry = workspaceState.get<string>(this.#name);
    const stored = entry === KEPT_SECRET ? await secrets.get(this.#name) : entry;
    if (!stored) return undefined;
    const { content, base } = parseJson(stored) as { content: string; base?: KubeObject };
    return { content: Buffer.from(content, 'base64'), base };
  }

  async write({ content, base }: Draft): Promise<void> {
    const stored = stringifyJson({ content: content.toString('base64'), base });
    if (this.#secret) await this.context.secrets.store(this.#name, stored);
    await this.context.workspaceState.update(this.#name, this.#secret ? KEPT_SECRET : stored);
  }

  async clear(): Promise<void> {
    const { workspaceState, secrets } = this.context;
    if (workspaceState.get(this.#name) === KEPT_SECRET) await secrets.delete(this.#name);
    await workspaceState.update(this.#name, undefined);
  }
}
