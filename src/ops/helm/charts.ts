import { existsSync, readdirSync } from 'node:fs';
import { cp, mkdir, readdir, stat, writeFile } from 'node:fs/promises';
import { basename, dirname, isAbsolute, join, resolve, sep } from 'node:path';
import { errorAt, parseValue, readTextFile } from '../manifest';
import {
  hasCode,
  isSameFile,
  nameKey,
  namesIgnoreCase,
  OpsError,
  pathWithin,
  stringifyJson,
  valueAt,
} from '../model';
import { runHelm, type Helm } from './program';
import type { HelmChart } from './record';
import { Redactor } from './redaction';

const CHART_FILE = 'Chart.yaml';

/** Helm takes only this spelling, also where the disk would find `chart.yaml` by it. */
export function isChart(folder: string): boolean {
  if (!existsSync(join(folder, CHART_FILE))) return false;
  return !namesIgnoreCase() || readdirSync(folder).includes(CHART_FILE);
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
  const [, name, line = 1, column = 1] =
    /[\s("][^\s("/]+\/((?:templates|charts)\/[^\s:")]+)(?::(\d+))?(?::(\d+))?/.exec(
      error.message,
    ) ?? [];
  const file = name && join(chart, name);
  if (!file || !existsSync(file)) return error;
  return errorAt(new OpsError('InvalidManifest', error.message), {
    file,
    line: Number(line),
    column: Math.max(1, Number(column)),
  });
}

interface Rendering {
  readonly folder: string;
  readonly release: string;
  readonly namespace: string;
  readonly valueFiles: readonly string[];
  /** By path: what editors hold that is not on disk yet. */
  readonly unsaved: ReadonlyMap<string, string>;
}

/** What a chart gives without any cluster. */
export function renderChart(
  helm: Helm,
  rendering: Rendering,
  signal: AbortSignal,
): Promise<string> {
  const { folder, release, namespace, valueFiles, unsaved } = rendering;
  const args = async (scratch: string) => {
    const copy = join(scratch, basename(folder));
    await cp(folder, copy, { recursive: true, dereference: true });
    for (const [file, text] of unsaved) {
      const path = pathWithin(file, folder);
      if (path) await writeFile(join(copy, path), text);
    }
    const values = valueFiles.map(async (file, index) => {
      const [, text] = [...unsaved].find(([each]) => isSameFile(each, file)) ?? [];
      const draft = join(scratch, `values-${index}.yaml`);
      if (text !== undefined) await writeFile(draft, text);
      return valuesFlag(text === undefined ? file : draft);
    });
    return [
      'template',
      `--namespace=${namespace}`,
      ...(await Promise.all(values)),
      '--',
      release,
      copy,
    ];
  };
  const sources = { chart: folder, files: valueFiles, texts: valuesAmong(unsaved, valueFiles) };
  return runHelm(helm, { args }, { signal }).catch(async (error: unknown) => {
    throw placeInChart(await new Redactor(helm, sources, signal).error(error), folder);
  });
}

function valuesAmong(unsaved: Rendering['unsaved'], valueFiles: readonly string[]): string[] {
  return [...unsaved].flatMap(([file, text]) =>
    valueFiles.some((each) => isSameFile(each, file)) || nameKey(basename(file)) === 'values.yaml'
      ? text
      : [],
  );
}

/** Helm reads this flag as a line of CSV. Needless quotes would trouble a `helm.cmd`. */
export function valuesFlag(file: string): string {
  return `--values=${/[",\r\n]/.test(file) ? `"${file.replaceAll('"', '""')}"` : file}`;
}
