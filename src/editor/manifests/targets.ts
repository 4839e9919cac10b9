import * as vscode from 'vscode';
import { targetOfFile, type Destination, type FileTarget, type TargetChoice } from '../../ops';
import { FileWatcher } from '../window/file-watcher';
import type { Services } from '../window/services';
import { Applications } from '../applications/applications';
import { followingFiles } from './moves';
import { ruleFor, RULES_SETTING } from './rules';
import { StoredByFile } from './stored-by-file';

export class FileTargets implements vscode.Disposable {
  readonly #choices: StoredByFile<TargetChoice>;
  readonly #changed = new vscode.EventEmitter<void>();
  readonly #registrations: vscode.Disposable;

  readonly onDidChange = this.#changed.event;

  constructor(private readonly services: Services) {
    this.#choices = new StoredByFile(services.context.workspaceState, 'fileTarget.v1');
    this.#registrations = vscode.Disposable.from(
      this.#changed,
      services.onDidChangeClusters(() => this.#changed.fire()),
      vscode.workspace.onDidGrantWorkspaceTrust(() => this.#changed.fire()),
      vscode.workspace.onDidChangeConfiguration((event) => {
        if (event.affectsConfiguration(RULES_SETTING)) this.#changed.fire();
      }),
      services.use(Applications).onDidChange(() => this.#changed.fire()),
      // A copy goes where its original does, but nobody asked for it to be applied on save.
      followingFiles(
        services.use(FileWatcher),
        this.#choices,
        () => this.#changed.fire(),
        ({ destination }) => ({ destination }),
      ),
    );
  }

  /** Undefined if nothing says where the file goes. */
  of(uri: vscode.Uri): FileTarget | undefined {
    const choice = this.#choices.get(uri.toString());
    const rule = ruleFor(uri);
    const environment = this.services.use(Applications).environmentOf(uri);
    // Every open file is asked about, and most must not cause `ops/project` to be loaded.
    if (!choice && !rule && !environment) return undefined;
    return targetOfFile(uri.fsPath, choice ?? {}, rule, environment);
  }

  /** Turns apply-on-save off, as nobody asked for it on the new destination. */
  choose(uri: vscode.Uri, destination: Destination): Promise<void> {
    return this.#store(uri, { destination });
  }

  setOnSave(uri: vscode.Uri, onSave: boolean): Promise<void> {
    return this.#store(uri, { ...this.#choices.get(uri.toString()), onSave });
  }

  forget(uri: vscode.Uri): Promise<void> {
    return this.#store(uri, undefined);
  }

  async #store(uri: vscode.Uri, choice: TargetChoice | undefined): Promise<void> {
    await this.#choices.set(uri.toString(), choice);
    this.#changed.fire();
  }

  dispose(): void {
    this.#registrations.dispose();
  }
}
