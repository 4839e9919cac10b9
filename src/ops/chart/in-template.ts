// Completion, hover and navigation in a template.
import {
  computeCompletion,
  explanationAt,
  type Completion,
  type Explanation,
  type LanguageContext,
  type Suggestion,
} from '../language';
import { groupBy } from '../model';
import { METADATA, sketchOf, type ChartFile } from './chart';
import { explainKey, keysBelow } from './keys';
import { spell } from './schema';
import { withoutActions } from './template/blank';
import { flowOf, flowThrough, type Flow } from './template/flow';
import { FUNCTIONS, OBJECTS } from './template/reference';
import { parsedTemplateOf, touches, wordOf, type Word } from './template/syntax';
import { pathOf, type Term } from './template/terms';
import {
  chartValuesAt,
  isAbove,
  type ChartPlace,
  type ChartValues,
  type ValuePath,
} from './values';

/** A place in one of a chart's files, and the release that the chart is for. */
export interface ChartSpot {
  readonly values: ChartValues;
  readonly source: ChartFile;
  readonly offset: number;
  readonly release: { readonly name: string; readonly namespace: string };
}

const FIELD_NAME = /^[\p{L}_][\p{L}\p{N}_]*$/u;

export function isInAction({ source, offset }: ChartSpot): boolean {
  return parsedTemplateOf(source).actions.some(
    ({ start, end }) =>
      start + 2 <= offset && offset <= (source.text.endsWith('}}', end) ? end - 2 : end),
  );
}

function wordsAt({ values, source, offset }: ChartSpot) {
  const [flow, { actions, definitions }] = [flowThrough(values, source), parsedTemplateOf(source)];
  const action = actions.findLast((each) => touches(each, offset));
  const named = [...flow.inclusions, ...definitions.map(({ name }) => ({ ...name, source }))];
  const mentions = flow.mentions.filter((each) => touches(each, offset));
  return {
    flow,
    action,
    mentions,
    terms: mentions.flatMap(({ meaning }) => meaning.terms),
    name: named.find((each) => each.source === source && touches(each, offset)),
    token: action?.tokens.findLast((each) => touches(each, offset) && /^[\w$"]/.test(each.text)),
  };
}

function asManifest({ values, source, offset }: ChartSpot): string {
  let flow: Flow | undefined;
  return withoutActions(parsedTemplateOf(source), offset, (action) => {
    flow ??= flowThrough(values, source);
    const read = flow.mentions
      .filter(({ start }) => touches(action, start))
      .flatMap(({ meaning }) => meaning.terms)
      .flatMap((term) => (term.type === 'value' ? chartValuesAt(values.merged, pathOf(term)) : []));
    const written = action.commands.flat().map((operand) => wordOf(operand)?.text);
    return [...read, ...written].filter((each) => typeof each === 'string').filter(Boolean);
  });
}

export function completeInTemplate(
  spot: ChartSpot,
  around: LanguageContext,
): Completion | undefined {
  const { source, offset } = spot;
  if (!isInAction(spot)) return computeCompletion(asManifest(spot), offset, around);
  const { flow, action, mentions, name, token } = wordsAt(spot);
  const [mention] = mentions;
  const replacing = ({ start, end }: Word, suggestions: Suggestion[]) => ({
    start,
    end,
    suggestions: [...groupBy(suggestions, ({ label }) => label).values()].map(([first]) => first),
  });
  if (name) return replacing(name, action?.keyword === 'define' ? [] : templateNames(flow));
  if (mention?.owner) {
    const isQuoted = source.text[mention.start - 1] !== '.';
    const fields = mentions
      .flatMap(({ owner }) => owner?.terms ?? [])
      .flatMap((term) => fieldsOf(term, spot));
    return replacing(
      mention,
      fields.filter(({ label }) => isQuoted || FIELD_NAME.test(label)),
    );
  }
  if (mention)
    return replacing(
      mention,
      mention.variables.map((label) => choice('name', label)),
    );
  if (action?.keyword === 'comment' || /^[\d"]/.test(token?.text ?? '')) return undefined;
  const functions = [...FUNCTIONS].map(([label, { usage, description }]) =>
    choice('function', label, usage.slice(label.length + 1), description),
  );
  return replacing(token ?? { start: offset, end: offset, text: '' }, functions);
}

function choice(
  type: Suggestion['type'],
  label: string,
  detail?: string,
  description?: string,
): Suggestion {
  return { type, label, snippet: label.replace(/[\\$}]/g, '\\$&'), detail, description };
}

function templateNames({ definitions }: Flow): Suggestion[] {
  return [...definitions]
    .map(([name, { comment }]) => choice('name', name, undefined, comment))
    .reverse();
}

function fieldsOf(term: Term, spot: ChartSpot): Suggestion[] {
  switch (term.type) {
    case 'value':
      return keysBelow(spot.values, pathOf(term)).map(({ key, detail, description }) =>
        choice('field', key, detail, description),
      );
    case 'context':
      return [...OBJECTS].flatMap(([dotted, description]) => {
        const path = dotted.split('.');
        if (path.slice(0, -1).join() !== term.path.join()) return [];
        return choice(
          'field',
          path.at(-1) ?? '',
          builtInValue({ ...term, path }, spot),
          description,
        );
      });
    case 'dict':
      return [...term.entries.keys()].map((key) => choice('field', key));
    case 'list':
      return [];
  }
}

type ContextTerm = Extract<Term, { type: 'context' }>;

function builtInValue(term: ContextTerm, { release }: ChartSpot): string | undefined {
  const dotted = term.path.join('.');
  if (dotted === 'Release.Name') return release.name;
  if (dotted === 'Release.Namespace') return release.namespace;
  const [entry] = metadataOf(term);
  return entry && spell(entry.value);
}

/** The key of Chart.yaml that a field of `.Chart` is. */
function metadataOf({ scope, path: [object, field] }: ContextTerm) {
  const source = scope.chart.files.get(METADATA);
  if (!source || object !== 'Chart') return [];
  return sketchOf(source).children.flatMap(({ key, value }) =>
    key && String(key.value).toLowerCase() === field?.toLowerCase()
      ? { source, start: key.start, end: key.end, value }
      : [],
  );
}

export function explainInTemplate(
  spot: ChartSpot,
  around: LanguageContext,
): Explanation | undefined {
  const { values, offset } = spot;
  if (!isInAction(spot)) return explanationAt(asManifest(spot), offset, around);
  const {
    flow,
    mentions: [mention],
    terms: [term],
    name,
    token,
  } = wordsAt(spot);
  const { start = offset, end = offset } = name ?? mention ?? token ?? {};
  const definition = name && flow.definitions.get(name.text);
  if (definition) {
    const {
      source: { text },
      branch,
      comment,
    } = definition;
    const code = text.slice(branch.head.end, branch.end).trim().split('\n').slice(0, 20).join('\n');
    return {
      start,
      end,
      title: `define "${name.text}"`,
      code,
      paragraphs: comment ? [comment] : [],
    };
  }
  if (term?.type === 'value') return { start, end, ...explainKey(values, pathOf(term)) };
  if (term?.type === 'context') {
    const [dotted, value] = [term.path.join('.'), builtInValue(term, spot)];
    const description = OBJECTS.get(dotted);
    const title = value === undefined ? `.${dotted}` : `.${dotted}: ${value}`;
    return description ? { start, end, title, paragraphs: [description] } : undefined;
  }
  const entry = token && FUNCTIONS.get(token.text);
  return entry && { start, end, title: entry.usage, paragraphs: [entry.description] };
}

/** Of a value, it is the key that counts. */
export function definitionsInTemplate(spot: ChartSpot): ChartPlace[] {
  const { flow, terms, name } = wordsAt(spot);
  const definition = name && flow.definitions.get(name.text);
  if (definition) return [{ ...definition.name, source: definition.source }];
  return distinctPlaces(
    terms.flatMap((term): ChartPlace[] => {
      if (term.type === 'context') return metadataOf(term);
      return term.type === 'value' ? spot.values.settersOf(pathOf(term)).slice(0, 1) : [];
    }),
  );
}

export function usesInTemplate(spot: ChartSpot): ChartPlace[] {
  const { terms, name } = wordsAt(spot);
  const whole = flowOf(spot.values);
  if (name) return distinctPlaces(whole.inclusions.filter(({ text }) => text === name.text));
  return distinctPlaces(
    terms.flatMap((term) => (term.type === 'value' ? usesOfKey(whole, pathOf(term)) : [])),
  );
}

/** Where a template spells the key, or prints something that holds it. */
export function usesOfKey({ reads }: Flow, path: ValuePath): ChartPlace[] {
  return distinctPlaces(
    reads.flatMap((read) => {
      if (isAbove(path, pathOf(read)))
        return (
          read.steps[path.length - 1]?.place ??
          (read.steps.length === path.length && read.use !== 'test' ? read.by : [])
        );
      return read.use !== 'test' && isAbove(pathOf(read), path) ? read.by : [];
    }),
  );
}

function distinctPlaces(places: readonly ChartPlace[]): ChartPlace[] {
  const same = groupBy(places, ({ source, start }) => `${source.file} ${start}`);
  return [...same.values()].map(([first]) => first);
}
