import { randomUUID } from 'node:crypto';
import * as vscode from 'vscode';
import {
  ChartChecker,
  chartOfRelease,
  ChartValues,
  fileKey,
  isSameFile,
  readRelease,
  SECRET,
  type Chart,
  type ChartFile,
} from '../../ops';
import { clusterAt } from '../documents/address';
import { valuesAddressOf } from '../helm/values';
import type { ValuesAddress } from '../helm/values-edit';
import { fileOf, uriOf } from '../manifests/open-manifests';
import type { Services } from '../window/services';
import { chartDocumentOf, unsavedTexts } from './chart-documents';

const PACKED_SCHEME = 'kubeops-chart';

/** The charts that open documents are a part of: in folders, and in releases. */
export class OpenCharts implements vscode.Disposable {
  readonly #checkers = new Map<string, ChartChecker>();
  readonly #kept = new WeakMap<vscode.TextDocument, Promise<Chart>>();
  readonly #packed = new Map<ChartFile, vscode.Uri>();
  readonly #registration = vscode.workspace.registerTextDocumentContentProvider(PACKED_SCHEME, {
    provideTextDocumentContent: ({ query }) =>
      [...this.#packed].find(([, uri]) => uri.query === query)?.[0].text ??
      'This file is no longer available. Go to it again from the chart or the values.\n',
  });

  constructor(private readonly services: Services) {}

  checkerOf(folder: string): ChartChecker {
    const checker = this.#checkers.get(fileKey(folder)) ?? new ChartChecker(folder);
    this.#checkers.set(fileKey(folder), checker);
    return checker;
  }

  forget(folder: string): void {
    this.#checkers.delete(fileKey(folder));
  }

  /** Undefined for a document that is no template and no file of values. */
  async read(document: vscode.TextDocument) {
    const [file, text] = [fileOf(document.uri), document.getText()];
    const address = valuesAddressOf(document.uri);
    if (address) {
      const source = { file, text, label: "the release's values" };
      const values = new ChartValues(await this.#keptChart(document, address), [source]);
      return { role: 'values', values, source, release: address } as const;
    }
    const own = chartDocumentOf(this.services, document.uri);
    if (!own || own.role === 'metadata') return undefined;
    const { role, folder, valueFiles, release: name, namespace } = own;
    const values = await this.checkerOf(folder).read({
      valueFiles,
      unsaved: unsavedTexts().set(file, text),
    });
    const source = [
      ...values.scopes.flatMap(({ chart }) => [...chart.files.values()]),
      ...values.given,
    ].find((each) => isSameFile(each.file, file));
    return source && { role, values, source, release: { name, namespace } };
  }

  /** A file in an archive or a release opens read-only. */
  uriOf(source: ChartFile): vscode.Uri {
    if (!source.isPacked) return uriOf(source.file);
    const { path } = vscode.Uri.file(source.file);
    const uri =
      this.#packed.get(source) ??
      vscode.Uri.from({ scheme: PACKED_SCHEME, path, query: randomUUID() });
    this.#packed.set(source, uri);
    return uri;
  }

  #keptChart(document: vscode.TextDocument, address: ValuesAddress): Promise<Chart> {
    const read = async () => {
      const { namespace, name } = address;
      const cluster = await clusterAt(this.services.clusters, {
        ...address,
        object: { ...SECRET, namespace, name },
      });
      // Saving upgrades with the chart of the newest revision.
      const { record } = await readRelease(cluster, { namespace, name }, cluster.connection.closed);
      return chartOfRelease(record);
    };
    const chart = this.#kept.get(document) ?? read();
    this.#kept.set(document, chart);
    chart.catch(() => this.#kept.delete(document));
    return chart;
  }

  dispose(): void {
    this.#registration.dispose();
  }
}
