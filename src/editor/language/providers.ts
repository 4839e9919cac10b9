// Translates between the editor's providers and ops/language.
import * as vscode from 'vscode';
import {
  computeCompletion,
  definitionsAt,
  describeRef,
  explanationAt,
  fileNamedAt,
  isKustomization,
  linksIn,
  namespaceOf,
  objectOutline,
  pathCompletion,
  sameKind,
  searchWorkspace,
  typeKey,
  usesAt,
  type Completion,
  type Explanation,
  type Source,
  type Suggestion,
  type LanguageContext,
  type DefinitionLocation,
} from '../../ops';
import { addressOf, documentUri } from '../documents/address';
import { rangeInSource, rangeOf, sourceOf, uriOf } from '../manifests/open-manifests';
import { withoutIcons } from '../ui/text';
import type { Services } from '../window/services';
import { languageTargetOf, languageContextOf } from './context';
import { WorkspaceFiles } from './workspace-files';

/** How long to wait for the cluster or the workspace: with something to show, and with nothing. */
const PATIENCE_MS = { some: 30, none: 2000 };
export const patience = (found: unknown) => PATIENCE_MS[found ? 'some' : 'none'];

const ITEM_KINDS = {
  field: 'Property',
  item: 'Snippet',
  value: 'EnumMember',
  name: 'Reference',
  function: 'Function',
} as const;

export async function completionsAt(
  services: Services,
  document: vscode.TextDocument,
  position: vscode.Position,
): Promise<vscode.CompletionList | undefined> {
  const [text, offset] = [document.getText(), document.offsetAt(position)];
  const around = await languageContextOf(services, document);
  const paths = namesFiles(document) ? await pathCompletion(sourceOf(document), offset) : undefined;
  const completion =
    paths ??
    (await around.answer(
      () => computeCompletion(text, offset, around),
      (result) => patience(result?.suggestions.length),
    ));
  return completionListOf(document, completion, around.isWaiting);
}

export function completionListOf(
  document: vscode.TextDocument,
  completion: Completion | undefined,
  isIncomplete: boolean,
): vscode.CompletionList | undefined {
  if (!completion) return undefined;
  const range = rangeOf(document, completion);
  const items = completion.suggestions.map((suggestion, rank) =>
    Object.assign(itemOf(document, suggestion), {
      range,
      sortText: String(rank).padStart(5, '0'),
    }),
  );
  return new vscode.CompletionList(items, isIncomplete);
}

function itemOf(document: vscode.TextDocument, suggestion: Suggestion): vscode.CompletionItem {
  const { type, label, detail, description, snippet, leadsOn, alsoEdit } = suggestion;
  const kind = vscode.CompletionItemKind[ITEM_KINDS[type]];
  return Object.assign(new vscode.CompletionItem({ label, description: detail }, kind), {
    filterText: type === 'item' ? label.replace(/^[-{] /, '') : label,
    insertText: new vscode.SnippetString(snippet),
    keepWhitespace: true,
    documentation: description,
    additionalTextEdits: alsoEdit && [
      new vscode.TextEdit(rangeOf(document, alsoEdit), alsoEdit.text),
    ],
    command: leadsOn ? { title: 'Suggest', command: 'editor.action.triggerSuggest' } : undefined,
  });
}

export async function hoverAt(
  services: Services,
  document: vscode.TextDocument,
  position: vscode.Position,
): Promise<vscode.Hover | undefined> {
  const [text, offset] = [document.getText(), document.offsetAt(position)];
  const around = await languageContextOf(services, document);
  const explanation = await around.answer(() => explanationAt(text, offset, around), patience);
  return hoverOf(document, explanation);
}

export function hoverOf(
  document: vscode.TextDocument,
  explanation: Explanation | undefined,
): vscode.Hover | undefined {
  if (!explanation) return undefined;
  const { title, code } = explanation;
  const lines = [title.replace(/\s+/g, ' '), ...(code ? [code] : [])];
  const content = new vscode.MarkdownString().appendCodeblock(
    lines.join('\n').replaceAll('`', ' '),
    'yaml',
  );
  for (const paragraph of explanation.paragraphs)
    content.appendMarkdown(`${asText(paragraph)}\n\n`);
  return new vscode.Hover(content, rangeOf(document, explanation));
}

/** `appendText` would make every space a no-break one, and so a description one long line. */
function asText(text: string): string {
  return text
    .trim()
    .replace(/[\\`*_{}[\]()<>#+!~|&=-]/g, '\\$&')
    .replace(/\s*\n\s*/g, '  \n');
}

export async function definitionsOf(
  services: Services,
  document: vscode.TextDocument,
  position: vscode.Position,
): Promise<vscode.Location[]> {
  if (!namesFiles(document)) return locate(services, document, position, definitionsAt);
  const file = await fileNamedAt(sourceOf(document), document.offsetAt(position));
  return file ? [locationIn({ text: '', file }, 0)] : [];
}

function namesFiles({ uri }: vscode.TextDocument): boolean {
  return uri.scheme === 'file' && isKustomization(uri.path);
}

export function usesOf(
  services: Services,
  document: vscode.TextDocument,
  position: vscode.Position,
): Promise<vscode.Location[]> {
  return locate(services, document, position, usesAt);
}

async function locate(
  services: Services,
  document: vscode.TextDocument,
  position: vscode.Position,
  find: (
    source: Source,
    offset: number,
    around: LanguageContext,
  ) => DefinitionLocation[] | Promise<DefinitionLocation[]>,
): Promise<vscode.Location[]> {
  const [source, offset] = [sourceOf(document), document.offsetAt(position)];
  const around = await languageContextOf(services, document);
  await around.workspace.whenFilled;
  const found = await around.answer(
    () => find(source, offset, around),
    ({ length }) => patience(length),
  );
  const cluster = around.situation.lookups?.cluster;
  const locations: vscode.Location[] = [];
  for (const each of found) {
    if ('source' in each) {
      locations.push(locationIn(each.source, each.start, each.end));
    } else if (cluster) {
      const uri = await documentUri(cluster, { ...each.live, cluster: cluster.alias });
      locations.push(new vscode.Location(uri, new vscode.Position(0, 0)));
    }
  }
  return locations;
}

/** In a live document, a name leads to the live object. This costs no request. */
export async function linksOf(
  services: Services,
  document: vscode.TextDocument,
): Promise<vscode.DocumentLink[]> {
  const { cluster } = await languageTargetOf(services, document.uri);
  if (!cluster || addressOf(document.uri)?.key !== undefined) return [];
  const links = linksIn(document.getText()).map(async ({ to, ...span }) => {
    const ofKind = cluster.discovery.known.filter((each) => sameKind(each, to));
    // A reference may give no version, or one that is no longer served.
    const served = ofKind.find((each) => typeKey(each) === typeKey(to)) ?? ofKind[0];
    const ref = {
      ...to,
      cluster: cluster.alias,
      apiVersion: served?.apiVersion ?? to.apiVersion,
      namespace: served?.namespaced === false ? undefined : to.namespace,
    };
    const link = new vscode.DocumentLink(rangeOf(document, span), await documentUri(cluster, ref));
    return Object.assign(link, { tooltip: `Open ${describeRef(ref)}` });
  });
  return Promise.all(links);
}

function locationIn(source: Source, start: number, end = start): vscode.Location {
  return new vscode.Location(uriOf(source.file ?? ''), rangeInSource(source, { start, end }));
}

export async function symbolsOf(document: vscode.TextDocument): Promise<vscode.DocumentSymbol[]> {
  return (await objectOutline(document.getText())).map(
    ({ label, namespace = '', name, ...whole }) => {
      const selection = rangeOf(document, name);
      const range = rangeOf(document, whole).union(selection);
      const { Object: kind } = vscode.SymbolKind;
      return new vscode.DocumentSymbol(withoutIcons(label), namespace, kind, range, selection);
    },
  );
}

export async function workspaceSymbols(
  services: Services,
  query: string,
): Promise<vscode.SymbolInformation[]> {
  const { workspace } = services.use(WorkspaceFiles);
  await workspace.whenFilled;
  return searchWorkspace(workspace, query).map(
    ({ label, written: { source, offset, object } }) =>
      new vscode.SymbolInformation(
        withoutIcons(label),
        vscode.SymbolKind.Object,
        namespaceOf(object) ?? '',
        locationIn(source, offset),
      ),
  );
}
