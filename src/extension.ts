import * as vscode from 'vscode';
import { AREAS } from './commands';
import { registerCommands } from './commands/framework/register';
import { EditorConnectionHost } from './editor/connection/host';
import { approve } from './editor/safety/approver';
import { openJournal } from './editor/safety/journal';
import type { Feature, Services } from './editor/services';
import { Clusters, Committer, Connections, Policy } from './ops';

export function activate(context: vscode.ExtensionContext): void {
  const services = createServices(context);
  context.subscriptions.push(
    registerCommands(
      services,
      AREAS.flatMap(({ commands }) => commands),
    ),
  );
  for (const feature of AREAS.flatMap(({ features = [] }) => features)) services.use(feature);
}

function createServices(context: vscode.ExtensionContext): Services {
  const log = vscode.window.createOutputChannel('Kube Ops', { log: true });
  const host = new EditorConnectionHost(context, log);
  const connections = new Connections(host);
  context.subscriptions.push(connections, host, log);

  const policy = new Policy((request, signal) => approve(services, request, signal));
  const journal = openJournal(context);
  const features = new Map<Feature, vscode.Disposable>();
  const services: Services = {
    context,
    log,
    clusters: new Clusters(connections),
    policy,
    journal,
    committer: new Committer(policy, journal),
    use<T extends object>(feature: Feature<T>): T {
      let instance = features.get(feature);
      if (!instance) {
        instance = new feature(services);
        features.set(feature, instance);
        context.subscriptions.push(instance);
      }
      return instance as T;
    },
  };
  return services;
}
