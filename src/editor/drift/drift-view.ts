import * as vscode from 'vscode';
import { groupBy, locate, takeLiveValue, type Manifest } from '../../ops';
import { lensLine } from '../manifests/lenses';
import { fileOf, MANIFEST_SELECTOR, OpenManifests, rangeOf } from '../manifests/open-manifests';
import { FileTargets } from '../manifests/targets';
import { commandLink } from '../ui/notify';
import type { Services } from '../window/services';
import { FileDrift, MOST_FOLLOWED, type FileReport } from './file-drift';
import { lensCommand, type DocumentArgs } from './lens';
import { problemsOf } from './marks';
import { DriftProblems } from './problems';

export const DRIFT_SETTING = 'kubeops.showDrift';
const NOTES_ON_A_LINE = 2;

/** Shows, in each manifest that is in sight, how it differs from its cluster. */
export class DriftView
  implements vscode.CodeLensProvider, vscode.CodeActionProvider, vscode.Disposable
{
  readonly #files = new Map<vscode.TextDocument, FileDrift>();
  readonly #stopping = new AbortController();
  readonly #lensesChanged = new vscode.EventEmitter<void>();
  readonly onDidChangeCodeLenses = this.#lensesChanged.event;
  readonly #note = vscode.window.createTextEditorDecorationType({
    after: {
      color: new vscode.ThemeColor('editorInfo.foreground'),
      fontStyle: 'italic',
      margin: '0 0 0 2em',
    },
    rangeBehavior: vscode.DecorationRangeBehavior.OpenOpen,
  });
  readonly #registrations: vscode.Disposable;

  constructor(private readonly services: Services) {
    const refresh = () => this.#files.forEach((file) => file.refresh());
    this.#registrations = vscode.Disposable.from(
      this.#lensesChanged,
      this.#note,
      vscode.languages.registerCodeLensProvider(MANIFEST_SELECTOR, this),
      vscode.languages.registerCodeActionsProvider(MANIFEST_SELECTOR, this, {
        providedCodeActionKinds: [vscode.CodeActionKind.QuickFix],
      }),
      vscode.window.onDidChangeVisibleTextEditors(() => this.#followVisible()),
      vscode.workspace.onDidOpenTextDocument(() => this.#followVisible()),
      vscode.workspace.onDidChangeConfiguration(
        (event) => event.affectsConfiguration(DRIFT_SETTING) && this.#followVisible(),
      ),
      vscode.workspace.onDidChangeTextDocument(({ document }) =>
        this.#files.get(document)?.textChanged(),
      ),
      services.use(FileTargets).onDidChange(refresh),
      services.onDidConnect(refresh),
    );
    this.#followVisible();
  }

  #followVisible(): void {
    const visible = vscode.window.visibleTextEditors
      .map(({ document }) => document)
      .filter((document) => vscode.languages.match(MANIFEST_SELECTOR, document) > 0)
      .filter((document) =>
        vscode.workspace.getConfiguration(undefined, document).get<boolean>(DRIFT_SETTING, true),
      );
    for (const [document, file] of this.#files) {
      if (!visible.includes(document)) {
        file.dispose();
        this.#files.delete(document);
      }
      this.#draw(document);
    }
    for (const document of visible) {
      if (!this.#files.has(document))
        this.#files.set(
          document,
          new FileDrift(this.services, document, () => this.#draw(document)),
        );
    }
  }

  #draw(document: vscode.TextDocument): void {
    const report = this.#files.get(document)?.report;
    // The places are those of an older text, and the newer one is about to be checked.
    if (report && report.version !== document.version) return;
    const problems = this.services.use(DriftProblems);
    const isListed = problems.wasChecked(document.uri);
    problems.setLive(
      document.uri,
      report?.objects.flatMap(({ fields, whole }) =>
        problemsOf({ fields, whole: isListed ? whole : undefined }),
      ),
    );
    const notes = notesOf(document, report);
    for (const editor of vscode.window.visibleTextEditors)
      if (editor.document === document) editor.setDecorations(this.#note, notes);
    this.#lensesChanged.fire();
  }

  /** While the user types, each document keeps the lens that it had. */
  async provideCodeLenses(document: vscode.TextDocument): Promise<vscode.CodeLens[]> {
    const report = this.#files.get(document)?.report;
    if (!report) return [];
    const { manifests = [] } = (await this.services.use(OpenManifests).read(document)) ?? {};
    if (Math.min(manifests.length, MOST_FOLLOWED) !== report.objects.length) return [];
    const beyond = {
      title: `Live drift is shown for only ${MOST_FOLLOWED} objects of a file. Check Folder for Drift has no limit.`,
      command: '',
    };
    const lenses = manifests.slice(0, MOST_FOLLOWED + 1).map(async (manifest, index) => {
      const { syncStatus } = report.objects[index] ?? {};
      const args = await argsFor(document, manifest, report.cluster);
      const line = args.lines[0] - 1;
      const range = new vscode.Range(line, 0, line, 0);
      return new vscode.CodeLens(range, syncStatus ? lensCommand(syncStatus, args) : beyond);
    });
    return Promise.all(lenses);
  }

  async provideCodeActions(
    document: vscode.TextDocument,
    range: vscode.Range,
  ): Promise<vscode.CodeAction[]> {
    const report = this.#files.get(document)?.report;
    if (report?.version !== document.version) return [];
    const here = fieldsOf(report).filter((each) => each.line === range.start.line);
    const [first] = here;
    if (!first) return [];
    const fixes: vscode.CodeAction[] = [];
    for (const { manifest, field, live } of here.slice(0, NOTES_ON_A_LINE * 2)) {
      const change = live && (await takeLiveValue(manifest, field, live, this.#stopping.signal));
      if (!change) continue;
      const edit = new vscode.WorkspaceEdit();
      edit.replace(document.uri, rangeOf(document, change), change.text);
      fixes.push(
        quickFix(
          'manager' in field
            ? `Take ${field.name} into the file`
            : `Use the live value of ${field.name}`,
          { edit },
        ),
      );
    }
    const cluster = await this.services.clusters.connected(report.cluster);
    if ((await cluster?.connection.protection()) === 'readOnly') return fixes;
    for (const { field, ref } of here.slice(0, NOTES_ON_A_LINE * 2)) {
      if (!('manager' in field)) continue;
      const title = `Remove ${field.name} from ${report.cluster}…`;
      fixes.push(
        quickFix(title, {
          command: commandLink(title, 'removeField', { ...ref, steps: field.steps }),
        }),
      );
    }
    if (here.every(({ field }) => 'manager' in field)) return fixes;
    const title = `Apply this ${first.manifest.object.kind} to ${report.cluster}…`;
    const args = await argsFor(document, first.manifest, report.cluster);
    return [...fixes, quickFix(title, { command: commandLink(title, 'apply', args) })];
  }

  dispose(): void {
    this.#stopping.abort();
    for (const file of this.#files.values()) file.dispose();
    this.#registrations.dispose();
  }
}

function quickFix(
  title: string,
  effect: Pick<vscode.CodeAction, 'edit' | 'command'>,
): vscode.CodeAction {
  return Object.assign(new vscode.CodeAction(title, vscode.CodeActionKind.QuickFix), effect);
}

async function argsFor(
  document: vscode.TextDocument,
  manifest: Manifest,
  cluster: string,
): Promise<DocumentArgs> {
  const isListed = manifest.path.length > 0;
  const line = isListed
    ? (await locate(manifest)).startOf().line
    : lensLine(document, manifest) + 1;
  return { source: fileOf(document.uri), lines: [line, line], cluster };
}

function fieldsOf(report: FileReport | undefined) {
  return (report?.objects ?? []).flatMap(({ syncStatus, fields }) =>
    fields.map(({ field, problem }) => ({
      manifest: syncStatus.manifest,
      ref: syncStatus.ref,
      live: syncStatus.state !== 'unknown' && syncStatus.drift.live,
      field,
      line: problem.range.start.line,
    })),
  );
}

function notesOf(
  document: vscode.TextDocument,
  report: FileReport | undefined,
): vscode.DecorationOptions[] {
  return [...groupBy(fieldsOf(report), ({ line }) => line)].map(([line, fields]) => {
    const notes = fields.map(({ field }) => field.note);
    const { end } = document.lineAt(line).range;
    const more = notes.length > NOTES_ON_A_LINE ? [`${notes.length - NOTES_ON_A_LINE} more`] : [];
    const contentText = [...notes.slice(0, NOTES_ON_A_LINE), ...more].join(' · ');
    return { range: new vscode.Range(end, end), renderOptions: { after: { contentText } } };
  });
}
