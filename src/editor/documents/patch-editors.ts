import * as vscode from 'vscode';
import {
  defaultPatchType,
  describeRef,
  type Cluster,
  type PatchOptions,
  type Ref,
} from '../../ops';
import { commandLink } from '../ui/notify';
import { labelOf, withoutIcons } from '../ui/text';
import type { Services } from '../window/services';
import { UNTITLED_SECRET_SCHEME } from '../window/subject';
import { NewDocuments } from './new-documents';

interface PatchEditor {
  readonly document: vscode.TextDocument;
  /** The target, with the cluster's `key`. */
  readonly target: Ref;
  readonly title: string;
  readonly options: PatchOptions;
}

/** Untitled documents in which a longer patch is written. Each belongs to one object. */
export class PatchEditors implements vscode.Disposable {
  readonly #editors = new Map<string, PatchEditor>();
  readonly #changed = new vscode.EventEmitter<void>();
  readonly #registrations = vscode.Disposable.from(
    this.#changed,
    vscode.languages.registerCodeLensProvider(
      [{ scheme: 'untitled' }, { scheme: UNTITLED_SECRET_SCHEME }],
      {
        onDidChangeCodeLenses: this.#changed.event,
        provideCodeLenses: ({ uri }) => this.#lenses(uri),
      },
    ),
    vscode.workspace.onDidCloseTextDocument(({ uri, isClosed }) => {
      // A change of language is reported as a close too. The name of a closed one is used again.
      if (isClosed && this.#editors.delete(uri.toString())) this.#publish();
    }),
  );

  constructor(private readonly services: Services) {}

  async open(cluster: Cluster, ref: Ref, options: PatchOptions): Promise<void> {
    const title = `Patch ${describeRef(ref)} on ${await labelOf(cluster)}`;
    const content = [
      `# ${title}`,
      `# Write the fields to change, as a ${options.patchType ?? defaultPatchType(ref, {})} patch. null removes a field.`,
      '# A list of operations, such as "- {op: remove, path: /spec/paused}", is a JSON patch.',
      '',
    ].join('\n');
    const document = await this.services
      .use(NewDocuments)
      .open(ref, `Patch of ${ref.name}`, content);
    this.#editors.set(document.uri.toString(), {
      document,
      target: { ...ref, cluster: cluster.key },
      title,
      options,
    });
    this.#publish();
    const end = document.positionAt(content.length);
    await vscode.window.showTextDocument(document, {
      selection: new vscode.Range(end, end),
      preview: false,
    });
  }

  find(uri: vscode.Uri | undefined): PatchEditor | undefined {
    return uri && this.#editors.get(uri.toString());
  }

  #lenses(uri: vscode.Uri): vscode.CodeLens[] {
    const editor = this.find(uri);
    if (!editor) return [];
    const title = `Preview and ${withoutIcons(editor.title)}`;
    return [
      new vscode.CodeLens(new vscode.Range(0, 0, 0, 0), commandLink(title, 'sendPatch', uri)),
    ];
  }

  #publish(): void {
    const paths = [...this.#editors.values()].map(({ document }) => document.uri.path);
    void vscode.commands.executeCommand('setContext', 'kubeops.patchEditors', paths);
    this.#changed.fire();
  }

  dispose(): void {
    this.#registrations.dispose();
  }
}
