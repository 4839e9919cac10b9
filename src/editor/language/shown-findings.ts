import * as vscode from 'vscode';
import { locate, migrationOf, type ManifestFinding, type Source } from '../../ops';
import { CHART_SELECTOR } from '../charts/chart-documents';
import {
  MANIFEST_SELECTOR,
  OpenManifests,
  rangeInSource,
  rangeOf,
  sourceOf,
} from '../manifests/open-manifests';
import { diagnostic } from '../manifests/problems';
import type { Services } from '../window/services';

const SEVERITIES = { error: 'Error', warning: 'Warning', hint: 'Hint' } as const;
/** The sources that Red Hat's YAML extension gives its problems of syntax and of schemas. */
const [THEIR_SYNTAX, THEIR_SCHEMA] = ['YAML', 'yaml-schema: '];

interface Shown {
  /** The text that they are about. */
  readonly text: string;
  /** A YAML extension takes a template for broken YAML, so what that says does not count. */
  readonly isTemplate: boolean;
  readonly findings: ReadonlyMap<vscode.Diagnostic, ManifestFinding>;
}

/** Puts findings into Problems, but for those that something else shows there, and offers their fixes. */
export class ShownFindings implements vscode.CodeActionProvider, vscode.Disposable {
  readonly #problems: vscode.DiagnosticCollection;
  readonly #shown = new Map<string, Shown>();
  readonly #registrations = vscode.Disposable.from(
    vscode.languages.registerCodeActionsProvider([...MANIFEST_SELECTOR, ...CHART_SELECTOR], this, {
      providedCodeActionKinds: [vscode.CodeActionKind.QuickFix],
    }),
    vscode.languages.onDidChangeDiagnostics(({ uris }) =>
      uris.forEach((uri) => this.#publish(uri)),
    ),
    vscode.workspace.onDidCloseTextDocument(({ uri }) => this.clear(uri)),
  );

  constructor(
    private readonly services: Services,
    collection = 'kubeops-manifests',
  ) {
    this.#problems = vscode.languages.createDiagnosticCollection(collection);
  }

  set(document: vscode.TextDocument, found: readonly ManifestFinding[]): void {
    this.setIn(document.uri, sourceOf(document), found, false);
  }

  /** The file need not be open. */
  setIn(
    uri: vscode.Uri,
    source: Source,
    found: readonly ManifestFinding[],
    isTemplate: boolean,
  ): void {
    const entries = found.map((finding) => {
      const made = diagnostic(rangeInSource(source, finding), finding.message, 'error');
      const severity = vscode.DiagnosticSeverity[SEVERITIES[finding.severity]];
      return [Object.assign(made, { severity, code: finding.code }), finding] as const;
    });
    this.#shown.set(uri.toString(), { text: source.text, isTemplate, findings: new Map(entries) });
    this.#publish(uri);
  }

  clear(uri: vscode.Uri): void {
    this.#shown.delete(uri.toString());
    this.#problems.delete(uri);
  }

  #publish(uri: vscode.Uri): void {
    const { findings, isTemplate } = this.#shown.get(uri.toString()) ?? {};
    if (!findings) return;
    const before = this.#problems.get(uri) ?? [];
    const own = new Set(before);
    const others = vscode.languages
      .getDiagnostics(uri)
      .filter((each) => !own.has(each) && (!isTemplate || each.source === 'Kube Ops'));
    const after = [...findings.keys()].filter(unlessSaidBy(others));
    // Setting them is itself a change of diagnostics.
    if (after.length !== own.size || after.some((each) => !own.has(each)))
      this.#problems.set(uri, after);
  }

  async provideCodeActions(
    document: vscode.TextDocument,
    range: vscode.Range,
  ): Promise<vscode.CodeAction[]> {
    const shown = this.#shown.get(document.uri.toString());
    if (shown?.text !== document.getText()) return [];
    const actions: vscode.CodeAction[] = [];
    for (const [problem, finding] of shown.findings) {
      const { start, end } = problem.range;
      if (end.line < range.start.line || range.end.line < start.line) continue;
      const fix = await this.#fixOf(document, finding);
      if (!fix) continue;
      const edit = new vscode.WorkspaceEdit();
      for (const each of fix.edits) edit.replace(document.uri, rangeOf(document, each), each.text);
      const action = new vscode.CodeAction(fix.title, vscode.CodeActionKind.QuickFix);
      actions.push(Object.assign(action, { edit, diagnostics: [problem], isPreferred: true }));
    }
    return actions;
  }

  /** A migration is worked out only when it is asked for, as that takes the full reader. */
  async #fixOf(document: vscode.TextDocument, { code, fix, start }: ManifestFinding) {
    if (code !== 'removed-api') return fix && { title: fix.title, edits: [fix] };
    const { manifests = [] } = (await this.services.use(OpenManifests).read(document)) ?? {};
    const near = manifests.filter(
      ({ document }) => document.start <= start && start < document.end,
    );
    for (const manifest of near) {
      if ((await locate(manifest)).headOf(['apiVersion']).start !== start) continue;
      const migration = await migrationOf(manifest);
      return migration && { title: `Move to ${migration.successor}`, edits: migration.edits };
    }
    return undefined;
  }

  dispose(): void {
    this.#registrations.dispose();
    this.#problems.dispose();
  }
}

/** An error gives way to the server's refusal of the same line, and to the YAML extension's word on it. */
function unlessSaidBy(others: readonly vscode.Diagnostic[]) {
  const { Error } = vscode.DiagnosticSeverity;
  const isTheirs = ({ source = '' }: vscode.Diagnostic) =>
    source === THEIR_SYNTAX || source.startsWith(THEIR_SCHEMA);
  const linesOf = (list: readonly vscode.Diagnostic[]) =>
    new Set(list.map(({ range }) => range.start.line));
  const theirs = linesOf(others.filter(isTheirs));
  const refused = linesOf(
    others.filter((each) => each.source === 'Kube Ops' && each.severity === Error),
  );
  // Two parsers may notice one broken line in different places.
  const isBroken = others.some((each) => each.source === THEIR_SYNTAX && each.severity === Error);
  return ({ code, severity, range: { start } }: vscode.Diagnostic) => {
    if (severity !== Error)
      return code !== 'syntax' || !(theirs.has(start.line) || refused.has(start.line));
    return !theirs.has(start.line) && !refused.has(start.line) && !(code === 'syntax' && isBroken);
  };
}
