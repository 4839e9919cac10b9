import { isDeepStrictEqual } from 'node:util';
import * as vscode from 'vscode';
import type { ObjectSheet, ToHost, ToPage } from '../../../webview/object/protocol';
import {
  EnvironmentRequests,
  type EnvironmentRequest,
} from '../../editor/develop/environment-requests';
import { Syncs } from '../../editor/develop/syncs';
import { pageRemediesFor } from '../../editor/health/remedies';
import type { Services } from '../../editor/window/services';
import {
  describeRef,
  Describer,
  descriptionAsText,
  environmentTitle,
  forwardUnasked,
  healthSource,
  messageWithHint,
  ownChanges,
  stateWord,
  type Ability,
  type Description,
  type Disposable,
  type EnvironmentView,
  type Named,
  type Ref,
} from '../../ops';
import { Denials } from '../../tree/denials';
import { kindIcon } from '../../tree/icons';
import { namedNode } from '../../tree/objects';
import { withContextTraits } from '../../tree/traits';
import { PageHistory } from '../panels/history';
import { Pacer } from '../panels/pacer';
import { PageCluster } from '../panels/page-cluster';
import { PageSections } from '../panels/page-sections';
import type { Panel, PanelKind, PanelRequest, Presenter } from '../panels/panel';
import { WhileVisible } from '../panels/while-visible';
import { buttonsFor } from './buttons';

export interface ObjectRequest extends PanelRequest {
  readonly object: Named;
}

export const OBJECT: PanelKind<ObjectRequest> = {
  page: 'object',
  hasFind: true,
  describe: ({ cluster, object }) => ({
    title: `${object.kind} ${object.name}`,
    subject: describeRef({ ...object, cluster }),
  }),
  present: (services, panel) => new ObjectPresenter(services, panel),
};

/** `cluster` is a cluster's `key`. */
export function objectRequest(cluster: string, named: Named): ObjectRequest {
  const { apiVersion, kind, namespace, name } = named;
  return { cluster, object: { apiVersion, kind, ...(namespace && { namespace }), name } };
}

const DRAW_EVERY_MS = 250;
/** For this long, the parts of a new page show as soon as they come. */
const ARRIVAL_MS = 1000;

class ObjectPresenter implements Presenter {
  readonly #history: PageHistory<ObjectRequest>;
  readonly #sections: PageSections;
  readonly #denials: Denials;
  readonly #visibility: WhileVisible<Disposable>;
  readonly #listening: readonly Disposable[];
  /** By container. Running values and shown Secrets end with the visit. */
  readonly #environments = new Map<string, EnvironmentView>();
  #sought?: ObjectSheet['sought'];
  #pacer = new Pacer(() => this.#draw());
  #source: PageCluster<Describer>;
  #arrivedAt = performance.now();
  #shown?: Description;
  #historySeconds?: number;
  #denied?: readonly Ability[];

  constructor(
    private readonly services: Services,
    private readonly panel: Panel<ObjectRequest, ToPage>,
  ) {
    this.#history = new PageHistory(panel.request);
    this.#source = this.#join(panel.request.cluster);
    this.#denials = new Denials(services, () => undefined);
    this.#sections = new PageSections(services, panel, {
      scope: () => this.#scope(),
      subject: () => this.#shown?.ref,
      rowOf: (ref) => (ref === this.#shown?.ref ? this.#row() : undefined),
      open: (ref) => this.turnTo(objectRequest(panel.request.cluster, ref)),
    });
    this.#listening = [
      services.use(EnvironmentRequests).onDidRequest((asked) => this.#show(asked)),
      services.use(Syncs).onDidChange(() => this.#pacer.ask()),
    ];
    this.#visibility = new WhileVisible(panel.tab, () => {
      this.#pacer.ask();
      return { dispose: () => this.#source.held?.pause() };
    });
  }

  turnTo(request: ObjectRequest): void {
    if (this.#history.visit(request)) this.#arrive();
  }

  async receive(message: ToHost): Promise<void> {
    switch (message.type) {
      case 'ready':
        this.#draw();
        return;
      case 'go':
        if (this.#history.go(message.step)) this.#arrive();
        return;
      case 'span':
        this.#historySeconds = message.seconds;
        this.#draw();
        return;
      case 'copy':
        if (!this.#shown) return;
        await vscode.env.clipboard.writeText(descriptionAsText(this.#shown));
        vscode.window.setStatusBarMessage('Copied the page as text', 3000);
        return;
      default:
        return this.#sections.receive(message);
    }
  }

  dispose(): void {
    const all = [this.#visibility, this.#pacer, this.#source, this.#sections, this.#denials];
    for (const held of [...all, ...this.#listening]) held.dispose();
  }

  #show({ cluster, ref, container, ...view }: EnvironmentRequest): void {
    if (!isDeepStrictEqual(objectRequest(cluster, ref), this.#history.current.place)) return;
    this.#environments.set(container, { ...this.#environments.get(container), ...view });
    this.#sought = { title: environmentTitle(container), id: performance.now() };
    this.#draw();
  }

  #join(key: string): PageCluster<Describer> {
    const changed = () => this.#pacer.ask();
    const source = new PageCluster(
      this.services,
      key,
      (cluster) => {
        const history = {
          forward: forwardUnasked(this.services.policy),
          ownChanges: () => ownChanges(this.services.journal, cluster),
        };
        return new Describer(
          cluster,
          (ref, diagnosis) => pageRemediesFor(cluster, ref, diagnosis),
          history,
          changed,
        );
      },
      changed,
    );
    source.rejoin();
    return source;
  }

  #arrive(): void {
    const { place } = this.#history.current;
    if (place.cluster !== this.panel.request.cluster) {
      this.#source.dispose();
      this.#source = this.#join(place.cluster);
    }
    this.panel.amend(place);
    this.#shown = this.#denied = this.#sought = undefined;
    this.#environments.clear();
    // The last page's pause must not hold up this one.
    this.#pacer.dispose();
    this.#pacer = new Pacer(() => this.#draw());
    this.#arrivedAt = performance.now();
    this.#draw();
  }

  #draw(): number {
    const started = performance.now();
    const { held, error, protection } = this.#source;
    const { cluster, object } = this.panel.request;
    const ref: Ref = { ...object, cluster: held?.cluster.alias ?? cluster };
    const environments = { byContainer: this.#environments, isReadOnly: protection === 'readOnly' };
    const syncs = this.services.use(Syncs).traces;
    const choices = { historySeconds: this.#historySeconds, environments, syncs };
    if (this.#visibility.held) this.#shown = held && (held.describe(ref, choices) ?? this.#shown);
    const { byline = [object.kind], health, notLive, sections = [] } = this.#shown ?? {};
    const buttons = this.#buttons(ref);
    const isTelling = healthSource(object) !== 'none' || health?.state === 'terminating';
    this.#sections.offer(sections, [byline, ...buttons.map((action) => ({ action }))]);
    this.panel.post({
      type: 'show',
      visit: this.#history.current.id,
      name: object.name,
      icon: kindIcon(object).id,
      byline,
      health: health && isTelling ? { ...health, word: stateWord(health) } : undefined,
      buttons,
      canGoBack: this.#history.canGo(-1),
      canGoForward: this.#history.canGo(1),
      problem: error ? `Not live: ${messageWithHint(error)}` : notLive,
      sections,
      sought: this.#sought,
    });
    const now = performance.now();
    return now - this.#arrivedAt < ARRIVAL_MS ? 0 : Math.max(DRAW_EVERY_MS, 10 * (now - started));
  }

  #scope() {
    const { held, protection } = this.#source;
    return held && { cluster: held.cluster, protection };
  }

  #row() {
    const { row, health } = this.#shown ?? {};
    return row && { ...row, health: row.health && health };
  }

  #buttons(ref: Ref) {
    const [scope, row] = [this.#scope(), this.#row()];
    if (!scope || !row) return [];
    const { traits = '', subject } = namedNode({ ...scope, services: this.services }, ref, row);
    if (!this.#denied) {
      const { current } = this.#history;
      this.#denied = [];
      void this.#denials.soonOf(subject).then((denied) => {
        if (current !== this.#history.current) return;
        this.#denied = denied;
        this.#pacer.ask();
      });
    }
    return buttonsFor(ref, withContextTraits(traits, this.#denied, false));
  }
}
