import * as vscode from 'vscode';
import type { LiveDocument } from '../../editor/documents/live-document';
import { LiveDocuments, showDocument } from '../../editor/documents/live-documents';
import { applyDocument, discardEdits } from '../../editor/documents/save';
import { answersTo } from '../../editor/ui/answers';
import { confirm, pick } from '../../editor/ui/prompts';
import { OBJECT_SCHEME } from '../../editor/window/subject';
import {
  abortable,
  count,
  DATA_KINDS,
  describeRef,
  entriesOf,
  keyProblem,
  listSome,
  OpsError,
  requireObject,
  SECRET,
} from '../../ops';
import {
  command,
  onProblems,
  onRows,
  reading,
  required,
  targetParam,
  text,
  type Call,
  type Param,
  type Target,
} from '../framework';

const IN_A_DOCUMENT = `resourceScheme == ${OBJECT_SCHEME}`;

export function loadDocument(
  call: Call,
  { cluster, ref }: Target,
  key?: string,
): Promise<LiveDocument> {
  return call.work(`Opening ${describeRef(ref)}`, (signal) =>
    abortable(call.services.use(LiveDocuments).load(cluster, ref, key), signal),
  );
}

const activeDocument: Param<LiveDocument> = {
  args: [],
  resolve: ({ services, uris }) => {
    const document = services
      .use(LiveDocuments)
      .find(uris[0] ?? vscode.window.activeTextEditor?.document.uri);
    if (!document)
      throw new OpsError('InvalidArgument', 'The active editor is not a live document.');
    return document;
  },
};

export const open = command({
  id: 'open',
  title: 'Open YAML',
  icon: 'go-to-file',
  summary: 'Opens an object as a live document.',
  effect: 'read',
  rowKeys: ['e', 'y'],
  menus: [
    ...onRows({ verb: 'get', section: 'inspect', order: 0 }),
    ...onProblems({ verb: 'get' }, 3, false),
  ],
  params: { target: targetParam({ verb: 'get', ignoresOpenDocument: true }) },
  run: async ({ target }, call) => {
    // As in the Explorer, a click leaves the focus on the row, whose keys must not land in the text.
    const preserveFocus = call.rows.length > 0 && !call.isByKeyboard;
    await showDocument(await loadDocument(call, target), { preserveFocus });
  },
});

const holder = targetParam({ kinds: DATA_KINDS });

async function liveEntries(call: Call) {
  return entriesOf(await reading(call, await call.value(holder), requireObject));
}

async function pickKey(call: Call): Promise<string> {
  const { ref } = await call.value(holder);
  const choices = [...(await liveEntries(call))].map(([key, value]) => ({
    label: key,
    description: count(value.length, 'byte'),
    value: key,
  }));
  return pick(choices, {
    title: `Open a Key of ${describeRef(ref)}`,
    placeholder: 'A key, or the name of a new one',
    answers: answersTo(call.services, 'key', ref.kind, ref.name),
    typed: (key) =>
      keyProblem(key) ? undefined : { label: key, description: 'new key', value: key },
  });
}

export const openKey = command({
  id: 'openKey',
  title: 'Open a Key…',
  icon: 'go-to-file',
  summary: 'Opens one value of a Secret or ConfigMap as a plain file, decoded.',
  effect: 'read',
  menus: onRows({ kinds: DATA_KINDS, section: 'inspect', order: 1, inline: true }),
  params: { target: holder, key: required('key', text, 'The key.', pickKey) },
  run: async ({ target, key }, call) => {
    const keys = [...(await liveEntries(call)).keys()];
    if (!keys.includes(key)) {
      throw new OpsError(
        'NotFound',
        `${describeRef(target.ref)} has no key "${key}". It has: ${listSome(keys, 10) || 'none'}.`,
      );
    }
    await showDocument(await loadDocument(call, target, key));
  },
  // A person may start a new key.
  interact: async ({ target, key }, call) => showDocument(await loadDocument(call, target, key)),
});

function setRevealed(document: LiveDocument, revealed: boolean): void {
  if (document.edited) {
    throw new OpsError(
      'Blocked',
      `Save or discard your edits before you ${revealed ? 'reveal' : 'hide'} the values.`,
    );
  }
  document.setRevealed(revealed);
}

export const revealSecretCommand = command({
  id: 'revealSecret',
  title: 'Reveal Secret Values',
  icon: 'eye',
  summary: "Shows a Secret's values in its live document, decoded, until it is closed.",
  effect: 'read',
  menus: onRows({ kinds: [SECRET], section: 'inspect', order: 2 }),
  params: { target: targetParam({ kinds: [SECRET] }) },
  run: async ({ target }, call) => {
    const document = await loadDocument(call, target);
    setRevealed(document, true);
    await showDocument(document);
  },
});

export const hideSecret = command({
  id: 'hideSecret',
  title: 'Hide Secret Values',
  icon: 'eye-closed',
  effect: 'read',
  palette: `${IN_A_DOCUMENT} && resourceFilename =~ / Secret /`,
  params: { document: activeDocument },
  run: ({ document }) => setRevealed(document, false),
});

export const applyDraft = command({
  id: 'applyDraft',
  title: 'Apply Draft',
  effect: 'write',
  palette: IN_A_DOCUMENT,
  params: { document: activeDocument },
  run: ({ document }, { services }) => applyDocument(services, document.uri),
});

export const discardDraft = command({
  id: 'discardDraft',
  title: 'Discard Draft',
  effect: 'read',
  palette: IN_A_DOCUMENT,
  params: { document: activeDocument },
  run: ({ document }, { services }) => discardEdits(services, document),
  interact: async ({ document }, _call, run) => {
    const { kind, name } = document.address.object;
    if (document.edited) await confirm(`Discard your edits to ${kind} ${name}?`, 'Discard');
    await run();
  },
});
