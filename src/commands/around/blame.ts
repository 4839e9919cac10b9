import * as vscode from 'vscode';
import { DocumentBlame } from '../../editor/documents/blame';
import { OBJECT_SCHEME } from '../../editor/window/subject';
import { blameOf, requireObject, toPointer } from '../../ops';
import { command, onRows, reading, targetParam } from '../framework';
import { loadDocument } from '../objects/documents';

const IN_LIVE_DOCUMENT = `resourceScheme == ${OBJECT_SCHEME}`;

export const blame = command({
  id: 'blame',
  title: 'Who Set What?',
  icon: 'account',
  summary:
    'Gives the managers of each field. Interactively, it shows them in the margin of the live document.',
  returns: '`[{ path, managers: [{ name, time }] }]`, where `path` is a JSON pointer to a leaf',
  effect: 'read',
  menus: onRows({ verb: 'get', section: 'inspect', order: 6, more: true }),
  params: { target: targetParam({ verb: 'get' }) },
  run: async ({ target }, call) =>
    blameOf(await reading(call, target, requireObject)).map(({ path, managers }) => ({
      path: toPointer(path),
      managers,
    })),
  interact: async ({ target }, call) => {
    const { uri } = await loadDocument(call, target);
    await call.services.use(DocumentBlame).show(await vscode.window.showTextDocument(uri), true);
  },
});

export const toggleBlame = command({
  id: 'toggleBlame',
  title: 'Toggle Blame',
  icon: 'account',
  summary: "Shows or hides each line's manager and time in the margin of the active live document.",
  effect: 'read',
  palette: IN_LIVE_DOCUMENT,
  menus: [{ menu: 'editor/title', when: IN_LIVE_DOCUMENT, group: 'navigation@5' }],
  params: {},
  run: async (_values, { services }) => {
    const [editor, margins] = [vscode.window.activeTextEditor, services.use(DocumentBlame)];
    if (editor) await margins.show(editor, !margins.isShown(editor.document));
  },
});
