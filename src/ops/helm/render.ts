// `helm template`, on a chart as the editor has it.
import { copyFile, mkdir, readFile, writeFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import type { Cluster } from '../cluster';
import { serverVersion } from '../connection';
import { fileKey, hasCode, isSameFile, nameKey, type OpsError } from '../model';
import { bundled } from '../schema';
import { filesInChart, valuesFlag } from './charts';
import { runHelm, type Helm } from './program';
import { Redactor } from './redaction';

export interface Rendering {
  readonly folder: string;
  readonly release: string;
  readonly namespace: string;
  readonly valueFiles: readonly string[];
  /** By path: what editors hold that is not on disk yet. */
  readonly unsaved: ReadonlyMap<string, string>;
  /** It gives `.Capabilities`, and is asked for nothing else. */
  readonly cluster?: Cluster;
}

export interface RenderedChart {
  /** There is some even after an error, if the only fault is that it is not YAML. */
  readonly text: string;
  /** It quotes no value. */
  readonly error?: OpsError;
}

/** For a `helm.cmd`, the whole command line holds 8,191 characters. Linux takes 128 KiB in one argument. */
const LONGEST_FLAG = process.platform === 'win32' ? 6000 : 100_000;
/** Helm 3 follows its error with a stack, and both end some with advice on their flags. */
const AFTER_THE_ERROR = /\s*\n(?:\S+\.go:\d+: .*\[debug\]|Use --debug)[^]*/;
const TEMPLATE = /(?:^|\/)templates\//;
/** With the group and the version in their own parts. */
const ASKS_FOR_VERSION = /(APIVersions\.Has\s+")([\w.-]+)\/(v\d\w*)(?=")/g;

const versions = new WeakMap<Cluster, string>();

/** It rejects only if helm cannot be run. */
export async function renderChart(
  helm: Helm,
  rendering: Rendering,
  signal: AbortSignal,
  onStart?: () => void,
): Promise<RenderedChart> {
  const { folder, release, namespace, valueFiles, unsaved, cluster } = rendering;
  const textOf = unsavedTextIn(unsaved);
  const args = async (scratch: string) => {
    const values = valueFiles.map(async (file, index) => {
      const [text, draft] = [textOf(file), join(scratch, `values-${index}.yaml`)];
      if (text !== undefined) await writeFile(draft, text);
      return valuesFlag(text === undefined ? file : draft);
    });
    const [capabilities, ...valueFlags] = await Promise.all([
      capabilitiesOf(cluster, signal),
      ...values,
    ]);
    const chart = await draftOf(rendering, capabilities.served, join(scratch, basename(folder)));
    const flags = [`--namespace=${namespace}`, ...capabilities.flags, ...valueFlags];
    return ['template', '--debug', ...flags, '--', release, chart];
  };
  let printed = '';
  try {
    return {
      text: await runHelm(
        helm,
        { args },
        { signal, onStart, onFailure: (text) => (printed = text) },
      ),
    };
  } catch (error) {
    if (!hasCode(error, 'Failed')) throw error;
    const texts = [...unsaved].flatMap(([file, text]) =>
      valueFiles.some((each) => isSameFile(each, file)) || nameKey(basename(file)) === 'values.yaml'
        ? text
        : [],
    );
    const redactor = new Redactor(helm, { chart: folder, files: valueFiles, texts }, signal);
    const short = error.with({}, error.message.replace(AFTER_THE_ERROR, ''));
    return { text: printed, error: await redactor.error(short) };
  }
}

/** Finds a file's text however its path is spelt. */
export function unsavedTextIn(unsaved: Rendering['unsaved']): (file: string) => string | undefined {
  const texts = new Map([...unsaved].map(([file, text]) => [fileKey(file), text]));
  return (file) => texts.get(fileKey(file));
}

/** The chart's folder, or `copy` if any file must differ from what is on disk. */
async function draftOf(
  { folder, unsaved }: Rendering,
  served: ReadonlySet<string>,
  copy: string,
): Promise<string> {
  const textOf = unsavedTextIn(unsaved);
  const names = (await filesInChart(folder)).map(({ name }) => name);
  const drafts = await Promise.all(
    names.map(async (name) => {
      const edited = textOf(join(folder, name));
      if (!TEMPLATE.test(name)) return edited;
      // Helm says so if a file cannot be read.
      const text = edited ?? (await readFile(join(folder, name), 'utf8').catch(() => ''));
      const draft = askingOnlyFor(served, text);
      return draft === text ? edited : draft;
    }),
  );
  if (drafts.every((text) => text === undefined)) return folder;
  for (const each of new Set(names.map(dirname)))
    await mkdir(join(copy, each), { recursive: true });
  await Promise.all(
    names.map((name, index) => {
      const [from, to] = [join(folder, name), join(copy, name)];
      const text = drafts[index];
      return text === undefined ? copyFile(from, to) : writeFile(to, text);
    }),
  );
  return copy;
}

/**
 * Unlike an install, `helm template` claims every API version that helm knows, removed ones too, and
 * no flag takes one away. So a question for one that is not served is misspelt, at the same length.
 */
function askingOnlyFor(served: ReadonlySet<string>, template: string): string {
  return template.replace(
    ASKS_FOR_VERSION,
    (whole, head: string, group: string, version: string) =>
      served.has(`${group}/${version}`) ? whole : `${head}${group}|${version}`,
  );
}

/** Without a cluster that answers, it is the release whose schemas the checks then use. */
async function capabilitiesOf(cluster: Cluster | undefined, signal: AbortSignal) {
  if (cluster && !versions.has(cluster)) {
    const { connection, discovery } = cluster;
    await Promise.all([
      serverVersion(connection.transport, signal),
      discovery.resources(signal),
    ]).then(
      ([{ gitVersion }]) => versions.set(cluster, String(gitVersion)),
      () => undefined,
    );
  }
  const version = cluster && versions.get(cluster);
  const types = version ? cluster.discovery.versions : bundled().kinds;
  const served = new Set(types.map(({ apiVersion }) => apiVersion));
  const apis = [...served].join();
  const kinds = types.map(({ apiVersion, kind }) => `${apiVersion}/${kind}`).join();
  const flags = [
    `--kube-version=${version ?? `${bundled().release}.0`}`,
    `--api-versions=${apis.length + kinds.length > LONGEST_FLAG ? apis : `${apis},${kinds}`}`,
  ];
  return { served, flags };
}
