import * as vscode from 'vscode';
import {
  decodeText,
  describeRef,
  hasCode,
  isSecret,
  planEdit,
  planKeyEdit,
  readValue,
  refuseIfReadOnly,
  type Cluster,
  type EditPlan,
  type OpsError,
  type Outcome,
} from '../../ops';
import { notify, showError } from '../ui/notify';
import { withProgress } from '../ui/prompts';
import { ReadOnlyDocuments, tabsShowing } from '../ui/read-only-documents';
import { ExplicitSaves, type SaveCause } from '../window/explicit-saves';
import { InstantDrafts } from '../window/instant-drafts';
import { RefusedSaves } from '../window/refused-saves';
import type { Services } from '../window/services';
import { labelOf } from '../ui/text';
import { commitAndFollow } from '../writes/commit';
import { contentOf } from './content';
import type { DocumentEdit, LiveDocument } from './live-document';
import { SaveProblems } from './problems';

/** If it rejects, the editor keeps the text as unsaved. */
export async function saveDocument(
  services: Services,
  document: LiveDocument,
  content: Buffer,
  cause: SaveCause | undefined,
): Promise<void> {
  const edit = { content, base: document.base };
  if (isSecret(document.address.object)) {
    // The editor backs up the text of a save that fails or takes long.
    await document.keepDraft(edit);
    if (cause === 'own') applyInTurn(services, document, edit);
  } else {
    await refuseIfReadOnly(await document.object.cluster(), 'Save');
    try {
      if (cause === 'own') {
        await applyEdit(services, document, edit);
        return;
      }
    } catch (error) {
      // The editor would report it as a failure, and has no other way to be told of a cancellation.
      if (!hasCode(error, 'Cancelled')) throw error;
      showError(services, error);
    }
    await document.keepDraft(edit);
  }
  if (cause === 'other')
    offerToApply(
      services,
      document,
      'It was not saved with File > Save, so it is kept as a draft and is not applied.',
    );
}

/** Saves a document to its cluster, wherever its tab is. */
export async function applyDocument(services: Services, uri: vscode.Uri): Promise<void> {
  if (tabsShowing(uri).length === 0) await vscode.commands.executeCommand('vscode.open', uri);
  await services.use(ExplicitSaves).save(uri);
}

function applyInTurn(services: Services, document: LiveDocument, edit: DocumentEdit): void {
  document.applying = document.applying
    .then(async () => {
      await refuseIfReadOnly(await document.object.cluster(), 'Save');
      // The save before this one may have moved the base.
      const { draft } = document;
      await applyEdit(services, document, draft?.content.equals(edit.content) ? draft : edit);
    })
    .catch((error: unknown) => showError(services, error));
}

/** It holds nothing up: the save may be the first step of a debug session. */
export function offerToApply(services: Services, document: LiveDocument, reason: string): void {
  document.applying
    .then(() => document.draft && askToApply(services, document, reason))
    .catch((error: unknown) => showError(services, error));
}

async function askToApply(
  services: Services,
  document: LiveDocument,
  reason: string,
): Promise<void> {
  const { uri, address } = document;
  const cluster = await document.object.cluster();
  const object = describeRef({ cluster: cluster.alias, ...address.object });
  const subject = address.key === undefined ? object : `${address.key} of ${object}`;
  const question = `Apply your edit of ${subject} to ${await labelOf(cluster)}?`;
  notify('warning', `${question} ${reason}`, {
    Apply: () => applyDocument(services, uri),
    Show: () => vscode.window.showTextDocument(uri),
  });
}

async function applyEdit(
  services: Services,
  document: LiveDocument,
  edit: DocumentEdit,
): Promise<void> {
  const cluster = await document.object.cluster();
  services.clusters.connections.allowLogin(cluster.alias);
  try {
    const { plan, mine } = await withProgress(`Saving to ${cluster.alias}`, (signal) =>
      planSave(cluster, document, edit, signal),
    );
    const changedSpec = ({ action, object }: Outcome) =>
      action === 'configured' && object?.metadata.generation !== mine.metadata.generation;
    await commitAndFollow(services, plan, { origin: 'document', follow: changedSpec });
    await document.noticeApplied(edit, mine);
  } catch (error) {
    if (hasCode(error, 'Conflict')) await showClash(services, cluster, document, error);
    const { textDocument, address } = document;
    if (textDocument && address.key === undefined)
      await services.use(SaveProblems).report(textDocument, decodeText(edit.content), error);
    throw error;
  }
}

async function planSave(
  cluster: Cluster,
  document: LiveDocument,
  { content, base }: DocumentEdit,
  signal: AbortSignal,
): Promise<EditPlan> {
  const { address, overruled } = document;
  document.overruled = undefined;
  const ref = { cluster: cluster.alias, ...address.object };
  return address.key === undefined
    ? planEdit(
        cluster,
        ref,
        await readValue(decodeText(content), signal),
        { base, overruled },
        signal,
      )
    : planKeyEdit(cluster, ref, address.key, content, { base, overruled }, signal);
}

/** The right side of the diff is the document itself, so the clash can be settled in it. */
async function showClash(
  services: Services,
  cluster: Cluster,
  document: LiveDocument,
  error: OpsError,
): Promise<void> {
  const { uri, address, revealed, base } = document;
  const theirs = await document.object.fetch();
  const text = contentOf(theirs, { key: address.key, revealed, since: base }).toString();
  const name = address.key ?? `${address.object.kind} ${address.object.name}`;
  const left = services.use(ReadOnlyDocuments).add(address.key ?? `${name}.yaml`, text);
  const title = `${name}: on ${await labelOf(cluster)} now ↔ yours`;
  await vscode.commands.executeCommand('vscode.diff', left, uri, title, { preview: false });

  const thenClose = (settle: () => Thenable<unknown>) => async () => {
    await settle();
    await document.applying;
    if (!document.edited) await vscode.window.tabGroups.close(tabsShowing(left));
  };
  notify('warning', `${error.message} Nothing was written.`, {
    'Save Mine': thenClose(() => {
      document.overruled = theirs;
      return applyDocument(services, uri);
    }),
    'Discard Mine': thenClose(() => discardEdits(services, document)),
  });
}

export function discardEdits(services: Services, document: LiveDocument): Promise<void> {
  return services.use(InstantDrafts).between(document.uri, async () => {
    await document.dropDraft();
    services.use(RefusedSaves).forget(document.uri);
    // The command acts on the active editor, and there is no other way to revert a document.
    await vscode.window.showTextDocument(document.uri);
    await vscode.commands.executeCommand('workbench.action.files.revert', document.uri);
  });
}
