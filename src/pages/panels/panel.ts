import * as vscode from 'vscode';
import type { Echo, Heading } from '../../../webview/shared/protocol';
import { notePageFocus } from '../../editor/ui/dialog';
import { showError } from '../../editor/ui/notify';
import { clusterLabel } from '../../editor/ui/text';
import type { Services } from '../../editor/window/services';
import { delay, listSome, type Cluster, type KubectlCall } from '../../ops';
import { pageHtml } from './page';

/** VS Code waits 50 ms before it tells a page to take the focus back. */
const REFOCUS_MS = 60;
/** A page that is still loading sends no echo. */
const ECHO_MS = 1000;

/** What a panel shows, as plain JSON. The editor stores it with the tab. */
export interface PanelRequest {
  /** The cluster's `key`. */
  readonly cluster: string;
  /** For a page of several clusters: the keys of all, with `cluster` first. */
  readonly clusters?: readonly string[];
}

interface PageMessage {
  readonly type: string;
}

/** The extension's side of an open page. It first receives `ready`, and again if the page reloads. */
export interface Presenter {
  receive(message: PageMessage): unknown;
  /** For a page whose one tab shows one thing after another. */
  turnTo?(request: PanelRequest): void;
  dispose(): void;
}

export interface PanelCommand extends KubectlCall {
  readonly cluster: Cluster;
}

export interface PanelKind<Request extends PanelRequest> {
  /** The page's folder in `webview/`. */
  readonly page: string;
  /** Ctrl+F opens the editor's Find, for a page that has no search of its own. */
  readonly hasFind?: boolean;
  /** For the tab, and for the end of the status line. The cluster is added to both. */
  describe(request: Request): { title: string; subject: string };
  present(services: Services, panel: Panel<Request>): Presenter;
  /** The commands that together show the same. */
  asKubectl?(services: Services, request: Request, signal: AbortSignal): Promise<PanelCommand[]>;
}

/** One tab: its page, its presenter, and the label that says which cluster it shows. */
export class Panel<Request extends PanelRequest, ToPage = unknown> implements vscode.Disposable {
  readonly presenter: Presenter;
  readonly #held: vscode.Disposable;
  readonly #awaitingEcho: (() => void)[] = [];
  #isOpen = true;

  constructor(
    private readonly services: Services,
    readonly tab: vscode.WebviewPanel,
    readonly kind: PanelKind<Request>,
    public request: Request,
  ) {
    const { webview } = tab;
    const assets = vscode.Uri.joinPath(services.context.extensionUri, 'dist', 'webview');
    const presenter = (this.presenter = kind.present(services, this));
    this.#held = vscode.Disposable.from(
      presenter,
      services.onDidChangeClusters(() => void this.#label()),
      webview.onDidReceiveMessage(async (message: PageMessage) => {
        const { type } = message;
        try {
          if (type === 'ready') void this.#label();
          if (type === 'focus' || type === 'blur') notePageFocus(tab, type === 'focus');
          else if (type === 'echo') for (const go of this.#awaitingEcho.splice(0)) go();
          else await presenter.receive(message);
        } catch (error) {
          showError(services, error);
        }
      }),
    );
    webview.options = { enableScripts: true, localResourceRoots: [assets] };
    webview.html = pageHtml(webview, vscode.Uri.joinPath(assets, kind.page));
    void this.#label();
  }

  post(message: ToPage | Heading | Echo): void {
    if (this.#isOpen) void this.tab.webview.postMessage(message);
  }

  /** A page takes the focus back late from the palette or a menu, and would close a question that came sooner. */
  async untilRefocused(signal: AbortSignal): Promise<void> {
    await delay(REFOCUS_MS, signal);
    const echoed = new Promise<void>((resolve) => this.#awaitingEcho.push(resolve));
    this.post({ type: 'echo' });
    await Promise.race([echoed, delay(ECHO_MS, signal)]);
  }

  /** For what the user has changed on the page, and expects to find after a reload. */
  amend(change: Partial<Request>): void {
    this.replace({ ...this.request, ...change });
  }

  replace(request: Request): void {
    this.request = request;
    void this.#label();
  }

  dispose(): void {
    this.#isOpen = false;
    notePageFocus(this.tab, false);
    this.#held.dispose();
  }

  /** If the cluster is gone, the presenter says why. */
  async #label(): Promise<void> {
    const { request } = this;
    const all = await Promise.all(
      (request.clusters ?? [request.cluster]).map(async (key) => {
        const found = await this.services.clusters.reopen(key).catch(() => undefined);
        const protection = (await found?.connection.protection()) ?? 'none';
        return { protection, label: clusterLabel(found?.alias ?? key, protection) };
      }),
    );
    if (request !== this.request) return;
    const cluster = listSome(
      all.map(({ label }) => label),
      3,
    );
    const isProtected = all.some(({ protection }) => protection !== 'none');
    const { title, subject } = this.kind.describe(request);
    if (this.#isOpen) this.tab.title = `${title} · ${cluster}`;
    this.post({ type: 'heading', request, subject, cluster, isProtected });
  }
}
