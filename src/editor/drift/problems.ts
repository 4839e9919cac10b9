import * as vscode from 'vscode';

/** Drift in Problems. What an editor in sight follows live stands in for the last folder check. */
export class DriftProblems implements vscode.Disposable {
  readonly #problems = vscode.languages.createDiagnosticCollection('kubeops-drift');
  #checked = new Map<string, vscode.Uri>();

  setChecked(files: ReadonlyMap<vscode.Uri, vscode.Diagnostic[]>): void {
    for (const uri of this.#checked.values()) this.#problems.delete(uri);
    this.#checked = new Map([...files.keys()].map((uri) => [uri.toString(), uri]));
    this.#problems.set([...files]);
  }

  wasChecked(uri: vscode.Uri): boolean {
    return this.#checked.has(uri.toString());
  }

  /** With undefined, the file is not followed any more, and only keeps what a folder check asked for. */
  setLive(uri: vscode.Uri, diagnostics: vscode.Diagnostic[] | undefined): void {
    if (diagnostics ?? !this.wasChecked(uri)) this.#problems.set(uri, diagnostics);
  }

  dispose(): void {
    this.#problems.dispose();
  }
}
