import type { MapNode, ToHost, ToPage } from '../../../webview/map/protocol';
import { Pacer } from '../panels/pacer';
import type { Panel, PanelKind, Presenter } from '../panels/panel';
import type { Services } from '../../editor/window/services';
import {
  listSome,
  LiveLookup,
  mapOf,
  MOST_NODES,
  namedKey,
  POD,
  Verdicts,
  type Cluster,
  type MapBox,
  type Member,
} from '../../ops';
import { kindIcon } from '../../tree/icons';
import { namedNode } from '../../tree/objects';
import { describeAround, lookAround, type AroundRequest } from './look';
import { PageCluster } from '../panels/page-cluster';
import { PageRows } from '../panels/page-rows';

const DRAW_EVERY_MS = 500;

export const MAP: PanelKind<AroundRequest> = {
  page: 'map',
  describe: (request) => describeAround('Map', request),
  present: (services, panel) => new MapPresenter(services, panel),
};

function follow(cluster: Cluster, changed: () => void) {
  const [live, verdicts] = [new LiveLookup(cluster, changed), new Verdicts(cluster, changed)];
  const dispose = () => {
    live.dispose();
    verdicts.dispose();
  };
  return { cluster, live, verdicts, dispose };
}

class MapPresenter implements Presenter {
  readonly #pacer = new Pacer(() => this.#draw());
  readonly #source: PageCluster<ReturnType<typeof follow>>;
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
      (cluster) => follow(cluster, changed),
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
          member.object && held.verdicts.ofObject(member.object),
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
    const { held, error } = this.#source;
    const look = lookAround(held?.live, error, this.panel.request, (subject, lookup) =>
      mapOf(subject, lookup, (object) => held?.verdicts.ofObject(object) ?? {}),
    );
    if (!look) return 0;
    const { boxes = [], edges = [], foldedKinds = [] } = look.found ?? {};
    this.#members = new Map(
      boxes.flatMap(({ members }) => members.map((each) => [namedKey(each.named), each])),
    );
    this.panel.post({
      type: 'show',
      nodes: boxes.map(nodeOf),
      edges,
      problem: look.problem,
      note:
        foldedKinds.length > 0
          ? `Collapsed to stay within ${MOST_NODES} boxes: ${listSome(foldedKinds)}`
          : undefined,
    });
    // A large namespace that keeps changing must not take all of the host's time.
    return Math.max(DRAW_EVERY_MS, 10 * (performance.now() - started));
  }
}

function nodeOf({ members, ...box }: MapBox): MapNode {
  return {
    ...box,
    icon: kindIcon(members[0]?.named ?? POD).id,
    keys: box.isMissing ? [] : members.map(({ named }) => namedKey(named)),
  };
}
