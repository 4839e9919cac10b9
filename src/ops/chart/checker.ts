// All the checks of a chart in a folder.
import { renderChart, type Helm, type Rendering } from '../helm';
import type { LineFinding, Situation, Workspace } from '../language';
import { locationAt } from '../manifest';
import { Emitter, fileKey, hasCode, messageOf } from '../model';
import { isLibrary, METADATA, scopesOf } from './chart';
import { findingsInChart, restOfLine, type ChartFinding } from './findings';
import { ChartReader } from './reader';
import { RenderedChecks } from './rendered';
import { ChartValues } from './values';

export interface ChartCheck
  extends Omit<Rendering, 'folder' | 'cluster'>, Pick<Situation, 'lookups'> {
  readonly helm: Helm;
}

/** It keeps what it has read and parsed, so the next check of the same chart costs little. */
export class ChartChecker {
  readonly #reader: ChartReader;
  #rendered?: RenderedChecks;

  constructor(readonly folder: string) {
    this.#reader = new ChartReader(folder);
  }

  async read({
    valueFiles,
    unsaved,
  }: Pick<ChartCheck, 'valueFiles' | 'unsaved'>): Promise<ChartValues> {
    const chart = await this.#reader.read(unsaved);
    const files = scopesOf(chart).flatMap((scope) => [...scope.chart.files.values()]);
    const own = new Map(files.map((each) => [fileKey(each.file), each]));
    const given = valueFiles.map(
      async (file) => own.get(fileKey(file)) ?? this.#reader.readValues(file, unsaved),
    );
    return new ChartValues(chart, await Promise.all(given));
  }

  /** Gives all findings so far: first those that need no helm, and then more as helm and the cluster answer. */
  async *check(
    { helm, lookups, ...inputs }: ChartCheck,
    others: Workspace | undefined,
    signal: AbortSignal,
  ): AsyncGenerator<{ own: ChartFinding[]; rendered?: ChartFinding[] }> {
    const values = await this.read(inputs);
    const started = new Emitter();
    const refused = new AbortController();
    const job = { ...inputs, folder: this.folder, cluster: lookups?.cluster };
    const rendering = isLibrary(values.chart)
      ? Promise.resolve({ text: '' })
      : renderChart(helm, job, AbortSignal.any([signal, refused.signal]), () => started.fire());
    // Once helm runs, this thread's work no longer delays it.
    await Promise.race([new Promise(started.event), Promise.allSettled([rendering])]);
    let own: ChartFinding[];
    try {
      own = findingsInChart(values);
    } catch (error) {
      // A schema that is too slow here may keep helm busy for ever.
      refused.abort();
      throw error;
    }
    yield { own };
    try {
      const target = { lookups, namespace: inputs.namespace };
      this.#rendered ??= new RenderedChecks(others);
      for await (const found of this.#rendered.check(values, await rendering, target, signal))
        yield { own, rendered: found.filter((each) => !isSaidBy(own, each)) };
    } catch (error) {
      const source = values.chart.files.get(METADATA);
      if (!source || !hasCode(error, 'Blocked', 'InvalidConfig')) throw error;
      const message = `Not checked: what the templates render. ${messageOf(error)}`;
      const hint = { code: 'not-checked', severity: 'hint', message } as const;
      yield { own, rendered: [{ ...hint, source, ...restOfLine(source, 0) }] };
    }
  }
}

/** Where helm stops at the values, the checks that need no helm have the better place. */
function isSaidBy(
  own: readonly ChartFinding[],
  { code, source, start, end }: ChartFinding,
): boolean {
  return own.some(
    (each) =>
      (each.code === 'syntax' && code === 'template') ||
      (each.code === 'values-schema' && code === each.code) ||
      (each.code === code && each.source === source && start <= each.start && each.end <= end),
  );
}

/** In the order of files and lines, with every answer waited for. */
export async function validateChart(
  folder: string,
  check: ChartCheck,
  others: Workspace | undefined,
  signal: AbortSignal,
): Promise<LineFinding[]> {
  let findings: ChartFinding[] = [];
  for await (const { own, rendered = [] } of new ChartChecker(folder).check(check, others, signal))
    findings = [...own, ...rendered];
  return findings
    .sort((a, b) => a.source.file.localeCompare(b.source.file) || a.start - b.start)
    .map(({ severity, message, source, start }) => ({
      severity,
      message,
      file: source.file,
      line: locationAt(source, start).line,
    }));
}
