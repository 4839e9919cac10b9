// A chart's folder as a Chart.
import { readFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { gunzip } from 'node:zlib';
import pLimit from 'p-limit';
import { chartAbove, filesInChart, isChart, unsavedTextIn, type FileInChart } from '../helm';
import { readTextFile } from '../manifest';
import { decodeText, hasCode, OpsError } from '../model';
import { chartOf, type Chart, type ChartFile } from './chart';

type Entry = readonly [name: string, file: ChartFile];

const ARCHIVE = /^(?:charts\/[^/]+\/)*charts\/[^/]+\.tgz$/;
const LARGEST_FILE_BYTES = 5 * 2 ** 20;
const MOST_UNPACKED_MB = 100;
const DEEPEST_ARCHIVE = 5;

/** The chart that a file is in, or the outermost one that has that chart as a subchart. */
export function topChartAbove(file: string): string | undefined {
  const chart = chartAbove(file);
  const isSubchart =
    chart && basename(dirname(chart)) === 'charts' && isChart(dirname(dirname(chart)));
  return isSubchart ? topChartAbove(chart) : chart;
}

/** Reads one chart again and again. A file that has not changed stays the same object, and so stays parsed. */
export class ChartReader {
  #saved = new Map<string, { stamp: string; entries: Promise<Entry[]> }>();
  readonly #edited = new Map<string, ChartFile>();

  constructor(readonly folder: string) {}

  /** `open` has editors' texts by path. They count in place of what is on disk. */
  async read(open: ReadonlyMap<string, string>): Promise<Chart> {
    const unpacker = new Unpacker();
    const found = (await filesInChart(this.folder)).map((each) => {
      const known = this.#saved.get(each.name);
      const isCurrent = known?.stamp === each.stamp;
      return [
        each.name,
        isCurrent ? known : { ...each, entries: this.#load(each, unpacker) },
      ] as const;
    });
    this.#saved = new Map(found);
    const loading = Promise.all(found.map(([, each]) => each.entries));
    // An archive that was refused may fit once another is gone.
    loading.catch(() => this.#saved.clear());
    const entries = (await loading).flat();
    const textOf = unsavedTextIn(open);
    return chartOf(
      entries.map(([name, saved]) => [name, this.#withText(saved, textOf(saved.file))]),
    );
  }

  async readValues(file: string, open: ReadonlyMap<string, string>): Promise<ChartFile> {
    return this.#withText(
      { file, text: '' },
      unsavedTextIn(open)(file) ?? (await readTextFile(file)),
    );
  }

  #withText(saved: ChartFile, text: string | undefined): ChartFile {
    if (text === undefined || text === saved.text) return saved;
    const known = this.#edited.get(saved.file);
    const edited = known?.text === text ? known : { file: saved.file, text };
    this.#edited.set(saved.file, edited);
    return edited;
  }

  /** What cannot be read is left out. Helm says so when it renders. */
  async #load({ name, size }: FileInChart, unpacker: Unpacker): Promise<Entry[]> {
    const file = join(this.folder, name);
    if (size > LARGEST_FILE_BYTES && !ARCHIVE.test(name)) return [];
    return readFile(file)
      .then((content) => unpacker.entriesOf(name, file, content))
      .catch((error: unknown) => {
        if (hasCode(error, 'InvalidArgument')) throw error;
        return [];
      });
  }
}

/** Holds all the archives of a chart, and those inside them, to one limit. */
class Unpacker {
  #bytesLeft = MOST_UNPACKED_MB * 2 ** 20;
  readonly #inTurn = pLimit(1);

  async entriesOf(name: string, file: string, content: Buffer, depth = 0): Promise<Entry[]> {
    if (!ARCHIVE.test(name))
      return [[name, { file, text: decodeText(content), isPacked: depth > 0 }]];
    if (depth >= DEEPEST_ARCHIVE) return [];
    const extract = (await import('tar-stream')).extract();
    extract.end(await this.#inTurn(() => this.#gunzip(content)));
    const entries: Entry[] = [];
    for await (const entry of extract) {
      const parts: Buffer[] = [];
      for await (const part of entry as AsyncIterable<Buffer>) parts.push(part);
      // The archive stands for the one folder in it.
      const inner = entry.header.name.replace(/^[^/]*/, '');
      if (entry.header.type === 'file')
        entries.push(
          ...(await this.entriesOf(name + inner, file + inner, Buffer.concat(parts), depth + 1)),
        );
    }
    return entries;
  }

  async #gunzip(content: Buffer): Promise<Buffer> {
    try {
      const maxOutputLength = Math.max(1, this.#bytesLeft);
      const unpacked = await promisify(gunzip)(content, { maxOutputLength });
      this.#bytesLeft -= unpacked.length;
      return unpacked;
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'ERR_BUFFER_TOO_LARGE') throw error;
      this.#bytesLeft = 0;
      const message = `The chart's archives unpack to over ${MOST_UNPACKED_MB} MB.`;
      throw new OpsError('InvalidArgument', message);
    }
  }
}
