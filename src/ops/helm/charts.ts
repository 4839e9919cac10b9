import { existsSync, readdirSync } from 'node:fs';
import { mkdir, readdir, realpath, stat, writeFile } from 'node:fs/promises';
import { dirname, isAbsolute, join, resolve, sep } from 'node:path';
import { errorAt, parseValue, readTextFile } from '../manifest';
import { hasCode, namesIgnoreCase, OpsError, stringifyJson, valueAt } from '../model';
import type { HelmChart } from './record';

const CHART_FILE = 'Chart.yaml';
const NOT_OF_A_CHART = ['.git', 'node_modules'];
const MOST_FILES = 5000;

export interface FileInChart {
  /** Its path in the chart, with `/`. */
  readonly name: string;
  readonly size: number;
  /** Differs once it has changed. */
  readonly stamp: string;
}

/** Helm takes only this spelling, also where the disk would find `chart.yaml` by it. */
export function isChart(folder: string): boolean {
  if (!existsSync(join(folder, CHART_FILE))) return false;
  return !namesIgnoreCase() || readdirSync(folder).includes(CHART_FILE);
}

export function isChartTemplate(file: string): boolean {
  return [...file.matchAll(/[\\/]templates(?=[\\/])/g)].some(({ index }) =>
    isChart(file.slice(0, index)),
  );
}

export async function hasSubcharts(folder: string): Promise<boolean> {
  const names = await readdir(join(folder, 'charts')).catch(() => []);
  return names.some((name) => !/^[._]/.test(name));
}

export async function chartNameIn(folder: string): Promise<unknown> {
  return valueAt(parseValue(await readTextFile(join(folder, CHART_FILE))), ['name']);
}

/** The nearest chart that a file is in. */
export function chartAbove(file: string): string | undefined {
  const folder = dirname(file);
  if (folder === file) return undefined;
  return isChart(folder) ? folder : chartAbove(folder);
}

/** Links are followed, as helm follows them, but not in a circle. */
export async function filesInChart(chart: string): Promise<FileInChart[]> {
  let seen = 0;
  const below = async (folder: string, above: readonly string[]): Promise<FileInChart[]> => {
    const real = await realpath(join(chart, folder));
    const names = above.includes(real) ? [] : await readdir(real);
    if ((seen += names.length) > MOST_FILES)
      throw new OpsError('InvalidArgument', `The chart ${chart} has over ${MOST_FILES} files.`);
    const found = names
      .filter((name) => !NOT_OF_A_CHART.includes(name))
      .map(async (name) => {
        const stats = await stat(join(real, name)).catch(() => undefined);
        if (stats?.isDirectory()) return below(`${folder}${name}/`, [...above, real]);
        if (!stats?.isFile()) return [];
        return { name: folder + name, size: stats.size, stamp: `${stats.size} ${stats.ctimeMs}` };
      });
    return (await Promise.all(found)).flat();
  };
  return below('', []);
}

/** What to give helm for a chart. A kept copy is written into `scratch` first. */
export async function chartArgument(chart: HelmChart, scratch: string): Promise<string> {
  if (typeof chart === 'string') return chart;
  const { metadata, values, schema, templates, files } = chart;
  const folder = join(scratch, 'chart');
  const stored = [
    ...(templates ?? []),
    ...(files ?? []),
    ...(schema ? [{ name: 'values.schema.json', data: schema }] : []),
  ];
  const contents = [
    ...stored.map(({ name, data }) => [name, Buffer.from(data ?? '', 'base64')] as const),
    [CHART_FILE, stringifyJson(metadata)] as const,
    ['values.yaml', stringifyJson(values ?? {})] as const,
  ];
  for (const [name, content] of contents) {
    const path = resolve(folder, name);
    // Anyone who may write a Secret can forge a record.
    if (!path.startsWith(folder + sep))
      throw new OpsError(
        'InvalidManifest',
        `The release's chart has a file outside itself: ${name}.`,
      );
    await mkdir(dirname(path), { recursive: true });
    await writeFile(path, content);
  }
  return folder;
}

/** Differs once any of these files, or any file in these folders, has changed. */
export async function fingerprintOf(paths: readonly string[]): Promise<string> {
  const stamps = paths.filter(isAbsolute).map(async (path) => {
    const below = await readdir(path, { recursive: true }).catch(() => []);
    const files = ['', ...below.filter((name) => !name.startsWith('.git')).sort()];
    const stats = await Promise.all(
      files.map((name) => stat(join(path, name)).catch(() => undefined)),
    );
    return stats.map((each, index) => each?.isFile() && [files[index], each.size, each.mtimeMs]);
  });
  return stringifyJson(await Promise.all(stamps));
}

/** Gives an error of helm's the place in the chart's folder that it names. */
export function placeInChart(error: unknown, chart: HelmChart): unknown {
  if (!hasCode(error, 'Failed') || typeof chart !== 'string' || !isChart(chart)) return error;
  const [place] = templatesNamedIn(error.message);
  const file = place && join(chart, place.name);
  if (!file || !existsSync(file)) return error;
  const { line = 1, column = 1 } = place;
  return errorAt(new OpsError('InvalidManifest', error.message), { file, line, column });
}

/** The places in an error of helm's, outermost first. A name is like `/templates/pod.yaml`. */
export function templatesNamedIn(message: string) {
  const places = message.matchAll(
    /[\s(][^\s("/]+(\/(?:templates|charts)\/[^\s:")]+)(?::(\d+))?(?::(\d+))?/g,
  );
  return [...places].map(([, name = '', line, column]) => ({
    name,
    line: line === undefined ? undefined : Number(line),
    column: column === undefined ? undefined : Math.max(1, Number(column)),
  }));
}

/** Helm reads this flag as a line of CSV. Needless quotes would trouble a `helm.cmd`. */
export function valuesFlag(file: string): string {
  return `--values=${/[",\r\n]/.test(file) ? `"${file.replaceAll('"', '""')}"` : file}`;
}
