import type { MapNode, ToHost, ToPage } from '../../../webview/map/protocol';
import { Pacer } from '../../editor/panels/pacer';
import type { Panel, PanelKind, Presenter } from '../../editor/panels/panel';
import type { Services } from '../../editor/window/services';
import {
  count,
  folded,
  graphOf,
  healthOfMember,
  listSome,
  LiveLookup,
  MOST_NODES,
  namedKey,
  rowOf,
  type GraphNode,
  type Member,
} from '../../ops';
import { kindIcon } from '../icons';
import { namedNode } from '../objects';
import { describeAround, lookAround, type AroundRequest } from './look';
import { PageCluster } from './page-cluster';
import { PageRows } from './page-rows';

const DRAW_EVERY_MS = 500;

export const MAP: PanelKind<AroundRequest> = {
  page: 'map',
  describe: (request) => describeAround('Map', request),
  present: (services, panel) => new MapPresenter(services, panel),
};

class MapPresenter implements Presenter {
  readonly #pacer = new Pacer(() => this.#draw());
  readonly #source: PageCluster<LiveLookup>;
  readonly #rows: PageRows;
  #members = new Map<string, Member>();

  constructor(
    services: Services,
    private readonly panel: Panel<AroundRequest, ToPage>,
  ) {
    const changed = () => this.#pacer.ask();
    this.#source = new PageCluster(
      services,
      panel.request.cluster,
      (cluster) => new LiveLookup(cluster, changed),
      changed,
    );
    this.#rows = new PageRows(services, panel, (key) => {
      const [{ held, protection }, member] = [this.#source, this.#members.get(key)];
      return (
        held &&
        member &&
        namedNode(
          { services, cluster: held.cluster, protection },
          member.named,
          member.object && rowOf(member.object),
        )
      );
    });
    this.#source.rejoin();
  }

  async receive(message: ToHost): Promise<void> {
    if (message.type === 'ready') this.#pacer.ask();
    else await this.#rows.receive(message);
  }

  dispose(): void {
    for (const held of [this.#pacer, this.#source, this.#rows]) held.dispose();
  }

  #draw(): number {
    const started = performance.now();
    const look = lookAround(this.#source, this.panel.request, graphOf);
    if (!look) return 0;
    const { nodes, edges, foldedKinds } = folded(look.found ?? { nodes: [], edges: [] });
    this.#members = new Map(
      nodes.flatMap(({ members }) => members.map((each) => [namedKey(each.named), each])),
    );
    this.panel.post({
      type: 'show',
      nodes: nodes.map((node) => this.#pictureOf(node)),
      edges,
      problem: look.problem,
      note:
        foldedKinds.length > 0
          ? `Folded to stay within ${MOST_NODES} boxes: ${listSome(foldedKinds)}`
          : undefined,
    });
    // A large namespace that keeps changing must not take all of the host's time.
    return Math.max(DRAW_EVERY_MS, 10 * (performance.now() - started));
  }

  #pictureOf({ id, members, spent = 0 }: GraphNode): MapNode {
    const [first] = members;
    const { kind, name } = first.named;
    const health = healthOfMember(first);
    const { object } = this.panel.request;
    const past = spent > 0 && count(spent, kind === 'CronJob' ? 'past run' : 'old revision');
    const details = [
      first.object === null ? 'missing' : health?.state === 'failed' && health.reason,
      past,
    ];
    return {
      id,
      kind,
      label: members.length > 1 ? `${members.length.toLocaleString('en-US')} × ${kind}` : name,
      icon: kindIcon(first.named).id,
      detail: details.filter(Boolean).join(' · '),
      health:
        health && (health.state !== 'unknown' || !first.object)
          ? { state: health.state, reason: health.reason }
          : undefined,
      keys: members.map(({ named }) => namedKey(named)),
      isSubject: !!object && id === namedKey(object),
    };
  }
}
