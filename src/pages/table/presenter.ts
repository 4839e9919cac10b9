import * as vscode from 'vscode';
import type { ToHost, ToPage } from '../../../webview/table/protocol';
import { announce } from '../../editor/ui/notify';
import type { Services } from '../../editor/window/services';
import { count, messageWithHint, toOpsError } from '../../ops';
import { PageHistory } from '../panels/history';
import { Pacer } from '../panels/pacer';
import { PageRows } from '../panels/page-rows';
import type { Panel, PanelKind, Presenter } from '../panels/panel';
import { chooseClusters, chooseColumns, chooseNamespaces } from './choices';
import { CommandLine } from './command-line';
import { tableAsKubectl } from './kubectl';
import { describeTable, onClusters, tableBelow, titleOf, type TableRequest } from './request';
import { Sheet } from './sheet';

const DRAW_EVERY_MS = { usually: 200, whenBehind: 20 };

export const TABLE: PanelKind<TableRequest> = {
  page: 'table',
  describe: (request) => ({ title: describeTable(request), subject: describeTable(request) }),
  present: (services, panel) => new TablePresenter(services, panel),
  asKubectl: tableAsKubectl,
};

interface Place {
  readonly request: TableRequest;
  /** The key of the line that had the focus. */
  readonly focused?: string;
}

/** Leads one tab from table to table. The page sorts and filters. */
class TablePresenter implements Presenter {
  readonly #history: PageHistory<Place>;
  readonly #commandLine: CommandLine;
  readonly #rows: PageRows;
  readonly #listening: vscode.Disposable;
  #pacer = new Pacer(() => this.#draw());
  #sheet: Sheet;
  #focused?: string;
  #isReady = false;
  /** The command that is being looked up. Going anywhere else meanwhile drops it. */
  #pending?: object;

  constructor(
    private readonly services: Services,
    private readonly panel: Panel<TableRequest, ToPage>,
  ) {
    this.#history = new PageHistory<Place>({ request: panel.request });
    this.#commandLine = new CommandLine(services);
    this.#listening = panel.tab.onDidChangeViewState(() => this.#pacer.ask());
    this.#rows = new PageRows(services, panel, (key) => this.#nodeOf(key));
    // The list need not wait for the page to load.
    this.#sheet = new Sheet(services, panel.request, () => this.#pacer.ask());
  }

  async receive(message: ToHost): Promise<void> {
    const { services, panel } = this;
    switch (message.type) {
      case 'ready':
        this.#isReady = true;
        this.#sheet.startAgain();
        this.#announce();
        return;
      case 'sift':
        panel.amend(message.filterAndOrder);
        return;
      case 'narrow':
        panel.amend({ labelSelector: undefined, fieldSelector: undefined, ...message.narrowing });
        this.#list();
        panel.post({ type: 'clear' });
        this.#draw();
        return;
      case 'allNamespaces':
        this.#visit({ ...panel.request, namespaces: [], owner: undefined });
        return;
      case 'chooseNamespaces':
        this.#visit({
          ...panel.request,
          namespaces: await chooseNamespaces(services, panel.request),
        });
        return;
      case 'chooseClusters':
        this.#visit({
          ...panel.request,
          ...onClusters(await chooseClusters(services, panel.request)),
        });
        return;
      case 'chooseColumns':
        await chooseColumns(services, panel.request, this.#sheet.sources);
        this.#pacer.ask();
        return;
      case 'suggest':
        return this.#suggest(message.text);
      case 'command':
        return this.#run(message.text);
      case 'go':
        this.#leave();
        if (this.#history.go(message.step)) this.#arrive();
        return;
      case 'open': {
        const below = this.#tableBelow(message.key);
        if (!below) return this.#rows.receive(message);
        this.#focused = message.key;
        this.#visit(below);
        return;
      }
      case 'select':
        this.#focused = message.keys[0] ?? this.#focused;
        return this.#rows.receive(message);
      case 'copy':
        await vscode.env.clipboard.writeText(message.text);
        announce(`Copied ${count(message.lines, 'row')}`);
        return;
      default:
        return this.#rows.receive(message);
    }
  }

  dispose(): void {
    this.#pending = undefined;
    const all = [this.#pacer, this.#sheet, this.#commandLine, this.#rows, this.#listening];
    for (const held of all) held.dispose();
  }

  #nodeOf(key: string) {
    return this.#sheet.sources.flatMap((source) => source.nodeOf(key) ?? [])[0];
  }

  #tableBelow(key: string): TableRequest | undefined {
    const source = this.#sheet.sources.find((each) => each.nodeOf(key));
    const { type, namespace, name } = source?.nodeOf(key)?.subject ?? {};
    if (!source?.rows || !type || !name) return undefined;
    const object = { apiVersion: type.apiVersion, kind: type.kind, namespace, name };
    return tableBelow(this.panel.request, source.key, object, source.rows.cluster.discovery.known);
  }

  /** Why there are none is told if the command is run. */
  async #suggest(text: string): Promise<void> {
    const items = await this.#commandLine.suggest(text, this.panel.request).catch(() => []);
    this.panel.post({ type: 'suggestions', text, items });
  }

  async #run(text: string): Promise<void> {
    const pending = (this.#pending = {});
    const found = await this.#commandLine.resolve(text, this.panel.request).catch(toOpsError);
    if (pending !== this.#pending) return;
    if (found instanceof Error)
      this.panel.post({ type: 'refused', text, problem: messageWithHint(found) });
    else this.#visit(found);
  }

  #leave(): void {
    this.#history.amend({ request: this.panel.request, focused: this.#focused });
  }

  #visit(request: TableRequest): void {
    this.#leave();
    this.#history.visit({ request });
    this.#arrive();
  }

  #arrive(): void {
    const { request, focused } = this.#history.current.place;
    [this.#pending, this.#focused] = [undefined, focused];
    this.panel.replace(request);
    this.#list();
    this.#announce();
  }

  #list(): void {
    this.#sheet.dispose();
    this.#sheet = new Sheet(this.services, this.panel.request, () => this.#pacer.ask());
    // The pause after the last drawing must not hold up the new rows.
    this.#pacer.dispose();
    this.#pacer = new Pacer(() => this.#draw());
  }

  #announce(): void {
    const { request } = this.panel;
    this.panel.post({
      type: 'arrive',
      given: request,
      title: titleOf(request),
      isOwned: request.owner !== undefined,
      canGoBack: this.#history.canGo(-1),
      focused: this.#focused,
    });
    this.#draw();
  }

  #draw(): number {
    if (!this.#isReady) return 0;
    const update = this.#sheet.takeUpdate(this.panel.tab.visible);
    this.panel.post(update);
    const { isBehind } = this.#sheet;
    if (isBehind) this.#pacer.ask();
    if (update.changed.length + update.gone.length === 0 && update.isLoading) return 0;
    return isBehind ? DRAW_EVERY_MS.whenBehind : DRAW_EVERY_MS.usually;
  }
}
