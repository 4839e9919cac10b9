import * as vscode from 'vscode';
import type { Services } from '../editor/window/services';
import type { PanelKind, PanelRequest } from './panels/panel';

/** Each kind of panel by its page. Its code is loaded when a tab of it comes back. */
const KINDS: Record<string, () => Promise<PanelKind<PanelRequest>>> = {
  logs: async () => (await import('./logs/presenter')).LOGS,
  table: async () => (await import('./table/presenter')).TABLE,
  object: async () => (await import('./object/presenter')).OBJECT,
  overview: async () => (await import('./overview/presenter')).OVERVIEW,
  map: async () => (await import('./around/map')).MAP,
  timeline: async () => (await import('./around/timeline')).TIMELINE,
};

/** Fills the tabs that the editor brings back after a reload. */
export class RestoredPanels implements vscode.Disposable {
  readonly #serializers: vscode.Disposable[];

  constructor(services: Services) {
    this.#serializers = Object.entries(KINDS).map(([page, load]) =>
      vscode.window.registerWebviewPanelSerializer(`kubeops.${page}`, {
        async deserializeWebviewPanel(tab, request: PanelRequest | undefined) {
          const { Panels } = await import('./panels/panels');
          if (request) services.use(Panels).fill(tab, await load(), request);
          else tab.dispose();
        },
      }),
    );
  }

  dispose(): void {
    for (const serializer of this.#serializers) serializer.dispose();
  }
}
