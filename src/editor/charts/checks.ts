import * as vscode from 'vscode';
import {
  fileKey,
  findingsInChart,
  groupBy,
  isChartTemplate,
  isSameFile,
  isWithinFolder,
  messageOf,
  Timer,
  type ChartFinding,
} from '../../ops';
import { HELM_SETTING, usersHelm } from '../helm/program';
import { VALUES_SCHEME } from '../helm/values';
import { lookupsOf } from '../language/context';
import { SCHEMAS_SETTING, usesSchemas } from '../language/setting';
import { ShownFindings } from '../language/shown-findings';
import { WorkspaceFiles } from '../language/workspace-files';
import { fileOf, uriOf } from '../manifests/open-manifests';
import { FileTargets } from '../manifests/targets';
import { tabsShowing } from '../ui/read-only-documents';
import { FileWatcher } from '../window/file-watcher';
import type { Services } from '../window/services';
import {
  chartDocumentOf,
  connectedClusterOf,
  unsavedTexts,
  type ChartDocument,
} from './chart-documents';
import { OpenCharts } from './open-charts';

const TYPING_PAUSE_MS = 300;
/** What needs no helm is shown by itself only if helm takes this long, or else the other marks would blink. */
const HELM_PATIENCE_MS = 1000;

interface Checked {
  readonly running: AbortController;
  /** The document that was last in front. Its environment is the one that counts. */
  lead?: vscode.TextDocument;
  inputs: readonly string[];
  marked: readonly string[];
}

/** Checks each chart of which a file is open, and marks all of its files. A key is a chart's folder, or a release's tab. */
export class ChartChecks implements vscode.Disposable {
  readonly #charts = new Map<string, Checked>();
  readonly #timer = new Timer((key: string) => void this.#check(key));
  readonly #shown: ShownFindings;
  readonly #registrations: vscode.Disposable;

  constructor(private readonly services: Services) {
    const { workspace, window } = vscode;
    const all = () => {
      for (const document of workspace.textDocuments) this.#schedule(document, 0);
      for (const key of this.#charts.keys()) this.#timer.start(0, key);
    };
    this.#shown = new ShownFindings(services, 'kubeops-charts');
    this.#registrations = vscode.Disposable.from(
      this.#shown,
      this.#timer,
      workspace.onDidOpenTextDocument((document) => this.#schedule(document, 0)),
      workspace.onDidCloseTextDocument(({ uri }) => this.#touched(uri)),
      workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
        if (contentChanges.length === 0) return;
        this.#touched(document.uri);
        this.#schedule(document, TYPING_PAUSE_MS);
      }),
      window.onDidChangeActiveTextEditor((editor) => editor && this.#schedule(editor.document, 0)),
      window.tabGroups.onDidChangeTabs(({ opened, closed }) => {
        if ([...opened, ...closed].some(isOfValues)) all();
      }),
      services.use(FileWatcher).onAnyChange((uri) => this.#touched(uri)),
      workspace.onDidChangeConfiguration((event) => {
        if ([SCHEMAS_SETTING, HELM_SETTING].some((each) => event.affectsConfiguration(each))) all();
      }),
      workspace.onDidGrantWorkspaceTrust(all),
      services.use(FileTargets).onDidChange(all),
      services.onDidConnect(all),
      services.onDidChangeClusters(all),
    );
    all();
  }

  #keyOf({ uri }: vscode.TextDocument): string | undefined {
    if (!usesSchemas(uri)) return undefined;
    // The editor keeps a document for a while after its tab has closed, and discarded values are gone.
    if (uri.scheme === VALUES_SCHEME)
      return tabsShowing(uri).length > 0 ? uri.toString() : undefined;
    const folder = chartDocumentOf(this.services, uri)?.folder;
    return folder && fileKey(folder);
  }

  #schedule(document: vscode.TextDocument, ms: number): void {
    const key = this.#keyOf(document);
    if (key === undefined) return;
    const chart = this.#charts.get(key) ?? {
      running: new AbortController(),
      inputs: [],
      marked: [],
    };
    if (ms > 0 || document === vscode.window.activeTextEditor?.document) chart.lead = document;
    // Its findings would be for a text that is gone.
    if (ms > 0) chart.running.abort();
    this.#charts.set(key, chart);
    this.#timer.debounce(ms, key);
  }

  #touched(uri: vscode.Uri): void {
    const isInput = (path: string) =>
      uri.scheme === 'file' &&
      !uri.path.includes('/.git/') &&
      (isWithinFolder(uri.fsPath, path) || isWithinFolder(path, uri.fsPath));
    for (const [key, { inputs }] of this.#charts)
      if (key === uri.toString() || inputs.some(isInput))
        this.#timer.debounce(TYPING_PAUSE_MS, key);
  }

  async #check(key: string): Promise<void> {
    const open = vscode.workspace.textDocuments.filter((each) => this.#keyOf(each) === key);
    const before = this.#charts.get(key);
    before?.running.abort();
    const lead = open.find((each) => each === before?.lead) ?? open[0];
    const own = lead && chartDocumentOf(this.services, lead.uri);
    const inputs = own ? [own.folder, ...own.valueFiles] : [];
    const chart = { running: new AbortController(), lead, inputs, marked: before?.marked ?? [] };
    const { signal } = chart.running;
    this.#charts.set(key, chart);
    const show = (findings: readonly ChartFinding[]) =>
      signal.aborted || this.#show(chart, findings);
    if (!lead) {
      show([]);
      this.#charts.delete(key);
      this.services.use(OpenCharts).forget(key);
      return;
    }
    try {
      const others = await this.#checkOtherValues(open, own);
      if (own) await this.#checkFolder(own, (findings) => show([...findings, ...others]), signal);
      else show(others);
    } catch (error) {
      const source = { file: fileOf(lead.uri), text: '' };
      const message = `Not checked: ${messageOf(error)}`;
      show([{ source, start: 0, end: 0, code: 'not-checked', severity: 'warning', message }]);
    }
  }

  /** A release's values, and those that the lead's environment does not use, are checked without rendering. */
  async #checkOtherValues(open: readonly vscode.TextDocument[], lead: ChartDocument | undefined) {
    const others = open.filter(({ uri }) => {
      const isAmong = (chart?: ChartDocument) =>
        chart?.valueFiles.some((each) => isSameFile(each, uri.fsPath));
      return !lead || (isAmong(chartDocumentOf(this.services, uri)) && !isAmong(lead));
    });
    const found = others.map(async (document) => {
      const chart = await this.services.use(OpenCharts).read(document);
      return chart
        ? findingsInChart(chart.values).filter(({ source }) => source === chart.source)
        : [];
    });
    return (await Promise.all(found)).flat();
  }

  async #checkFolder(
    chart: ChartDocument,
    show: (findings: readonly ChartFinding[]) => unknown,
    signal: AbortSignal,
  ): Promise<void> {
    const [{ services }, { folder }] = [this, chart];
    const cluster = await connectedClusterOf(services, chart);
    const check = {
      ...chart,
      helm: usersHelm(folder),
      unsaved: unsavedTexts(),
      lookups: cluster && lookupsOf(cluster),
    };
    const { workspace } = services.use(WorkspaceFiles);
    const late = new Timer(show);
    try {
      for await (const { own, rendered } of services
        .use(OpenCharts)
        .checkerOf(folder)
        .check(check, workspace, signal)) {
        if (rendered) late.dispose();
        if (rendered) show([...own, ...rendered]);
        else late.start(HELM_PATIENCE_MS, own);
      }
    } finally {
      late.dispose();
    }
  }

  #show(chart: Checked, findings: readonly ChartFinding[]): void {
    const byFile = groupBy(findings, ({ source }) => source.file);
    for (const file of chart.marked) if (!byFile.has(file)) this.#shown.clear(uriOf(file));
    for (const [file, found] of byFile)
      this.#shown.setIn(uriOf(file), found[0].source, found, isChartTemplate(file));
    chart.marked = [...byFile.keys()];
  }

  dispose(): void {
    for (const { running } of this.#charts.values()) running.abort();
    this.#registrations.dispose();
  }
}

function isOfValues({ input }: vscode.Tab): boolean {
  return input instanceof vscode.TabInputText && input.uri.scheme === VALUES_SCHEME;
}
