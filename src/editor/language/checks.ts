import * as vscode from 'vscode';
import {
  ANSWER_LASTS_MS,
  CheckedObjects,
  findingsIn,
  isKustomization,
  isSameFile,
  isTemplateFile,
  kustomizationFindings,
  scanManifests,
  templateCheck,
  Timer,
  type LanguageContext,
  type ManifestFinding,
  type ScannedManifests,
  type Source,
} from '../../ops';
import { addressOf } from '../documents/address';
import {
  LONGEST_LIVE_TEXT,
  MANIFEST_SELECTOR,
  OpenManifests,
  sourceOf,
} from '../manifests/open-manifests';
import { FileTargets } from '../manifests/targets';
import { editorDialect, TemplateVariables } from '../manifests/variables';
import { FileWatcher } from '../window/file-watcher';
import type { Services } from '../window/services';
import { SCHEMAS_SETTING, usesSchemas } from './setting';
import { ShownFindings } from './shown-findings';
import { languageContextOf } from './context';
import { WorkspaceFiles } from './workspace-files';

const TYPING_PAUSE_MS = 300;
const OTHER_FILES_PAUSE_MS = 700;
/** One answer can raise the next question: a schema, then a list, then one object's keys. */
const MOST_ROUNDS = 6;

/** Checks each open manifest as it is typed, and again when what is around it changes. */
export class ManifestChecks implements vscode.Disposable {
  readonly #timer = new Timer((document: vscode.TextDocument) => {
    this.#check(document).catch((error: unknown) => {
      if (!this.#stopping.signal.aborted) this.services.log.error(String(error));
    });
  });
  /** Those with a finding that a change on the cluster can put right, of which nothing tells. */
  readonly #doubted = new Set<vscode.TextDocument>();
  readonly #running = new WeakMap<vscode.TextDocument, object>();
  readonly #checked = new WeakMap<vscode.TextDocument, CheckedObjects>();
  readonly #stopping = new AbortController();
  readonly #asking = setInterval(() => this.#askAgain(), ANSWER_LASTS_MS);
  readonly #registrations: vscode.Disposable[];
  #files?: WorkspaceFiles;

  constructor(private readonly services: Services) {
    const [{ workspace }, watcher] = [vscode, services.use(FileWatcher)];
    this.#registrations = [
      workspace.onDidOpenTextDocument((document) => this.#schedule(document, 0)),
      workspace.onDidSaveTextDocument((document) => this.#schedule(document, 0)),
      workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
        if (contentChanges.length === 0) return;
        this.#schedule(document, TYPING_PAUSE_MS);
        this.#scheduleUsersOf(document.uri);
      }),
      workspace.onDidCloseTextDocument((document) => this.#doubted.delete(document)),
      workspace.onDidChangeConfiguration((event) => {
        if (event.affectsConfiguration(SCHEMAS_SETTING)) this.#scheduleAll(0);
      }),
      services.use(FileTargets).onDidChange(() => this.#scheduleAll(0)),
      services.use(TemplateVariables).onDidChange(() => this.#scheduleNamed(isTemplateFile)),
      watcher.onDidCreate(() => this.#scheduleNamed(isKustomization)),
      watcher.onDidDelete(() => this.#scheduleNamed(isKustomization)),
      watcher.onDidChange((uri) => this.#scheduleUsersOf(uri)),
      services.onDidConnect(() => this.#scheduleAll(0)),
      services.onDidChangeClusters(() => this.#scheduleAll(0)),
    ];
    this.#scheduleAll(0);
  }

  #scheduleAll(ms: number): void {
    for (const document of vscode.workspace.textDocuments)
      if (mayBeManifest(document)) this.#timer.start(ms, document);
  }

  #schedule(document: vscode.TextDocument, ms: number): void {
    if (mayBeManifest(document)) this.#timer.debounce(ms, document);
  }

  async #check(document: vscode.TextDocument): Promise<void> {
    const [{ version }, source, run] = [document, sourceOf(document), {}];
    this.#running.set(document, run);
    const isCurrent = () =>
      !document.isClosed && document.version === version && this.#running.get(document) === run;
    const show = (findings: readonly ManifestFinding[]) => {
      if (isCurrent()) this.services.use(ShownFindings).set(document, findings);
    };

    const isLive = addressOf(document.uri) !== undefined;
    const scanned = await (isLive
      ? this.#scanLive(document)
      : this.services.use(OpenManifests).read(document));
    this.#doubted.delete(document);
    if (!scanned || !usesSchemas(document.uri)) {
      show(scanned ? await findingsIn(source, scanned, undefined) : []);
      return;
    }
    if (!isLive) await this.#workspaceFiles().update(document);
    const find = await this.#checkOf(document, source, scanned);
    for (let round = 0; round < MOST_ROUNDS && isCurrent(); round++) {
      const around = await languageContextOf(this.services, document);
      const findings = await find(around);
      show(findings);
      const cluster = around.situation.lookups?.cluster;
      const mayPass =
        cluster && findings.some(({ code }) => /^(?:missing-object|unknown-)/.test(code));
      if (isCurrent()) this.#doubted[mayPass ? 'add' : 'delete'](document);
      if (!(await around.settle())) return;
    }
  }

  async #checkOf(
    document: vscode.TextDocument,
    source: Source,
    scanned: ScannedManifests,
  ): Promise<(around: LanguageContext) => Promise<ManifestFinding[]>> {
    const { uri } = document;
    const isShort = source.text.length <= LONGEST_LIVE_TEXT && !addressOf(uri);
    if (isShort && isKustomization(uri.path)) return () => kustomizationFindings(source);
    if (!isShort || !isTemplateFile(uri.path)) {
      const checked = this.#checked.get(document) ?? new CheckedObjects();
      this.#checked.set(document, checked);
      return (around) => findingsIn(source, scanned, around, checked);
    }
    // Applying the template says what is wrong with its variables.
    const variables = await this.services
      .use(TemplateVariables)
      .of(uri)
      .catch(() => ({}));
    return templateCheck(source, {
      variables,
      dialect: editorDialect(),
      signal: this.#stopping.signal,
    });
  }

  /** Those whose findings depend on more than their own text. */
  #scheduleNamed(isNamed: (path: string) => boolean): void {
    for (const document of vscode.workspace.textDocuments)
      if (isNamed(document.uri.path)) this.#schedule(document, TYPING_PAUSE_MS);
  }

  /** A template's variables come from a file, which may be being typed too. */
  #scheduleUsersOf(file: vscode.Uri): void {
    for (const document of vscode.workspace.textDocuments)
      if (
        isTemplateFile(document.uri.path) &&
        isSameFile(file.fsPath, this.services.use(TemplateVariables).fileOf(document.uri)?.fsPath)
      )
        this.#schedule(document, TYPING_PAUSE_MS);
  }

  async #scanLive(document: vscode.TextDocument): Promise<ScannedManifests | undefined> {
    const source = sourceOf(document);
    const isOneKey = addressOf(document.uri)?.key !== undefined;
    return isOneKey || source.text.length > LONGEST_LIVE_TEXT
      ? undefined
      : scanManifests(source, this.#stopping.signal);
  }

  #workspaceFiles(): WorkspaceFiles {
    if (this.#files) return this.#files;
    this.#files = this.services.use(WorkspaceFiles);
    this.#registrations.push(
      this.#files.onDidChange(() => this.#scheduleAll(OTHER_FILES_PAUSE_MS)),
    );
    return this.#files;
  }

  #askAgain(): void {
    if (!vscode.window.state.focused) return;
    for (const { document } of vscode.window.visibleTextEditors)
      if (this.#doubted.has(document)) this.#timer.start(0, document);
  }

  dispose(): void {
    this.#stopping.abort();
    clearInterval(this.#asking);
    this.#timer.dispose();
    vscode.Disposable.from(...this.#registrations).dispose();
  }
}

function mayBeManifest(document: vscode.TextDocument): boolean {
  return vscode.languages.match(MANIFEST_SELECTOR, document) > 0;
}
