import * as vscode from 'vscode';
import { VALUES_SCHEME } from '../helm/values';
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
    const { languages } = vscode;
    this.#registrations = vscode.Disposable.from(
      this.#untilLoaded,
      languages.registerCompletionItemProvider(
        CHART_SELECTOR,
        {
          provideCompletionItems: async (document, position, _token, { triggerCharacter }) =>
            (await this.#loadFor(document))?.completionsAt(
              services,
              document,
              position,
              triggerCharacter,
            ),
        },
        ...[' ', '.', '"', '$'],
      ),
      languages.registerHoverProvider(CHART_SELECTOR, {
        provideHover: async (document, position) =>
          (await this.#loadFor(document))?.hoverAt(services, document, position),
      }),
      languages.registerDefinitionProvider(CHART_SELECTOR, {
        provideDefinition: async (document, position) =>
          (await this.#loadFor(document))?.definitionsOf(services, document, position),
      }),
      languages.registerReferenceProvider(CHART_SELECTOR, {
        provideReferences: async (document, position) =>
          (await this.#loadFor(document))?.usesOf(services, document, position),
      }),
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
