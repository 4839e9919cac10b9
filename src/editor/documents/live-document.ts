import { isUtf8 } from 'node:buffer';
import * as vscode from 'vscode';
import { isSecret, rebaseVersion, sameKind, type Disposable, type KubeObject } from '../../ops';
import type { Services } from '../window/services';
import type { DocumentAddress } from './address';
import { contentOf, isTextOf } from './content';
import { DraftSlot } from './drafts';
import { LiveObject } from './live-object';
import { Reloads, type Crossing, type Provenance } from './reloads';

/** The editor can have a few reads under way, and take the text of any of them. */
const READS_REMEMBERED = 3;

/** Text that the editor saves, and the version that it is an edit of. */
export interface DocumentEdit {
  readonly content: Buffer;
  readonly base?: KubeObject;
}

type Read = DocumentEdit & Provenance & { readonly isDraft?: true };

/** One live document: the server's version, the version being edited, and any draft of the edit. */
export class LiveDocument implements Disposable {
  readonly object: LiveObject;
  /** The version that the text in the editor started from. */
  base?: KubeObject;
  /** The server's version in the last clash, once the user has chosen to write over it. */
  overruled?: KubeObject;
  draft?: Read;
  /** Settles once the writes to the cluster that outlast their saves have ended. */
  applying: Promise<void> = Promise.resolve();
  /** The user has asked to see a Secret's values. */
  revealed = false;
  /** Undo has brought back Secret values that the user had hidden. */
  exposed = false;
  /** The editor reads a file again only if this has grown. */
  mtime = Date.now();

  readonly #slot: DraftSlot;
  readonly #restored: Promise<void>;
  readonly #reloads = new Reloads();
  #reads: Read[] = [];
  #text?: string;
  #textIsRevealed = false;
  /** The text of `base`. Saving it again is no edit. */
  #unedited?: Buffer;
  /** The base that the slot holds. */
  #keptBase?: KubeObject;

  constructor(
    services: Services,
    readonly uri: vscode.Uri,
    readonly address: DocumentAddress,
    private readonly onChange: (document: LiveDocument) => void,
  ) {
    this.object = new LiveObject(services, address, () => this.refresh());
    this.#slot = new DraftSlot(services.context, address);
    this.#restored = this.#restore();
  }

  async #restore(): Promise<void> {
    const draft = await this.#slot.read();
    if (!draft) return;
    const { content, base } = draft;
    this.draft = content && { content, base, revealed: false, isDraft: true };
    this.base = this.#keptBase = base;
    this.onChange(this);
  }

  get textDocument(): vscode.TextDocument | undefined {
    return vscode.workspace.textDocuments.find(({ uri }) => uri.toString() === this.uri.toString());
  }

  get edited(): boolean {
    return this.draft !== undefined || this.textDocument?.isDirty === true;
  }

  /** Rejects if there is nothing to show. It asks the server only for a first version. */
  async load(): Promise<void> {
    await this.#restored;
    if (!this.draft && !this.object.latest) await this.object.fetch();
  }

  async whyReadOnly(): Promise<string | undefined> {
    const cluster = await this.object.cluster();
    if ((await cluster.connection.protection()) === 'readOnly') return 'the cluster is read-only';
    const { object, key } = this.address;
    const resource = cluster.discovery.known.find((each) => sameKind(each, object));
    if (resource && !resource.verbs.includes('update')) return 'this kind cannot be changed';
    const { latest } = this.object;
    if (!key || !latest) return undefined;
    if (latest.immutable === true) return `this ${object.kind} is immutable`;
    // The editor would replace the bytes that it cannot decode.
    return isUtf8(contentOf(latest, { key })) ? undefined : 'this value is not text';
  }

  async read(): Promise<Buffer> {
    await this.#restored;
    const read = this.draft ?? this.#present(await this.object.current());
    this.#reads = [read, ...this.#reads].slice(0, READS_REMEMBERED);
    // A key's text can stay the same from one version to the next, and then no event follows.
    if (this.textDocument) this.noticeText(this.textDocument.getText());
    return read.content;
  }

  #present(base: KubeObject): Read {
    const { revealed } = this;
    return { content: contentOf(base, { key: this.address.key, revealed }), base, revealed };
  }

  /** Keeps `base` the version that the text in the editor is an edit of. */
  noticeText(text: string, reason?: vscode.TextDocumentChangeReason): void {
    const before = this.#text ?? text;
    this.#text = text;
    if (reason === vscode.TextDocumentChangeReason.Undo)
      this.#cross(this.#reloads.noticeUndo(before, text));
    else if (reason === vscode.TextDocumentChangeReason.Redo)
      this.#cross(this.#reloads.noticeRedo(before, text));
    else this.#takeRead(before, text);
  }

  #cross(crossing: Crossing | undefined): void {
    if (!crossing) return;
    this.base = rebaseVersion(this.base, crossing.from.base, crossing.to.base);
    this.#textIsRevealed = crossing.to.revealed;
    this.exposed = crossing.to.revealed && !this.revealed;
  }

  /** The editor drops what it read if the user has started to type, so a read alone moves nothing. */
  #takeRead(before: string, text: string): void {
    if (before !== text) this.#reloads.noticeEdit();
    const index = this.#reads.findIndex(({ content }) => isTextOf(content, text));
    const taken = this.#reads[index];
    if (!taken) return;
    const { base, revealed, content } = taken;
    const from = { base: this.base, revealed: this.#textIsRevealed };
    if (before !== text) this.#reloads.noticeReload(before, text, { from, to: { base, revealed } });
    this.base = base;
    this.#textIsRevealed = revealed;
    this.exposed = false;
    if (!taken.isDraft) this.#unedited = content;
    this.#reads.length = index;
  }

  /** Hot exit keeps unsaved text, but not the version that it is an edit of. */
  async keepBase(): Promise<void> {
    const { draft } = this;
    const bases = [
      ...(draft ? [draft.base] : []),
      ...(this.textDocument?.isDirty ? [this.base] : []),
    ];
    // Either text may be the one that comes back, so where their bases differ, none is right.
    const base = bases[0] === bases.at(-1) ? bases[0] : undefined;
    if (base === this.#keptBase) return;
    this.#keptBase = base;
    await (draft || base
      ? this.#slot.write({ content: draft?.content, base })
      : this.#slot.clear());
  }

  async keepDraft({ content, base }: DocumentEdit): Promise<void> {
    if (this.exposed || this.#unedited?.equals(content)) return this.dropDraft();
    this.draft = { content, base, revealed: this.#textIsRevealed, isDraft: true };
    this.#keptBase = base;
    await this.#slot.write({ content, base });
    this.onChange(this);
  }

  async dropDraft(): Promise<void> {
    this.draft = this.#keptBase = undefined;
    await this.#slot.clear();
    this.refresh();
  }

  /** `content` is on the server now, and whatever the user types next is an edit of `mine`. */
  async noticeApplied({ content, base }: DocumentEdit, mine: KubeObject): Promise<void> {
    // Undo may have moved the base while the save was under way.
    this.base = base === this.base ? mine : rebaseVersion(mine, base, this.base);
    this.#unedited = content;
    this.#reads = [];
    // The write stands even if this read fails, and the watch then brings the new version.
    await this.object.fetch().catch(() => (this.object.latest = mine));
    // A Secret's draft is what was applied, or what has been typed since.
    const later = isSecret(this.address.object) && this.draft;
    await (later ? this.keepDraft({ content: later.content, base: this.base }) : this.dropDraft());
  }

  setRevealed(revealed: boolean): void {
    this.revealed = revealed;
    this.refresh();
  }

  refresh(): void {
    this.mtime = Math.max(Date.now(), this.mtime + 1);
    this.onChange(this);
  }

  dispose(): void {
    this.object.dispose();
  }
}
