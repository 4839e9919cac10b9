import * as vscode from 'vscode';
import * as z from 'zod';
import { projectOf } from '../../editor/manifests/project-host';
import { workspacePath } from '../../editor/window/local-paths';
import {
  fileOf,
  openDocumentOf,
  OpenManifests,
  sourceOf,
  uriOf,
} from '../../editor/manifests/open-manifests';
import { ApplyProblems } from '../../editor/manifests/problems';
import { isUntitled } from '../../editor/window/subject';
import {
  groupKind,
  inputOfSource,
  isUrl,
  OpsError,
  readManifests,
  inlineSourcesOf,
  toOpsError,
  valueAt,
  type Manifest,
  type ManifestInput,
  type Source,
} from '../../ops';
import { argsOf, dataOrText, flag, optional, text, type Call, type Param } from '../framework';
import { pickFile } from './pick-file';
import { templateParams } from './source';

const manifestArg = optional('manifest', dataOrText, 'An object, a list, or YAML or JSON text.');
export const sourceArg = optional(
  'source',
  text,
  'Instead of `manifest`: a file or a folder, absolute or relative to the workspace folder, or an `https://` URL.',
);
const linesArg = optional(
  'lines',
  z
    .tuple([z.int().min(1), z.int().min(1)])
    .meta({ title: 'a first and a last line, counted from 1' }),
  'With a file as `source`: `[first, last]`. Only the objects on these lines are read.',
);

const recursive = flag('recursive', "Also read a folder's subfolders.", true);

/** Where a call's manifests are, and how to read them. */
export const unreadInputParam: Param<ManifestInput & Origin> = {
  args: argsOf(manifestArg, sourceArg, linesArg, recursive, templateParams),
  resolve: async (call) => ({
    ...(await originOf(call)),
    ...(await call.value(templateParams)),
    recursive: await call.value(recursive),
  }),
};

/** The objects of the arguments, of the Explorer's selection, or of the active editor. */
export const inputParam: Param<readonly Manifest[]> = {
  args: unreadInputParam.args,
  resolve: (call) => readCallInput(call),
};

export async function readCallInput(
  call: Call,
  onFault?: ManifestInput['onFault'],
): Promise<readonly Manifest[]> {
  return read(call, { ...(await call.value(unreadInputParam)), onFault });
}

/** The call's objects as their files have them now. A selection stands for the objects that it touched, wherever they have moved. */
export async function rereadCallInput(call: Call): Promise<readonly Manifest[]> {
  const input = await call.value(unreadInputParam);
  if (!input.documents) return read(call, input);
  const manifests = await read(call, { ...input, texts: await textsOf(input.documents) });
  if (!input.texts?.some(({ selection }) => selection)) return manifests;
  const selected = new Set((await call.value(inputParam)).map(identityOf));
  return manifests.filter((manifest) => selected.has(identityOf(manifest)));
}

function identityOf({ object }: Manifest): string {
  const names = ['namespace', 'name', 'generateName'].map((key) =>
    valueAt(object, ['metadata', key]),
  );
  return JSON.stringify([groupKind(object), ...names]);
}

function read(call: Call, source: ManifestInput): Promise<readonly Manifest[]> {
  const reading = { source, asInEditor: call.interactive };
  return showingFaults(
    call,
    call.work('Reading manifests', (signal) =>
      readManifests(projectOf(call.services), reading, signal),
    ),
  );
}

/** In an interactive call, an error that has a line also goes to Problems. */
export async function showingFaults<T>(call: Call, work: Promise<T>): Promise<T> {
  return work.catch(async (error: unknown) => {
    if (call.interactive) await call.services.use(ApplyProblems).reportError(toOpsError(error));
    throw error;
  });
}

interface Origin extends Pick<ManifestInput, 'texts' | 'paths'> {
  /** Set if `texts` are those of whole documents, which can be read again. */
  readonly documents?: readonly vscode.Uri[];
}

async function originOf(call: Call): Promise<Origin> {
  const manifest = call.given(manifestArg);
  const source = call.given(sourceArg);
  const lines = call.given(linesArg);
  if (manifest !== undefined && (source ?? lines)) {
    throw new OpsError('InvalidArgument', 'Give "manifest" or "source", not both.');
  }
  if (manifest !== undefined) return { texts: inlineSourcesOf(manifest) };
  if (source && isUrl(source)) {
    if (lines)
      throw new OpsError('InvalidArgument', '"lines" needs a file as "source", not a URL.');
    return { paths: [source] };
  }
  if (source) {
    const uri = sourceUri(source);
    if (!lines) return fromUris([uri]);
    const range = new vscode.Range(lines[0] - 1, 0, lines[1], 0);
    return fromDocument(await vscode.workspace.openTextDocument(uri), range);
  }
  if (call.uris.length > 0) return fromUris(call.uris);
  if (!call.interactive)
    throw new OpsError('InvalidArgument', '"manifest" or "source" is required.');
  return (await fromActiveEditor(call)) ?? fromUris([await pickFile(call)]);
}

export function sourceUri(source: string): vscode.Uri {
  return openDocumentOf(source)?.uri ?? uriOf(workspacePath(source));
}

async function fromUris(uris: readonly vscode.Uri[]): Promise<Origin> {
  const documents = uris.filter(({ scheme }) => scheme !== 'file');
  return {
    documents,
    texts: await textsOf(documents),
    paths: uris.filter(({ scheme }) => scheme === 'file').map(fileOf),
  };
}

function textsOf(documents: readonly vscode.Uri[]): Promise<Source[]> {
  return Promise.all(
    documents.map(async (uri) => sourceOf(await vscode.workspace.openTextDocument(uri))),
  );
}

/** A selection stands for whole objects: a part of one would apply as an order to delete the rest. */
function fromDocument(document: vscode.TextDocument, range?: vscode.Range): Origin {
  const selection = range && {
    start: document.offsetAt(range.start),
    end: document.offsetAt(range.end),
  };
  const input = inputOfSource({ ...sourceOf(document), selection });
  return input.texts ? { ...input, documents: [document.uri] } : input;
}

async function fromActiveEditor(call: Call): Promise<Origin | undefined> {
  const editor = vscode.window.activeTextEditor;
  if (!editor) return undefined;
  const { document, selection } = editor;
  const open = await call.services.use(OpenManifests).read(document);
  if (open)
    return fromDocument(
      document,
      open.type !== 'generator' && !selection.isSingleLine ? selection : undefined,
    );
  if (selection.isSingleLine) return isUntitled(document.uri) ? fromDocument(document) : undefined;
  // A manifest inside other text, such as a README. Blank lines keep the line numbers true.
  const selected =
    '\n'.repeat(selection.start.line) +
    ' '.repeat(selection.start.character) +
    document.getText(selection);
  return { texts: [{ text: selected, file: fileOf(document.uri) }] };
}
