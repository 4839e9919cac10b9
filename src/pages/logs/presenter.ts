import { between } from '../../../webview/logs/line';
import { patternOf } from '../../../webview/logs/pattern';
import type { Setup, SourceStatus, ToHost, ToPage } from '../../../webview/logs/protocol';
import {
  CRON_JOB,
  followLogs,
  messageOf,
  messageWithHint,
  sameKind,
  toOpsError,
  type LogEvent,
} from '../../ops';
import { Pacer } from '../panels/pacer';
import type { Panel, PanelKind, Presenter } from '../panels/panel';
import { podSetting } from '../../editor/pods/settings';
import type { Services } from '../../editor/window/services';
import { EarlierRuns, linesInRange } from './earlier-runs';
import { Excerpts } from './excerpts';
import { storeAppearance, storedAppearance } from './appearance';
import { exportLog } from './export';
import { logsAsKubectl } from './kubectl';
import { FilteredLog } from './filtered-log';
import { Matcher } from './matcher';
import { LogReader } from './reader';
import { descriptionOf, logTitleOf, requestedSubjectOf, type LogRequest } from './request';

/** With this many lines not yet sifted, reading waits. */
const MOST_WAITING_LINES = 20_000;
/** Nobody reads lines that come this many at a time, and drawing them costs more than taking them. */
const FLOOD_LINES = 1000;
const DRAW_EVERY_MS = { usual: 125, flood: 250 };

export const LOGS: PanelKind<LogRequest> = {
  page: 'logs',
  asKubectl: logsAsKubectl,
  describe: (request) => ({
    title: `Logs: ${logTitleOf(request)}`,
    subject: descriptionOf(request),
  }),
  present: (services, panel) => new LogPresenter(services, panel),
};

/** Holds and filters the lines of one view. The page gets those in sight, and a few around them. */
class LogPresenter implements Presenter {
  readonly #matcher: Matcher;
  readonly #log: FilteredLog;
  readonly #pacer = new Pacer(() => this.#refresh());
  #excerpts = new Excerpts();
  #reading = new LogReader();
  #earlier = new EarlierRuns();
  #stop = new AbortController();
  #stopped?: string;
  #sinceDrawn = 0;

  constructor(
    private readonly services: Services,
    private readonly panel: Panel<LogRequest, ToPage>,
  ) {
    this.#matcher = new Matcher(services.context.asAbsolutePath('dist/log-worker.js'));
    this.#log = new FilteredLog(this.#matcher, (error) =>
      this.panel.post({ type: 'refused', reason: messageOf(error) }),
    );
  }

  async receive(message: ToHost): Promise<void> {
    switch (message.type) {
      case 'ready':
        this.#excerpts = new Excerpts();
        void this.#log.setFilter({});
        return this.#read();
      case 'read':
        await this.#keepEarlierRuns();
        this.panel.amend({ window: message.range });
        return this.#read();
      case 'look':
        this.#excerpts.look(message.visibleRange);
        this.#draw();
        return;
      case 'filter': {
        const { search, ...filter } = message.filter;
        await this.#log.setFilter({ ...filter, pattern: search && patternOf(search) });
        this.#draw();
        return;
      }
      case 'highlight':
        this.panel.post({ type: 'highlights', spans: await this.#log.highlight(message.texts) });
        return;
      case 'clear':
        this.#earlier = new EarlierRuns();
        await this.#log.clear();
        this.#draw();
        return;
      case 'appearance':
        return storeAppearance(this.services, message.appearance);
      case 'export': {
        const { to, selection, timestamps } = message;
        await this.#log.settled;
        const lines = selection ? between(this.#log.shown, selection) : [...this.#log.shown];
        const withOrigin = this.#sources().length > 1;
        return exportLog(to, lines, {
          name: logTitleOf(this.panel.request),
          timestamps,
          withOrigin,
        });
      }
    }
  }

  dispose(): void {
    this.#stop.abort();
    this.#pacer.dispose();
    this.#log.dispose();
    this.#matcher.dispose();
  }

  async #keepEarlierRuns(): Promise<void> {
    this.#stop.abort();
    if (this.panel.request.window.previous) return;
    const reading = this.#reading;
    await this.#sift();
    if (reading === this.#reading)
      this.#earlier.keep(reading, this.#log.buffer.lines, podSetting('logs.maxLines'));
  }

  async #read(): Promise<void> {
    this.#stop.abort();
    const { signal } = (this.#stop = new AbortController());
    const reading = (this.#reading = new LogReader());
    this.#stopped = undefined;
    this.panel.post({ type: 'reset', setup: this.#setup() });
    void this.#log.clear({
      lines: podSetting('logs.maxLines'),
      bytes: podSetting('logs.maxMegabytes') * 2 ** 20,
    });
    const { request } = this.panel;
    void this.#log.add(linesInRange(request.window, this.#earlier.lines));
    const sink = async (event: LogEvent) => {
      if (signal.aborted) return;
      if (event.type === 'recording')
        void this.#log.add(
          linesInRange(request.window, this.#earlier.adopt(event.events, reading)),
        );
      else reading.accept(this.#earlier.mend(event, request.window));
      // A run that is read again comes without the rule above it.
      if (event.type === 'run' && this.#earlier.has(event.run))
        void this.#log.remove(({ source, mark }) => source.run === event.run && mark !== 'started');
      this.#pacer.ask();
      if (reading.waitingLines >= MOST_WAITING_LINES) await this.#sift();
    };
    let reason: string;
    try {
      const cluster = await this.services.clusters.reopen(request.cluster);
      const subject = await requestedSubjectOf(cluster, request, signal);
      await followLogs(cluster, subject, request.window, sink, signal);
      reason = `The settings of ${cluster.alias} have changed.`;
    } catch (error) {
      reason = messageWithHint(toOpsError(error));
    }
    if (signal.aborted) return;
    this.#stopped = reason;
    this.#pacer.ask();
  }

  #setup(): Setup {
    const { window, timestamps } = this.panel.request;
    const last = storedAppearance(this.services);
    return { range: window, appearance: { ...last, timestamps: timestamps ?? last.timestamps } };
  }

  #sift(): Promise<void> {
    this.#sinceDrawn += this.#reading.waitingLines;
    return this.#log.add(this.#reading.take());
  }

  async #refresh(): Promise<number> {
    await this.#sift();
    const isFlood = this.#sinceDrawn > FLOOD_LINES;
    this.#sinceDrawn = 0;
    this.#draw();
    return isFlood ? DRAW_EVERY_MS.flood : DRAW_EVERY_MS.usual;
  }

  #sources(): SourceStatus[] {
    const { sources } = this.#reading;
    if (this.panel.request.window.previous) return sources;
    return [...this.#earlier.sourcesBeside(sources), ...sources];
  }

  #draw(): void {
    const { buffer, shown } = this.#log;
    const { listed, problem, job } = this.#reading;
    const {
      whose,
      window: { tailLines },
    } = this.panel.request;
    const state = {
      sources: this.#sources(),
      ending: job?.ending,
      latestJob: 'kind' in whose && sameKind(whose, CRON_JOB) ? job?.name : undefined,
      listed,
      problem,
      stopped: this.#stopped,
      shown: shown.length,
      kept: buffer.lines.length,
      dropped: buffer.dropped,
      isTailReached: tailLines !== undefined && this.#reading.hasReached(tailLines),
    };
    this.panel.post({ type: 'show', state, excerpt: this.#excerpts.next(shown) });
  }
}
