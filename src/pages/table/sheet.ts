import type { Update } from '../../../webview/table/protocol';
import type { Services } from '../../editor/window/services';
import { listSome, type Disposable } from '../../ops';
import { columnChoices } from './choices';
import { chosenColumns, headingsOf, unionOfColumns } from './columns';
import { clustersOf, type TableRequest } from './request';
import { TableSource } from './source';

/** An empty page gets a screenful at once, and then the rest in parts that fit into a frame. */
const LINES_AT_ONCE = { first: 100, later: 750 };

/** The lines of one request, from all of its clusters. It gives each once, and then what changes. */
export class Sheet implements Disposable {
  readonly sources: readonly TableSource[];
  #titles = '';
  #hasLines = false;

  constructor(
    private readonly services: Services,
    private readonly request: TableRequest,
    changed: () => void,
  ) {
    this.sources = clustersOf(request).map(
      (key, index) => new TableSource(services, key, `${index} `, request, changed),
    );
  }

  /** More lines are ready than the last update had room for. */
  get isBehind(): boolean {
    return this.sources.some(({ rows }) => rows?.isBehind);
  }

  /** For a page that has lost its lines. */
  startAgain(): void {
    this.#hasLines = false;
    this.#touchAll();
  }

  /** `isVisible` says whether anyone sees the usage, which has to be polled. */
  takeUpdate(isVisible: boolean): Update {
    const { sources } = this;
    const most = this.#hasLines ? LINES_AT_ONCE.later : LINES_AT_ONCE.first;
    const choices = columnChoices(this.services, this.request.type);
    const parts = sources.map((source) => ({
      source,
      ...source.takeChanged(Math.ceil(most / sources.length)),
      columns: source.rows ? chosenColumns(source.columns, choices) : [],
    }));
    const columns = unionOfColumns(parts.map((part) => part.columns));
    const titles = columns.map(({ title }) => title);
    const changed = parts.flatMap((part) =>
      part.source.linesOf(
        part.changed,
        titles.map((wanted) => part.columns.find(({ title }) => title === wanted)),
      ),
    );
    if (titles.join() !== this.#titles && this.#hasLines) this.#touchAll();
    this.#titles = titles.join();
    this.#hasLines ||= changed.length > 0;
    // Usage comes second, so that it holds up no row.
    for (const { rows } of sources) rows?.measure(isVisible && rows.isComplete);
    const heard = sources.filter(({ isSilent }) => !isSilent);
    return {
      type: 'update',
      columns: titles,
      headings: headingsOf(columns),
      changed,
      gone: parts.flatMap(({ gone }) => gone),
      isLoading: heard.length === 0 || heard.some(({ rows }) => rows && !rows.isComplete),
      problem: this.#byCluster(({ problem }) => problem).join('\n') || undefined,
      note: this.#byCluster((source) => this.#noteOn(source)).join(' · ') || undefined,
      scope: this.#scope(),
    };
  }

  dispose(): void {
    for (const source of this.sources) source.dispose();
  }

  #touchAll(): void {
    for (const { rows } of this.sources) rows?.touchAll();
  }

  #byCluster(say: (source: TableSource) => string | undefined): string[] {
    return this.sources.flatMap((source) => {
      const text = say(source);
      if (!text) return [];
      return this.sources.length > 1
        ? `${source.rows?.cluster.alias ?? source.key}: ${text}`
        : text;
    });
  }

  #noteOn({ isSilent, reach, rows }: TableSource): string | undefined {
    const isOneOfSeveral = this.sources.length > 1;
    if (isOneOfSeveral && isSilent) return 'No answer yet';
    if (reach && (isOneOfSeveral || this.request.owner)) return `Only in ${listSome(reach, 2)}`;
    const problem = rows?.usageState?.problem;
    return problem && `No CPU or memory: ${problem.message}`;
  }

  #scope(): string | undefined {
    const { owner, namespaces, isClusterScoped } = this.request;
    const { sources } = this;
    const isNamespaced = sources.some(({ rows }) => rows?.resource.namespaced);
    if (owner || (isClusterScoped ?? !isNamespaced)) return undefined;
    const reach = sources.length === 1 ? sources[0]?.reach : undefined;
    return listSome(reach ?? namespaces, 2) || 'All namespaces';
  }
}
