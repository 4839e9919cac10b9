import * as vscode from 'vscode';
import { VALUES_SCHEME } from '../helm/values';
import { registerProviders } from '../language/registration';
import { usesSchemas } from '../language/setting';
import type { Services } from '../window/services';
import { CHART_SELECTOR, chartDocumentOf } from './chart-documents';

/** Help with templates and values. The rest of it is loaded once a part of a chart is open. */
export class ChartLanguage implements vscode.Disposable {
  readonly #registrations: vscode.Disposable;
  readonly #untilLoaded = vscode.workspace.onDidOpenTextDocument((document) =>
    this.#notice(document),
  );
  readonly #firstLook = setTimeout(() => {
    for (const document of vscode.workspace.textDocuments) this.#notice(document);
  });

  constructor(private readonly services: Services) {
    this.#registrations = vscode.Disposable.from(
      this.#untilLoaded,
      registerProviders(services, CHART_SELECTOR, [' ', '.', '"', '$'], (document) =>
        this.#loadFor(document),
      ),
    );
  }

  #isOfChart({ uri }: vscode.TextDocument): boolean {
    return uri.scheme === VALUES_SCHEME || chartDocumentOf(this.services, uri) !== undefined;
  }

  async #loadFor(document: vscode.TextDocument) {
    if (!usesSchemas(document.uri) || !this.#isOfChart(document)) return undefined;
    this.#notice(document);
    return import('./loaded');
  }

  #notice(document: vscode.TextDocument): void {
    if (vscode.languages.match(CHART_SELECTOR, document) === 0 || !this.#isOfChart(document))
      return;
    this.#untilLoaded.dispose();
    void import('./loaded').then(({ ChartChecks }) => this.services.use(ChartChecks));
  }

  dispose(): void {
    clearTimeout(this.#firstLook);
    this.#registrations.dispose();
  }
}
