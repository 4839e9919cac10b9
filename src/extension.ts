import * as vscode from 'vscode';
import { AREAS } from './commands';
import { registerCommands } from './commands/framework/register';
import { WindowServices } from './editor/window-services';

export function activate(context: vscode.ExtensionContext): void {
  const services = new WindowServices(context);
  context.subscriptions.push(
    registerCommands(
      services,
      AREAS.flatMap(({ commands }) => commands),
    ),
  );
  for (const feature of AREAS.flatMap(({ features = [] }) => features)) services.use(feature);
}
