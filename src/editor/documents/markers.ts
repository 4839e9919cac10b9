import * as vscode from 'vscode';
import { DATA_KINDS, describeManager, directManagerOf, isAmong, isSecret } from '../../ops';
import type { Services } from '../window/services';
import { OBJECT_SCHEME } from '../window/subject';
import { labelOf, withoutIcons } from '../ui/text';
import { DRAFT, draftDecoration } from './drafts';
import type { LiveDocument } from './live-document';
import { LiveDocuments } from './live-documents';

const TOP = new vscode.Range(0, 0, 0, 0);

/** Says what state a live document is in: above its first line, on its tab and in the status bar. */
export class DocumentMarkers implements vscode.Disposable {
  readonly #documents: LiveDocuments;
  readonly #status = vscode.window.createStatusBarItem(
    'kubeops.draft',
    vscode.StatusBarAlignment.Left,
  );
  readonly #lensesChanged = new vscode.EventEmitter<void>();
  readonly #registrations: vscode.Disposable;

  constructor(services: Services) {
    const documents = services.use(LiveDocuments);
    this.#documents = documents;
    Object.assign(this.#status, {
      name: 'Kube Ops: Draft',
      text: `$(edit) ${DRAFT}`,
      tooltip: 'This edit is not on the cluster yet. To apply it, click here or use File > Save.',
      command: 'kubeops.applyDraft',
      backgroundColor: new vscode.ThemeColor('statusBarItem.warningBackground'),
    });
    this.#registrations = vscode.Disposable.from(
      this.#status,
      this.#lensesChanged,
      vscode.languages.registerCodeLensProvider(
        { scheme: OBJECT_SCHEME },
        {
          onDidChangeCodeLenses: this.#lensesChanged.event,
          provideCodeLenses: ({ uri }) => lensesOf(documents.find(uri)),
        },
      ),
      vscode.window.registerFileDecorationProvider({
        onDidChangeFileDecorations: documents.onDidChange,
        provideFileDecoration: (uri) => decorationOf(documents.find(uri)),
      }),
      vscode.window.onDidChangeActiveTextEditor(() => this.#showStatus()),
      documents.onDidChange(() => {
        this.#lensesChanged.fire();
        this.#showStatus();
      }),
    );
  }

  #showStatus(): void {
    if (this.#documents.find(vscode.window.activeTextEditor?.document.uri)?.draft)
      this.#status.show();
    else this.#status.hide();
  }

  dispose(): void {
    this.#registrations.dispose();
  }
}

function decorationOf(document: LiveDocument | undefined): vscode.FileDecoration | undefined {
  if (document?.draft) return draftDecoration();
  if (document?.object.deleted)
    return new vscode.FileDecoration('✕', 'Deleted', new vscode.ThemeColor('list.errorForeground'));
  return undefined;
}

async function lensesOf(document: LiveDocument | undefined): Promise<vscode.CodeLens[]> {
  if (!document) return [];
  const { uri, address, draft, revealed } = document;
  const action = (title: string, id: string) => ({
    title,
    command: `kubeops.${id}`,
    arguments: [uri],
  });
  const commands: vscode.Command[] = [{ title: await stateOf(document), command: '' }];
  const manager = document.object.latest && directManagerOf(document.object.latest);
  if (manager)
    commands.push({ title: withoutIcons(`Managed by ${describeManager(manager)}`), command: '' });
  if (draft) commands.push(action('Apply', 'applyDraft'), action('Discard', 'discardDraft'));
  if (address.key === undefined && isSecret(address.object)) {
    commands.push(
      revealed ? action('Hide Values', 'hideSecret') : action('Reveal Values', 'revealSecret'),
    );
  }
  if (address.key === undefined && isAmong(address.object, DATA_KINDS)) {
    commands.push(action('Open a Key…', 'openKey'));
  }
  return commands.map((command) => new vscode.CodeLens(TOP, command));
}

async function stateOf(document: LiveDocument): Promise<string> {
  const { deleted, trouble } = document.object;
  const cluster = await document.object.cluster().catch(() => undefined);
  const where = withoutIcons(cluster ? await labelOf(cluster) : document.address.cluster);
  if (deleted) return `Deleted from ${where}`;
  if (document.draft) return `${DRAFT} to ${where}`;
  if (trouble) return `Not following ${where}: ${withoutIcons(trouble.message)}`;
  const readOnly = cluster && (await document.whyReadOnly());
  if (readOnly) return `Live on ${where}. It cannot be edited: ${readOnly}`;
  const lost = isSecret(document.address.object) ? ', and undo cannot bring back old values' : '';
  return `Live on ${where}. Saving writes to the cluster${lost}`;
}
