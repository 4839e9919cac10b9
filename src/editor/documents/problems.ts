import * as vscode from 'vscode';
import { locateServerMessages, hasCode, reasonOf, scanManifests } from '../../ops';
import { diagnostic } from '../manifests/problems';

/** Marks the lines that a live document's save was refused for, until its text changes. */
export class SaveProblems implements vscode.Disposable {
  readonly #problems = vscode.languages.createDiagnosticCollection('kubeops-save');
  readonly #stopping = new AbortController();
  readonly #registrations = vscode.Disposable.from(
    this.#problems,
    vscode.workspace.onDidCloseTextDocument(({ uri }) => this.#problems.delete(uri)),
    vscode.workspace.onDidChangeTextDocument(({ document: { uri }, contentChanges }) => {
      if (contentChanges.length > 0 && this.#problems.has(uri)) this.#problems.delete(uri);
    }),
  );

  async report(document: vscode.TextDocument, saved: string, error: unknown): Promise<void> {
    const diagnostics = await diagnosticsOf(document, saved, error, this.#stopping.signal);
    if (!document.isClosed && document.getText() === saved)
      this.#problems.set(document.uri, diagnostics);
  }

  dispose(): void {
    this.#stopping.abort();
    this.#registrations.dispose();
  }
}

async function diagnosticsOf(
  document: vscode.TextDocument,
  text: string,
  error: unknown,
  signal: AbortSignal,
): Promise<vscode.Diagnostic[]> {
  if (!hasCode(error, 'InvalidManifest', 'Rejected')) return [];
  if (error.location) {
    const line = Math.min(error.location.line, document.lineCount) - 1;
    return [diagnostic(document.lineAt(line).range, reasonOf(error), 'error')];
  }
  const outcome = error.outcomes?.[0];
  const manifest = outcome && (await scanManifests({ text }, signal)).manifests[0];
  if (!manifest) return [];
  return (await locateServerMessages(manifest, outcome)).map(({ start, end, message, severity }) =>
    diagnostic(
      new vscode.Range(document.positionAt(start), document.positionAt(end)),
      message,
      severity,
    ),
  );
}
