import * as vscode from 'vscode';
import { chartDocumentOf } from '../charts/chart-documents';
import { MANIFEST_SELECTOR } from '../manifests/open-manifests';
import type { Services } from '../window/services';
import { isUntitled, OBJECT_SCHEME } from '../window/subject';
import { registerProviders } from './registration';
import { usesSchemas } from './setting';

const YAML = { language: 'yaml' };
const LOOKS_LIKE_MANIFEST = /\b(?:apiVersion|kind)["']?[ \t]*:/;
const KUSTOMIZATION_FILE = /\/kustomization(?:\.ya?ml)?$/i;

type Loaded = typeof import('./loaded');

/** Help with writing manifests. Only this file is loaded until a text looks like one. */
export class ManifestLanguage implements vscode.Disposable {
  readonly #registrations: vscode.Disposable;
  readonly #untilLoaded = vscode.Disposable.from(
    vscode.workspace.onDidOpenTextDocument((document) => this.#notice(document)),
    vscode.workspace.onDidChangeTextDocument(({ document }) => this.#notice(document)),
  );
  readonly #firstLook = setTimeout(() => {
    for (const document of vscode.workspace.textDocuments) this.#notice(document);
  });

  constructor(private readonly services: Services) {
    const { languages } = vscode;
    this.#registrations = vscode.Disposable.from(
      this.#untilLoaded,
      registerProviders(services, YAML, [' '], (document) => this.#loadFor(document)),
      languages.registerDocumentLinkProvider(
        { ...YAML, scheme: OBJECT_SCHEME },
        {
          provideDocumentLinks: async (document) =>
            (await this.#loadFor(document))?.linksOf(services, document),
        },
      ),
      languages.registerDocumentSymbolProvider(
        YAML,
        {
          provideDocumentSymbols: async (document) =>
            looksLikeManifest(document)
              ? (await this.#loadFor(document))?.symbolsOf(document)
              : undefined,
        },
        { label: 'Kubernetes objects' },
      ),
      languages.registerWorkspaceSymbolProvider({
        provideWorkspaceSymbols: async (query) =>
          usesSchemas() ? (await import('./loaded')).workspaceSymbols(services, query) : [],
      }),
    );
  }

  /** A text that is new or nearly empty may be about to become a manifest. */
  async #loadFor(document: vscode.TextDocument): Promise<Loaded | undefined> {
    const mayBe =
      isUntitled(document.uri) || document.lineCount <= 2 || looksLikeManifest(document);
    const isOurs = mayBe && !chartDocumentOf(this.services, document.uri);
    return isOurs && usesSchemas(document.uri) ? import('./loaded') : undefined;
  }

  #notice(document: vscode.TextDocument): void {
    if (!looksLikeManifest(document)) return;
    this.#untilLoaded.dispose();
    void import('./loaded').then(({ ManifestChecks }) => this.services.use(ManifestChecks));
  }

  dispose(): void {
    clearTimeout(this.#firstLook);
    this.#registrations.dispose();
  }
}

function looksLikeManifest(document: vscode.TextDocument): boolean {
  return (
    vscode.languages.match(MANIFEST_SELECTOR, document) > 0 &&
    (KUSTOMIZATION_FILE.test(document.uri.path) || LOOKS_LIKE_MANIFEST.test(document.getText()))
  );
}
