import type { Entry, ToHost, ToPage } from '../../../webview/timeline/protocol';
import { Pacer } from '../panels/pacer';
import type { Panel, PanelKind, Presenter } from '../panels/panel';
import { runInteractively } from '../../editor/ui/notify';
import type { Services } from '../../editor/window/services';
import { compareRevisions } from '../../editor/workloads/revisions';
import {
  count,
  groupBy,
  isRelease,
  LiveLookup,
  namedKey,
  ownChanges,
  timelineOf,
  TIMELINE_CAVEAT,
  type Disposable,
  type OwnChange,
  type TimelineEntry,
} from '../../ops';
import { describeAround, lookAround, type AroundRequest } from './look';
import { PageCluster } from '../panels/page-cluster';

interface TimelineRequest extends AroundRequest {
  readonly sinceSeconds?: number;
}

const DRAW_EVERY_MS = 500;
const MOST_IN_A_GROUP = 500;

export const TIMELINE: PanelKind<TimelineRequest> = {
  page: 'timeline',
  describe: (request) => describeAround('Timeline', request),
  present: (services, panel) => new TimelinePresenter(services, panel),
};

const keyOf = ({ source, time, ref, summary }: TimelineEntry) =>
  [source, time, namedKey(ref), summary].join(' ');

class TimelinePresenter implements Presenter {
  readonly #pacer = new Pacer(() => this.#draw());
  readonly #source: PageCluster<LiveLookup>;
  readonly #following: Disposable;
  #entries: readonly TimelineEntry[] = [];
  #own?: Promise<OwnChange[]>;

  constructor(
    private readonly services: Services,
    private readonly panel: Panel<TimelineRequest, ToPage>,
  ) {
    const changed = () => this.#pacer.ask();
    const forgetJournal = () => {
      this.#own = undefined;
      changed();
    };
    this.#source = new PageCluster(
      services,
      panel.request.cluster,
      (cluster) => new LiveLookup(cluster, changed),
      forgetJournal,
    );
    this.#following = services.journal.follow(forgetJournal);
    this.#source.rejoin();
  }

  receive(message: ToHost): unknown {
    if (message.type === 'ready') {
      this.#pacer.ask();
      return;
    }
    const [entry, cluster] = [
      this.#entries.find((each) => keyOf(each) === message.key),
      this.#source.held?.cluster,
    ];
    if (!entry || !cluster) return undefined;
    const { ref, neededBy = ref, changeId, revision: edit } = entry;
    if (changeId) return runInteractively('showChange', { changeId });
    if (!edit)
      return runInteractively(isRelease(ref) ? 'releaseHistory' : 'open', {
        ...neededBy,
        cluster: cluster.key,
      });
    const older = edit.earlier && {
      revision: edit.earlier.number,
      template: edit.earlier.of.template,
    };
    return compareRevisions(this.services, cluster, ref, [
      older,
      { ...edit.revision, revision: edit.number },
    ]);
  }

  dispose(): void {
    for (const held of [this.#pacer, this.#source, this.#following]) held.dispose();
  }

  async #draw(): Promise<number> {
    const { held } = this.#source;
    const { request } = this.panel;
    const own = held
      ? await (this.#own ??= ownChanges(this.services.journal, held.cluster).catch(() => []))
      : [];
    const started = performance.now();
    const look = lookAround(this.#source.held, this.#source.error, request, (subject, lookup) =>
      timelineOf(subject, { ...request, own }, lookup),
    );
    if (!look) return 0;
    const { found = [], problem } = look;
    // Each group has its own limit, so that a flood of events pushes out no change and no warning.
    const groups = groupBy(found, ({ group, isWarning = false }) => `${group} ${isWarning}`);
    const kept = new Set([...groups.values()].flatMap((all) => all.slice(0, MOST_IN_A_GROUP)));
    this.#entries = found.filter((entry) => kept.has(entry));
    const surplus = found.length - kept.size;
    const cut =
      surplus > 0 ? ` ${count(surplus, 'older entry is', 'older entries are')} left out.` : '';
    this.panel.post({
      type: 'show',
      entries: this.#entries.map(entryOf),
      problem,
      caveat: TIMELINE_CAVEAT + cut,
    });
    return Math.max(DRAW_EVERY_MS, 10 * (performance.now() - started));
  }
}

function entryOf(entry: TimelineEntry): Entry {
  const { time, ref, neededBy = ref, changeId, revision, isFirst, ...shown } = entry;
  return {
    ...shown,
    key: keyOf(entry),
    time: time ? Date.parse(time) : undefined,
    object: `${ref.kind} ${ref.name}`,
    opens: (changeId ?? revision) ? 'Show what changed' : `Open ${neededBy.kind} ${neededBy.name}`,
  };
}
