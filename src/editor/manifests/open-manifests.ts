import * as vscode from 'vscode';
import {
  holdsManifests,
  isChartTemplate,
  isKustomization,
  isSameFile,
  isTemplateFile,
  locationAt,
  mayHoldManifests,
  scanManifests,
  type ScannedManifests,
  type Source,
  type Span,
} from '../../ops';
import { isUntitled, OBJECT_SCHEME } from '../window/subject';

/** Editors that may hold manifests. `OpenManifests.read` says whether one does. */
export const MANIFEST_SELECTOR: vscode.DocumentFilter[] = [
  { language: 'yaml' },
  { language: 'json' },
  { pattern: '**/{*.yaml,*.yml,*.j2,*.jinja,*.jinja2,Kustomization}' },
];

interface OpenManifest extends ScannedManifests {
  /** A template or a kustomization, and a very large file, have no objects until a command reads them. */
  readonly type: 'plain' | 'generator' | 'large';
}

/** A longer text is not parsed again after every edit. */
export const LONGEST_LIVE_TEXT = 500_000;

interface ParsedDocument {
  readonly version: number;
  readonly result: Promise<OpenManifest | undefined>;
}

/** What each editor's text holds, parsed once for each version. It sends no request. */
export class OpenManifests implements vscode.Disposable {
  readonly #readings = new WeakMap<vscode.TextDocument, ParsedDocument>();
  readonly #stopping = new AbortController();

  /** Undefined for a text that is something else. */
  read(document: vscode.TextDocument): Promise<OpenManifest | undefined> {
    if (!isCandidate(document)) return Promise.resolve(undefined);
    const known = this.#readings.get(document);
    if (known?.version === document.version) return known.result;
    const result = recognise(document, this.#stopping.signal).catch(() => undefined);
    this.#readings.set(document, { version: document.version, result });
    return result;
  }

  dispose(): void {
    this.#stopping.abort();
  }
}

/** Leaves out live documents, the sides of diffs and old versions from source control. */
function isCandidate(document: vscode.TextDocument): boolean {
  const { scheme } = document.uri;
  const isFile =
    vscode.workspace.fs.isWritableFileSystem(scheme) === true && !scheme.startsWith(OBJECT_SCHEME);
  return (
    (isFile || isUntitled(document.uri)) && vscode.languages.match(MANIFEST_SELECTOR, document) > 0
  );
}

async function recognise(
  document: vscode.TextDocument,
  signal: AbortSignal,
): Promise<OpenManifest | undefined> {
  const { uri } = document;
  const generator = {
    type: 'generator',
    manifests: [],
    warnings: [],
    errors: [],
  } satisfies OpenManifest;
  if (isKustomization(uri.path)) return uri.scheme === 'file' ? generator : undefined;
  const source = sourceOf(document);
  if (!mayHoldManifests(source.text)) return undefined;
  if (isTemplateFile(uri.path)) return generator;
  if (uri.path.includes('/templates/') && isChartTemplate(uri.fsPath)) return undefined;
  if (source.text.length > LONGEST_LIVE_TEXT) return { ...generator, type: 'large' };
  const scanned = await scanManifests(source, signal);
  return holdsManifests(source, scanned) ? { ...scanned, type: 'plain' } : undefined;
}

export function sourceOf(document: vscode.TextDocument): Source {
  return { text: document.getText(), file: fileOf(document.uri) };
}

/** The name that a source has for an editor's document: its path, or else its URI. */
export function fileOf(uri: vscode.Uri): string {
  return uri.scheme === 'file' ? uri.fsPath : uri.toString(true);
}

export function openDocumentOf(file: string | undefined): vscode.TextDocument | undefined {
  return vscode.workspace.textDocuments.find(({ uri }) => isSameFile(fileOf(uri), file));
}

export function uriOf(file: string): vscode.Uri {
  return openDocumentOf(file)?.uri ?? vscode.Uri.file(file);
}

export function rangeOf(document: vscode.TextDocument, { start, end }: Span): vscode.Range {
  return new vscode.Range(document.positionAt(start), document.positionAt(end));
}

/** For a text that no editor need have open. */
export function rangeInSource(source: Source, { start, end }: Span): vscode.Range {
  const [from, to] = [locationAt(source, start), locationAt(source, end)];
  return new vscode.Range(from.line - 1, from.column - 1, to.line - 1, to.column - 1);
}
