// The checks of manifests and helm's own errors, on the lines of a chart's templates.
import { templatesNamedIn, type RenderedChart } from '../helm';
import {
  findingsIn,
  LanguageContext,
  traceFinding,
  Workspace,
  type ManifestFinding,
  type Situation,
} from '../language';
import { locationAt, offsetAt, scanManifests, type ScannedManifests } from '../manifest';
import { throwIfAborted } from '../model';
import { fileNamed, METADATA, templatesOf, type ChartFile } from './chart';
import { distinctFindings, restOfLine, type ChartFinding } from './findings';
import { parsedTemplateOf } from './template/syntax';
import { printedParts, type Printed } from './trace';
import type { ChartValues } from './values';

const YAML_ERROR = /YAML parse error on \S+: (?:.*yaml: )?(?:line (\d+): )?([^]*)/;
/** All up to the innermost place, in the words of helm 3 and of helm 4. */
const UP_TO_THE_CAUSE = /^[^]*(?:\.\w+:\d+(?::\d+)?\)?:?\s+(?:executing "[^"]*" at <(.*?)>:\s+)?)/;
const OF_ABSENCE = /nil pointer evaluating|index of (?:untyped )?nil/;

/** Checks one chart again and again. What renders as it did last time is not read again. */
export class RenderedChecks {
  #scanned = new Map<string, ScannedManifests>();
  #files = 0;
  readonly #workspace: Workspace;

  /** `others` has the objects of other files, which the chart's may name. */
  constructor(others?: Workspace) {
    this.#workspace = new Workspace(others);
  }

  /** Gives the findings anew whenever the cluster has answered a question that they raised. */
  async *check(
    values: ChartValues,
    { text, error }: RenderedChart,
    target: Pick<Situation, 'lookups' | 'namespace'>,
    signal: AbortSignal,
  ): AsyncGenerator<ChartFinding[]> {
    const parts = await this.#read(printedParts(values, text), signal);
    const around = new LanguageContext({ ...target, workspace: this.#workspace, role: 'whole' });
    do {
      const found: ChartFinding[] = [];
      for (const { part, source, scanned } of parts)
        for (const finding of await findingsIn(source, scanned, around)) {
          if (finding.code === 'removed-api' && isPackedChoice(finding, part, values)) continue;
          // An object that could not be read would be called missing.
          if (!error || finding.code !== 'missing-object') found.push(traced(finding, part));
        }
      throwIfAborted(signal);
      const ofHelm = error
        ? errorFindings(
            error.message,
            values,
            parts.map(({ part }) => part),
            found,
          )
        : [];
      yield distinctFindings([...ofHelm, ...found].flatMap((each) => withinReach(each, values)));
    } while (await around.settle());
  }

  async #read(parts: readonly Printed[], signal: AbortSignal) {
    const read = [];
    for (const [index, part] of parts.entries()) {
      const source = { text: part.text };
      const scanned = this.#scanned.get(part.text) ?? (await scanManifests(source, signal));
      throwIfAborted(signal);
      this.#files = Math.max(this.#files, index + 1);
      await this.#workspace.set(String(index), part.text);
      read.push({ part, source, scanned });
    }
    for (; this.#files > parts.length; this.#files--)
      this.#workspace.delete(String(this.#files - 1));
    this.#scanned = new Map(read.map(({ part, scanned }) => [part.text, scanned]));
    return read;
  }
}

/** Asked from inside an archive, `helm template` claims a removed API version. An install would not. */
function isPackedChoice(
  { start, end }: ManifestFinding,
  { text }: Printed,
  { scopes }: ChartValues,
): boolean {
  const question = `APIVersions.Has "${/[\w.-]+\/\w+/.exec(text.slice(start, end))?.[0]}"`;
  return scopes
    .flatMap(({ chart }) => templatesOf(chart))
    .some((source) => source.isPacked && source.text.includes(question));
}

function traced(finding: ManifestFinding, { text, template, placeOf }: Printed): ChartFinding {
  return { ...traceFinding(finding, text, placeOf), source: template };
}

/** A fault in a packed subchart most likely comes from the values that it is given, so it is shown where that is listed. */
function withinReach(finding: ChartFinding, { chart }: ChartValues): ChartFinding[] {
  const { source, severity, code, message } = finding;
  const listing = chart.files.get(METADATA);
  if (!source.isPacked) return [finding];
  if (!listing || severity !== 'error') return [];
  const name = source.file.slice(listing.file.length - METADATA.length);
  const span = restOfLine(listing, Math.max(0, listing.text.search(/^dependencies:/m)));
  return [{ source: listing, ...span, code, severity, message: `In ${name}: ${message}` }];
}

function errorFindings(
  said: string,
  values: ChartValues,
  parts: readonly Printed[],
  found: readonly ChartFinding[],
): ChartFinding[] {
  const places = templatesNamedIn(said).flatMap(({ name, ...at }) => {
    const source = fileNamed(values.scopes, name);
    return source ? { source, ...at } : [];
  });
  const [first] = places;
  const [yamlError, line, reason = ''] = YAML_ERROR.exec(said) ?? [];
  if (first && yamlError) {
    const isFound = found.some((each) => each.source === first.source && each.severity === 'error');
    return isFound ? [] : [yamlFinding(first.source, parts, Number(line), reason)];
  }
  const message = said.replace(/^helm template: /, '');
  if (!first) return generalFindings(message, values);
  const cause = message.replace(UP_TO_THE_CAUSE, (_, expression?: string) =>
    expression && /\D/.test(expression) ? `${expression}: ` : '',
  );
  // `required` and `fail` ask for values, which a chart's own may leave to those who install it.
  const isAsking = message.startsWith('execution error') && values.given.length === 0;
  const mayNeedCluster = OF_ABSENCE.test(message) && places.some(({ source }) => looksUp(source));
  const note = mayNeedCluster ? '. The cause may be that lookup finds nothing while you type.' : '';
  const asking = message.startsWith('execution error') ? actionsSaying(cause, values) : [];
  const editable = (asking.length === 1 ? asking : places).filter(({ source }) => !source.isPacked);
  return (editable.length > 0 ? editable : [first]).map(({ source, line = 1, column }) => {
    const offset = Math.min(
      offsetAt(source, { line, column: column ?? 1 }),
      source.text.trimEnd().length - 1,
    );
    const action = parsedTemplateOf(source).actions.find(
      ({ start, end }) => column && start <= offset && offset < end,
    );
    const { start, end } = action ?? restOfLine(source, source.text.lastIndexOf('\n', offset) + 1);
    return {
      source,
      start,
      end,
      code: 'template',
      severity: isAsking || mayNeedCluster ? 'warning' : 'error',
      message: `Helm: ${cause}${note}`,
    };
  });
}

function looksUp(source: ChartFile): boolean {
  return parsedTemplateOf(source).actions.some(({ tokens }) =>
    tokens.some(({ text }) => text === 'lookup'),
  );
}

/** For `required` and `fail`, helm names only the outermost `include`. */
function actionsSaying(message: string, { scopes }: ChartValues) {
  return [...new Set(scopes.flatMap(({ chart }) => templatesOf(chart)))].flatMap((source) =>
    parsedTemplateOf(source)
      .actions.filter(({ tokens }) => tokens.some(({ text }) => text === `"${message}"`))
      .map(({ start }) => ({ ...locationAt(source, start), source })),
  );
}

/** Helm counts lines from the start of a document, so its number tells only if there is one. */
function yamlFinding(
  source: ChartFile,
  parts: readonly Printed[],
  line: number,
  reason: string,
): ChartFinding {
  const finding = { code: 'syntax', severity: 'error', message: `Helm: ${reason}` } as const;
  const part = parts.find(({ template }) => template === source);
  if (!part || !line || /^---/m.test(part.text)) {
    const message = `${finding.message}. It is not known which line of the template caused this.`;
    return { ...finding, message, source, ...restOfLine(source, 0) };
  }
  const printed = { ...source, text: part.text };
  const blankLines = part.text.slice(0, part.text.search(/\S/)).split('\n').length - 1;
  const span = restOfLine(printed, offsetAt(printed, { line: line + blankLines, column: 1 }));
  return traced({ ...finding, ...span }, part);
}

/** An error that names no template is about the values or about the chart as a whole. */
function generalFindings(message: string, { chart, files }: ChartValues): ChartFinding[] {
  const isOfValues = /^values don't meet/.test(message);
  const source = (isOfValues && files.at(-1)?.source) || chart.files.get(METADATA);
  const code = isOfValues ? 'values-schema' : 'template';
  const advice =
    message.includes('missing in charts/') && !message.includes('dependency build')
      ? '. Run "helm dependency build".'
      : '';
  return source
    ? [
        {
          source,
          ...restOfLine(source, 0),
          code,
          severity: 'error',
          message: `Helm: ${message}${advice}`,
        },
      ]
    : [];
}
