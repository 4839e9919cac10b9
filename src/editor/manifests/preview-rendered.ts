import { basename, dirname, join } from 'node:path';
import * as vscode from 'vscode';
import {
  buildKustomization,
  chartAbove,
  isKustomization,
  isTemplateFile,
  messageWithHint,
  renderChart,
  renderTemplate,
  Timer,
  toOpsError,
  type OpsError,
} from '../../ops';
import { chartDocumentOf, connectedClusterOf, unsavedTexts } from '../charts/chart-documents';
import { usersHelm } from '../helm/program';
import { ReadOnlyDocuments } from '../ui/read-only-documents';
import { FileWatcher } from '../window/file-watcher';
import type { Services } from '../window/services';
import { usersKustomize } from './kustomize';
import { sourceOf, uriOf } from './open-manifests';
import { ApplyProblems } from './problems';
import { onDidChangeRendering } from './project-host';
import { FileTargets } from './targets';
import { editorDialect, TemplateVariables } from './variables';

const TYPING_PAUSE_MS = 300;
const INPUT_FILE = /(?:\.(?:ya?ml|json|tpl|j2|env)|\/Kustomization)$/;

interface Renderer {
  readonly name: string;
  readonly render: (signal: AbortSignal) => Promise<string>;
}

/** Looked up anew each time: the document may have been closed, or its environment changed. */
function rendererOf(services: Services, uri: vscode.Uri): Renderer {
  if (isKustomization(uri.path)) {
    const folder = dirname(uri.fsPath);
    const render = async (signal: AbortSignal) =>
      (await buildKustomization(folder, usersKustomize(), signal)).text;
    return { name: basename(folder), render };
  }
  const folder = isTemplateFile(uri.path) ? undefined : chartAbove(uri.fsPath);
  const chart =
    chartDocumentOf(services, uri) ??
    (folder && chartDocumentOf(services, vscode.Uri.file(join(folder, 'Chart.yaml'))));
  if (chart) {
    const render = async (signal: AbortSignal) => {
      const cluster = await connectedClusterOf(services, chart);
      const rendering = { ...chart, unsaved: unsavedTexts(), cluster };
      const { text, error } = await renderChart(usersHelm(chart.folder), rendering, signal);
      // The chart's checks put the error on its line.
      return error ? asComment(error) + text : text;
    };
    return { name: basename(chart.folder), render };
  }
  const render = async () => {
    const source = sourceOf(await vscode.workspace.openTextDocument(uri));
    return (
      await renderTemplate(source, await services.use(TemplateVariables).of(uri), editorDialect())
    ).text;
  };
  return { name: basename(uri.path).replace(/\.\w+\.\w+$/, ''), render };
}

function asComment(error: OpsError): string {
  return `${messageWithHint(error).replace(/^/gm, '# ')}\n`;
}

/** Shows the result beside a template, a chart or a kustomization, as its files change. */
export async function showRendered(services: Services, file: vscode.Uri): Promise<void> {
  const { name } = rendererOf(services, file);
  const problems = services.use(ApplyProblems);
  let faulty = file;
  const uri = services.use(ReadOnlyDocuments).add(`${name} (rendered).yaml`, (update) => {
    let running = new AbortController();
    const render = async () => {
      running.abort();
      const { signal } = (running = new AbortController());
      const result = await rendererOf(services, file).render(signal).catch(toOpsError);
      if (signal.aborted) return;
      problems.clear(faulty);
      if (typeof result === 'string') {
        update(result);
        return;
      }
      faulty = result.location?.file ? uriOf(result.location.file) : file;
      await problems.reportError(result);
      update(asComment(result));
    };
    const timer = new Timer(() => void render());
    const soon = () => timer.debounce(TYPING_PAUSE_MS);
    void render();
    return vscode.Disposable.from(
      services.use(FileWatcher).onAnyChange(({ path }) => INPUT_FILE.test(path) && soon()),
      vscode.workspace.onDidSaveTextDocument(soon),
      // Kustomize reads only what is saved.
      vscode.workspace.onDidChangeTextDocument(
        ({ document: { uri } }) =>
          !isKustomization(file.path) && ['file', file.scheme].includes(uri.scheme) && soon(),
      ),
      services.use(TemplateVariables).onDidChange(soon),
      services.use(FileTargets).onDidChange(soon),
      services.onDidConnect(soon),
      onDidChangeRendering(soon),
      { dispose: () => running.abort() },
      timer,
    );
  });
  await vscode.window.showTextDocument(uri, {
    viewColumn: vscode.ViewColumn.Beside,
    preserveFocus: true,
  });
}
