import { setMaxListeners } from 'node:events';
import { setImmediate as breathe } from 'node:timers/promises';
import * as vscode from 'vscode';
import { ActionContext } from './editor/actions/configured';
import { servesMcp } from './editor/agents/access';
import { BuildLenses } from './editor/applications/lenses';
import { ChartLanguage } from './editor/charts/language';
import { LaunchProvider } from './editor/develop/launch-provider';
import { DocumentBlame } from './editor/documents/blame';
import { LiveDocuments } from './editor/documents/live-documents';
import { DocumentMarkers } from './editor/documents/markers';
import { NewDocuments } from './editor/documents/new-documents';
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
import { AgentsView } from './tree/agents';
import { ApplicationsView } from './tree/applications';
import { AttentionView } from './tree/attention-view';
import { ChangesView } from './tree/changes';
import { ClustersView } from './tree/clusters-view';
import { RestoredPanels } from './pages/restore';

/** What must listen from the start. None of them sends a request until it is needed. */
const FEATURES: readonly Feature[] = [
  ClustersView,
  AttentionView,
  ApplicationsView,
  ChangesView,
  AgentsView,
  ApplyOnSave,
  ManifestLanguage,
  ChartLanguage,
  ManifestLenses,
  BuildLenses,
  TargetStatus,
  DriftView,
  LiveDocuments,
  DocumentMarkers,
  DocumentBlame,
  NewDocuments,
  ContainerFiles,
  ReleaseValues,
  ProtectionStatus,
  ActionContext,
  RestoredPanels,
  LaunchProvider,
];

interface Manifest {
  readonly contributes: {
    readonly commands: readonly { readonly command: string }[];
    readonly languageModelTools: readonly { readonly name: string }[];
  };
}

export function activate(context: vscode.ExtensionContext): void {
  const services: Services = new WindowServices(context, async (review) =>
    (await import('./pages/review/presenter')).openReviewPage(services, review),
  );
  context.subscriptions.push(register(services, context.extension.packageJSON as Manifest));
  for (const feature of FEATURES) services.use(feature);
  context.subscriptions.push(followMcpSetting(services));
  if (storedForwards(context).length > 0)
    void import('./tree/forwards').then(({ ForwardsView }) => services.use(ForwardsView).restore());
}

let loading: Promise<typeof import('./commands')> | undefined;

/** It goes in steps, because all at once would hold the extension host for too long. */
function loadCommands() {
  return (loading ??= import('zod')
    .then(() => breathe())
    .then(() => import('./commands'))
    .then((loaded) => breathe(loaded)));
}

/** No code for MCP is loaded in the windows of someone who has not connected an agent. */
function followMcpSetting(services: Services): vscode.Disposable {
  const update = () => void loadCommands().then(({ updateMcp }) => updateMcp(services));
  if (servesMcp()) update();
  return vscode.workspace.onDidChangeConfiguration((event) => {
    if (event.affectsConfiguration('kubeops.agents')) update();
  });
}

/** The ids are taken from `package.json`, so that the commands' code is loaded only when one runs. */
function register(services: Services, { contributes }: Manifest): vscode.Disposable {
  const stopping = new AbortController();
  setMaxListeners(0, stopping.signal);
  const commands = contributes.commands.map(({ command: id }) =>
    vscode.commands.registerCommand(id, async (...args: unknown[]) =>
      (await loadCommands()).executeCommand(services, id, args, stopping.signal),
    ),
  );
  // Some editors that are built on VS Code lack this API.
  const { lm } = vscode as { lm?: Partial<typeof vscode.lm> };
  const tools = contributes.languageModelTools.flatMap(
    ({ name }) =>
      lm?.registerTool?.(name, {
        async invoke({ input }, token) {
          const cancelled = new AbortController();
          token.onCancellationRequested(() => cancelled.abort());
          const signal = AbortSignal.any([stopping.signal, cancelled.signal]);
          const answer = await (
            await loadCommands()
          ).executeTool(services, name, input, { tell: () => undefined }, signal);
          return new vscode.LanguageModelToolResult([new vscode.LanguageModelTextPart(answer)]);
        },
      }) ?? [],
  );
  return vscode.Disposable.from(...commands, ...tools, { dispose: () => stopping.abort() });
}
