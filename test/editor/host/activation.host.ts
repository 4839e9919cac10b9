import assert from 'node:assert/strict';
import * as vscode from 'vscode';
import { test } from '../../support/host';

test('every command in package.json is registered', async () => {
  const extension = vscode.extensions.getExtension('kubeops.kubeops')!;
  await extension.activate();
  const registered = await vscode.commands.getCommands();
  const contributed: { command: string }[] = extension.packageJSON.contributes.commands;
  assert.ok(contributed.length > 0);
  assert.deepEqual(
    contributed.filter(({ command }) => !registered.includes(command)),
    [],
  );
});
