import { setMaxListeners } from 'node:events';
import * as vscode from 'vscode';
import { BuildLenses } from './editor/applications/lenses';
import { DocumentBlame } from './editor/documents/blame';
import { LiveDocuments } from './editor/documents/live-documents';
import { DocumentMarkers } from './editor/documents/markers';
import { DriftView } from './editor/drift/drift-view';
import { ReleaseValues } from './editor/helm/values';
import { ManifestLanguage } from './editor/language/language';
import { ManifestLenses } from './editor/manifests/lenses';
import { ApplyOnSave } from './editor/manifests/on-save';
import { TargetStatus } from './editor/manifests/status';
import { ContainerFiles } from './editor/pods/container-files';
import { storedForwards } from './editor/pods/stored-forwards';
import { ProtectionStatus } from './editor/safety/status';
import type { Feature, Services } from './editor/window/services';
import { WindowServices } from './editor/window/window-services';
import { ApplicationsView } from './tree/applications';
import { AttentionView } from './tree/attention-view';
import { ChangesView } from './tree/changes';
import { ClustersView } from './tree/clusters-view';
import { RestoredPanels } from './tree/pages/restore';

/** What must listen from the start. None of them does any I/O until it is needed. */
const FEATURES: readonly Feature[] = [
  ClustersView,
  AttentionView,
  ApplicationsView,
  ChangesView,
  ApplyOnSave,
  ManifestLanguage,
  ManifestLenses,
  BuildLenses,
  TargetStatus,
  DriftView,
  LiveDocuments,
  DocumentMarkers,
  DocumentBlame,
  ContainerFiles,
  ReleaseValues,
  ProtectionStatus,
  RestoredPanels,
];

interface Manifest {
  readonly contributes: {
    readonly commands: readonly { readonly command: string }[];
    readonly languageModelTools: readonly { readonly name: string }[];
  };
}

export function activate(context: vscode.ExtensionContext): void {
  const services = new WindowServices(context);
  context.subscriptions.push(register(services, context.extension.packageJSON as Manifest));
  for (const feature of FEATURES) services.use(feature);
  if (storedForwards(context).length > 0)
    void import('./tree/forwards').then(({ ForwardsView }) => services.use(ForwardsView).restore());
}

/** The ids are taken from `package.json`, so that the commands' code is loaded only when one runs. */
function register(services: Services, { contributes }: Manifest): vscode.Disposable {
  const stopping = new AbortController();
  setMaxListeners(0, stopping.signal);
  const commands = contributes.commands.map(({ command: id }) =>
    vscode.commands.registerCommand(id, async (...args: unknown[]) =>
      (await import('./commands')).execute(services, id, args, stopping.signal),
    ),
  );
  const tools = contributes.languageModelTools.map(({ name }) =>
    vscode.lm.registerTool(name, {
      async invoke({ input }, token) {
        const cancelled = new AbortController();
        token.onCancellationRequested(() => cancelled.abort());
        const signal = AbortSignal.any([stopping.signal, cancelled.signal]);
        const answer = await (
          await import('./commands')
        ).executeTool(services, name, input, signal);
        return new vscode.LanguageModelToolResult([new vscode.LanguageModelTextPart(answer)]);
      },
    }),
  );
  return vscode.Disposable.from(...commands, ...tools, { dispose: () => stopping.abort() });
}
