import { isDeepStrictEqual } from 'node:util';
import type { ToHost, ToPage } from '../../../webview/overview/protocol';
import { namedNamespaces } from '../../editor/connection/namespaces';
import { Attention } from '../../editor/health/attention';
import { runOn } from '../../editor/health/remedies';
import { runInteractively } from '../../editor/ui/notify';
import type { Services } from '../../editor/window/services';
import {
  isRelease,
  LiveOverview,
  messageWithHint,
  overviewSections,
  type Cluster,
  type Disposable,
  type PageAction,
  type Ref,
} from '../../ops';
import { Pacer } from '../panels/pacer';
import { PageCluster } from '../panels/page-cluster';
import { PageSections } from '../panels/page-sections';
import type { Panel, PanelKind, PanelRequest, Presenter } from '../panels/panel';
import { WhileVisible } from '../panels/while-visible';

export interface OverviewRequest extends PanelRequest {
  /** Without it, the whole cluster. */
  readonly namespace?: string;
}

/**
 * After a drawing, and for each millisecond that it took. A large cluster that keeps changing must
 * not take all of the host's time, and a part that has come must not hold up those that still load.
 */
const PAUSE = { usually: { leastMs: 200, perMs: 10 }, whileLoading: { leastMs: 20, perMs: 3 } };

export const OVERVIEW: PanelKind<OverviewRequest> = {
  page: 'overview',
  hasFind: true,
  describe: ({ namespace }) => ({
    title: namespace ? `Overview: ${namespace}` : 'Overview',
    subject: namespace ? `Namespace ${namespace}` : 'Overview',
  }),
  present: (services, panel) => new OverviewPresenter(services, panel),
};

interface Followed extends Disposable {
  readonly cluster: Cluster;
  readonly overview: WhileVisible<LiveOverview>;
}

class OverviewPresenter implements Presenter {
  readonly #pacer = new Pacer(() => this.#draw());
  readonly #changed = () => this.#pacer.ask();
  readonly #source: PageCluster<Followed>;
  readonly #sections: PageSections;
  readonly #listening: readonly Disposable[];
  /** What the page has now. */
  #shown?: ToPage;

  constructor(
    private readonly services: Services,
    private readonly panel: Panel<OverviewRequest, ToPage>,
  ) {
    const follow = (cluster: Cluster) => this.#follow(cluster);
    this.#source = new PageCluster(services, panel.request.cluster, follow, this.#changed);
    this.#sections = new PageSections(services, panel, {
      scope: () => {
        const { held, protection } = this.#source;
        return held && { cluster: held.cluster, protection };
      },
      open: (ref) => this.#open(ref),
    });
    this.#listening = [
      panel.tab.onDidChangeViewState(this.#changed),
      services.use(Attention).onDidChange(this.#changed),
    ];
    this.#source.rejoin();
  }

  async receive(message: ToHost): Promise<void> {
    if (message.type !== 'ready') return this.#sections.receive(message);
    this.#shown = undefined;
    this.#changed();
  }

  dispose(): void {
    for (const held of [this.#pacer, this.#source, this.#sections, ...this.#listening])
      held.dispose();
  }

  #follow(cluster: Cluster): Followed {
    const { services, panel } = this;
    const { namespace } = panel.request;
    const overview = new WhileVisible(panel.tab, () => {
      const scope = { namespace, namedNamespaces: namedNamespaces(services, cluster) };
      return new LiveOverview(cluster, scope, this.#changed);
    });
    return { cluster, overview, dispose: () => overview.dispose() };
  }

  async #open(ref: Ref): Promise<void> {
    const cluster = this.#source.held?.cluster;
    if (!cluster) return;
    const { namespace, name } = ref;
    await (isRelease(ref)
      ? runInteractively('releaseHistory', { cluster: cluster.key, namespace, name })
      : runOn('describe', cluster, ref)());
  }

  #draw(): number {
    const started = performance.now();
    const { held, error, protection } = this.#source;
    const { cluster, namespace } = this.panel.request;
    const overview = held?.overview.held?.current();
    const attention = this.services.use(Attention);
    const page =
      overview &&
      overviewSections(overview, {
        isMuted: (problem) => attention.isMuted(problem),
        isReadOnly: protection === 'readOnly',
      });
    const actions = actionsFor(namespace);
    if (page)
      this.#sections.offer(
        page.sections,
        actions.map((action) => ({ action })),
      );
    const shown: ToPage = {
      type: 'show',
      kind: namespace ? 'Namespace' : 'Cluster',
      name: namespace ?? held?.cluster.alias ?? cluster,
      actions,
      sections: page?.sections,
      warning: error ? messageWithHint(error) : page?.warning,
    };
    if (!isDeepStrictEqual(shown, this.#shown)) this.panel.post(shown);
    this.#shown = shown;
    const isLoading = !overview?.survey || !overview.capacity || overview.report.isChecking;
    const { leastMs, perMs } = isLoading ? PAUSE.whileLoading : PAUSE.usually;
    return Math.max(leastMs, perMs * (performance.now() - started));
  }
}

function actionsFor(namespace: string | undefined): PageAction[] {
  if (!namespace) return [{ label: 'Show Nodes', command: 'list', args: { kind: 'Node' } }];
  return [
    { label: 'Show Timeline', command: 'showTimeline', args: { namespace } },
    { label: 'Show Map', command: 'showMap', args: { namespace } },
    { label: 'Copy as Markdown', command: 'report', args: { namespace } },
  ];
}
