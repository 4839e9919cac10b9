import * as vscode from 'vscode';
import {
  describeRef,
  reportDescription,
  reportDiagnosis,
  reportEvents,
  toOpsError,
  type Cluster,
  type Ref,
  type ReportOptions,
} from '../../ops';
import { messageWithHint, type Actions } from '../ui/notify';
import { ReadOnlyDocuments, tabsShowing } from '../ui/read-only-documents';
import type { Services } from '../window/services';
import { labelOf } from '../ui/text';
import { remediesFor, runOn } from './remedies';

export const REPORT_LANGUAGE = 'kubeops-report';
const RUN_ACTION = '_kubeops.runReportAction';

type Producer = (options: ReportOptions, offer: (actions: Actions) => void) => Promise<never>;

interface Report {
  readonly cluster: Cluster;
  readonly title: string;
  actions: Actions;
}

/** Descriptions, diagnoses and events as live, read-only documents, with their actions on top. */
export class Reports implements vscode.Disposable {
  readonly #open = new Map<vscode.Uri, Report>();
  readonly #actionsChanged = new vscode.EventEmitter<void>();
  readonly #registrations = vscode.Disposable.from(
    this.#actionsChanged,
    vscode.commands.registerCommand(RUN_ACTION, (action: () => unknown) => action()),
    vscode.languages.registerCodeLensProvider(REPORT_LANGUAGE, {
      onDidChangeCodeLenses: this.#actionsChanged.event,
      provideCodeLenses: ({ uri }) => this.#lensesOf(uri),
    }),
  );

  constructor(private readonly services: Services) {}

  describe(cluster: Cluster, ref: Ref): Promise<void> {
    return this.#show(cluster, describeRef(ref), (options, offer) => {
      offer({
        'Open YAML': runOn('open', cluster, ref),
        Diagnose: runOn('diagnose', cluster, ref),
        Timeline: runOn('showTimeline', cluster, ref),
        Map: runOn('showMap', cluster, ref),
      });
      return reportDescription(cluster, ref, options);
    });
  }

  diagnose(cluster: Cluster, ref: Ref): Promise<void> {
    const views = {
      Describe: runOn('describe', cluster, ref),
      'Open YAML': runOn('open', cluster, ref),
      Timeline: runOn('showTimeline', cluster, ref),
    };
    return this.#show(cluster, `Diagnosis of ${describeRef(ref)}`, (options, offer) =>
      reportDiagnosis(cluster, ref, {
        ...options,
        onDiagnosis: (diagnosis) =>
          void remediesFor(cluster, ref, diagnosis).then((remedies) =>
            offer({ ...remedies, ...views }),
          ),
      }),
    );
  }

  events(cluster: Cluster, namespace: string | undefined): Promise<void> {
    return this.#show(cluster, `Events in ${namespace ?? 'all namespaces'}`, (options) =>
      reportEvents(cluster, namespace, options),
    );
  }

  async #show(cluster: Cluster, title: string, produce: Producer): Promise<void> {
    const name = `${title} on ${await labelOf(cluster)}`;
    const [known] =
      [...this.#open].find(([, report]) => report.cluster === cluster && report.title === title) ??
      [];
    const document = await vscode.workspace.openTextDocument(
      known ?? this.#start({ cluster, title, actions: {} }, name, produce),
    );
    await vscode.languages.setTextDocumentLanguage(document, REPORT_LANGUAGE);
    await vscode.window.showTextDocument(document, { preview: false });
  }

  #start(report: Report, name: string, produce: Producer): vscode.Uri {
    const stop = new AbortController();
    const offer = (actions: Actions) => {
      report.actions = actions;
      this.#actionsChanged.fire();
    };
    const uri = this.services.use(ReadOnlyDocuments).add(name, (show) => {
      // The first text is made while the tab is still opening.
      const isVisible = () => tabsShowing(uri).every(({ isActive }) => isActive);
      produce({ signal: stop.signal, show, isVisible }, offer).catch((error: unknown) => {
        this.#open.delete(uri);
        if (!stop.signal.aborted)
          show(`${name}\n\nNot live: ${messageWithHint(toOpsError(error))}\n`);
      });
      return { dispose: () => stop.abort() };
    });
    this.#open.set(uri, report);
    return uri;
  }

  #lensesOf(uri: vscode.Uri): vscode.CodeLens[] {
    const [, report] = [...this.#open].find(([own]) => own.toString() === uri.toString()) ?? [];
    const top = new vscode.Range(0, 0, 0, 0);
    return Object.entries(report?.actions ?? {}).map(
      ([title, action]) =>
        new vscode.CodeLens(top, { title, command: RUN_ACTION, arguments: [action] }),
    );
  }

  dispose(): void {
    this.#registrations.dispose();
  }
}
