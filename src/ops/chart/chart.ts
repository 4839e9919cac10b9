// A chart as texts, wherever they came from: a folder, an archive or a release's record.
import ignore from 'ignore';
import { hadSubcharts, type ReleaseRecord } from '../helm';
import { documentsIn, sketch, type Sketch } from '../language';
import { printYaml, type Source } from '../manifest';
import { groupBy, isRecord, OpsError } from '../model';

export interface ChartFile extends Source {
  readonly file: string;
  /** It is inside an archive or a release, where nobody can edit it. */
  readonly isPacked?: boolean;
  /** What to call it, if `file` is no path. */
  readonly label?: string;
}

export interface Chart {
  /** By their paths in the chart, without those of subcharts. */
  readonly files: ReadonlyMap<string, ChartFile>;
  /** What Chart.yaml says. */
  readonly metadata: Readonly<Record<string, unknown>>;
  readonly subcharts: readonly Chart[];
}

/** A chart in its place among the subcharts. With aliases, one chart may have several. */
export interface ChartScope {
  readonly chart: Chart;
  readonly parent?: ChartScope;
  /** Where its values are among those of the top chart. */
  readonly path: readonly string[];
}

/** An entry of `dependencies`. */
export interface Dependency {
  /** Its alias, or else its name. */
  readonly key: string;
  /** Absent until it has been downloaded. */
  readonly chart?: Chart;
  readonly written: Readonly<Record<string, unknown>>;
}

export const [METADATA, DEFAULTS, SCHEMA] = ['Chart.yaml', 'values.yaml', 'values.schema.json'];

/** Aliases multiply from level to level, so a few small files can stand for millions. */
const MOST_DEPENDENCIES = 1000;

const sketches = new WeakMap<Source, Sketch>();

/** The map that a YAML file holds. */
export function sketchOf(source: Source): Sketch {
  const known = sketches.get(source);
  if (known) return known;
  const documents = documentsIn(source.text).map((span) => sketch(source.text, span));
  const root = documents.find(({ value }) => isRecord(value)) ?? sketch('', { start: 0, end: 0 });
  sketches.set(source, root);
  return root;
}

export function chartOf(all: Iterable<readonly [name: string, file: ChartFile]>): Chart {
  const groups = groupBy([...all], ([name]) => /^charts\/[^/._][^/]*\//.exec(name)?.[0] ?? '');
  const files = new Map(groups.get(''));
  const subcharts = [...groups]
    .filter(([folder]) => folder !== '')
    .map(([folder, below]) => chartOf(below.map(([at, file]) => [at.slice(folder.length), file])))
    .filter((chart) => chart.files.has(METADATA));
  // A chart of API version v1 lists its dependencies in a file of their own.
  const written = ['requirements.yaml', METADATA].map((name) => files.get(name));
  const entries = written.flatMap((file) => Object.entries((file && sketchOf(file).value) ?? {}));
  return { files, metadata: Object.fromEntries(entries), subcharts };
}

/** The copy that a release has kept. Each subchart that it had is a dependency that is absent. */
export function chartOfRelease(record: ReleaseRecord): Chart {
  const { metadata, values, schema, templates, files, lock } = record.chart;
  const listed = [...(metadata.dependencies ?? []), ...(lock?.dependencies ?? [])];
  const dependencies = listed.length === 0 && hadSubcharts(record) ? [{ name: '' }] : listed;
  const stored = [...(templates ?? []), ...(files ?? []), { name: SCHEMA, data: schema }];
  const texts = [
    ...stored.flatMap(({ name, data }) =>
      data ? [[name, Buffer.from(data, 'base64').toString()] as const] : [],
    ),
    [METADATA, printYaml({ ...metadata, dependencies })] as const,
    [DEFAULTS, printYaml(values ?? {})] as const,
  ];
  return chartOf(
    texts.map(([name, text]) => [name, { text, file: `${metadata.name}/${name}`, isPacked: true }]),
  );
}

export function templatesOf({ files }: Chart): ChartFile[] {
  return [...files].flatMap(([name, file]) => (name.startsWith('templates/') ? file : []));
}

/** Helm renders no partial, no hidden file and none that `.helmignore` names. */
export function renderedTemplatesOf({ files }: Chart): ChartFile[] {
  const ignored = ignore({ ignoreCase: false, allowRelativePaths: true }).add(
    files.get('.helmignore')?.text ?? '',
  );
  return [...files].flatMap(([name, file]) =>
    /^templates\/(?!\.)(?:.*\/)?[^_/][^/]*$/.test(name) && !ignored.ignores(name) ? file : [],
  );
}

export function isLibrary({ metadata }: Chart): boolean {
  return metadata.type === 'library';
}

/** Helm also uses what is in `charts/` and not listed. */
export function dependenciesOf({ metadata, subcharts }: Chart): Dependency[] {
  const listed = [metadata.dependencies].flat().filter(isRecord);
  const unlisted = subcharts
    .map((chart) => chart.metadata.name)
    .filter((name) => !listed.some((each) => each.name === name));
  return [...listed, ...unlisted.map((name): Dependency['written'] => ({ name }))].map(
    (written) => ({
      key: String(written.alias ?? written.name),
      chart: subcharts.find((chart) => chart.metadata.name === written.name),
      written,
    }),
  );
}

/** Each comes before its subcharts. */
export function scopesOf(top: Chart): ChartScope[] {
  let seen = 0;
  const from = (scope: ChartScope): ChartScope[] => {
    const dependencies = dependenciesOf(scope.chart);
    if ((seen += dependencies.length) > MOST_DEPENDENCIES) {
      const message = `With those of its subcharts, the chart has over ${MOST_DEPENDENCIES} dependencies.`;
      throw new OpsError('InvalidArgument', message);
    }
    const below = dependencies.flatMap(({ chart, key }) =>
      chart ? from({ chart, parent: scope, path: [...scope.path, key] }) : [],
    );
    return [scope, ...below];
  };
  return from({ chart: top, path: [] });
}

/** By the name that helm gives it after the top chart's, such as `/charts/db/templates/pod.yaml`. */
export function fileNamed(scopes: readonly ChartScope[], name: string): ChartFile | undefined {
  for (const { chart, path } of scopes) {
    const folder = `${path.map((key) => `/charts/${key}`).join('')}/`;
    const file = name.startsWith(folder) && chart.files.get(name.slice(folder.length));
    if (file) return file;
  }
  return undefined;
}
