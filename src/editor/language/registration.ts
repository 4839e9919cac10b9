import * as vscode from 'vscode';
import type { Services } from '../window/services';

type AnswerAt<T, More extends unknown[] = []> = (
  services: Services,
  document: vscode.TextDocument,
  position: vscode.Position,
  ...more: More
) => vscode.ProviderResult<T>;

/** What a language answers about a position in a text. */
interface Answers {
  readonly completionsAt: AnswerAt<
    vscode.CompletionItem[] | vscode.CompletionList,
    [trigger?: string]
  >;
  readonly hoverAt: AnswerAt<vscode.Hover>;
  readonly definitionsOf: AnswerAt<vscode.Definition | vscode.LocationLink[]>;
  readonly usesOf: AnswerAt<vscode.Location[]>;
}

/** `loadFor` gives nothing for a text that is not of the language. */
export function registerProviders(
  services: Services,
  selector: vscode.DocumentSelector,
  triggers: readonly string[],
  loadFor: (document: vscode.TextDocument) => Promise<Answers | undefined>,
): vscode.Disposable {
  const { languages } = vscode;
  return vscode.Disposable.from(
    languages.registerCompletionItemProvider(
      selector,
      {
        provideCompletionItems: async (document, position, _token, { triggerCharacter }) =>
          (await loadFor(document))?.completionsAt(services, document, position, triggerCharacter),
      },
      ...triggers,
    ),
    languages.registerHoverProvider(selector, {
      provideHover: async (document, position) =>
        (await loadFor(document))?.hoverAt(services, document, position),
    }),
    languages.registerDefinitionProvider(selector, {
      provideDefinition: async (document, position) =>
        (await loadFor(document))?.definitionsOf(services, document, position),
    }),
    languages.registerReferenceProvider(selector, {
      provideReferences: async (document, position) =>
        (await loadFor(document))?.usesOf(services, document, position),
    }),
  );
}
