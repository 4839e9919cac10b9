import type * as vscode from 'vscode';
import { keyOf, type RowMenu, type SectionsRequest } from '../../../webview/shared/protocol';
import { runPageAction } from '../../editor/health/remedies';
import type { Services } from '../../editor/window/services';
import type { Block, PageAction, Ref, Row, Section, Value } from '../../ops';
import { namedNode } from '../../tree/objects';
import type { TreeScope } from '../../tree/scope';
import { PageRows } from './page-rows';

export interface SectionsPage {
  /** Undefined while the page has no cluster. */
  scope(): Omit<TreeScope, 'services'> | undefined;
  /** Follows a link. */
  open(ref: Ref): unknown;
  /** What the row's commands act on while no link has the focus. */
  subject?(): Ref | undefined;
  /** An object's row, if the page knows it. Its state decides on some of the menu's entries. */
  rowOf?(ref: Ref): Row | undefined;
}

/** The host's side of a page's links and buttons. It acts only on those that the page was sent. */
export class PageSections implements vscode.Disposable {
  readonly #rows: PageRows;
  #links = new Map<string, Ref>();
  #actions = new Map<string, PageAction>();

  constructor(
    services: Services,
    panel: { readonly tab: vscode.WebviewPanel; post(message: RowMenu): void },
    private readonly page: SectionsPage,
  ) {
    this.#rows = new PageRows(services, panel, (key) => {
      const [scope, ref] = [
        page.scope(),
        key === SUBJECT ? page.subject?.() : this.#links.get(key),
      ];
      return scope && ref && namedNode({ ...scope, services }, ref, page.rowOf?.(ref));
    });
    void this.#rows.receive({ type: 'select', keys: [SUBJECT] });
  }

  /** Call it with all that is posted to the page. `others` are the links and buttons outside the sections. */
  offer(sections: readonly Section[], others: readonly Value[] = []): void {
    this.#links = new Map();
    this.#actions = new Map();
    const values = sections.flatMap(({ blocks }) => blocks.flatMap(valuesIn));
    for (const value of [...values, ...others].flat()) {
      if (typeof value === 'string') continue;
      if ('action' in value) this.#actions.set(keyOf(value.action), value.action);
      else if ('ref' in value && value.ref) this.#links.set(keyOf(value.ref), value.ref);
    }
  }

  async receive(request: SectionsRequest): Promise<void> {
    switch (request.type) {
      case 'open': {
        const ref = this.#links.get(request.key);
        if (ref) await this.page.open(ref);
        return;
      }
      case 'act':
        return this.#run(this.#actions.get(request.key));
      case 'select':
        return this.#rows.receive(
          request.keys.length > 0 ? request : { ...request, keys: [SUBJECT] },
        );
      case 'menu':
        return this.#rows.receive(request);
    }
  }

  dispose(): void {
    this.#rows.dispose();
  }

  async #run(action: PageAction | undefined): Promise<void> {
    const cluster = this.page.scope()?.cluster;
    if (action && cluster) await runPageAction(cluster, action);
  }
}

const SUBJECT = 'subject';

function valuesIn(block: Block): readonly Value[] {
  switch (block.type) {
    case 'fields':
      return block.fields.flatMap(([, ...values]) => values);
    case 'table':
      return block.rows.flat();
    case 'note':
      return [block.text, ...(block.actions ?? []).map((action) => ({ action }))];
    case 'code':
    case 'choice':
    case 'chart':
      return [];
  }
}
