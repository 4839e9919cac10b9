// Completion, hover and navigation in a file of values.
import {
  CURSOR,
  keyNameOf,
  spotAt,
  suggest,
  type Completion,
  type Explanation,
  type Suggestion,
} from '../language';
import { isSameFile } from '../model';
import { usesOfKey, type ChartSpot } from './in-template';
import { explainKey, keysBelow } from './keys';
import { schemasAt } from './schema';
import { flowOf } from './template/flow';
import { pathOf } from './template/terms';
import { ANY, isAbove, type ChartPlace, type ValuePath } from './values';

function pathIn({ values, source }: ChartSpot, steps: readonly (string | number)[]): ValuePath {
  const { at = [] } = values.files.find((each) => isSameFile(each.source.file, source.file)) ?? {};
  return values.canonical([...at, ...steps.map(String)]);
}

export function completeInValues(place: ChartSpot): Completion | undefined {
  const { values, source, offset } = place;
  const text = source.text.slice(0, offset) + CURSOR + source.text.slice(offset);
  const spot = spotAt(text, offset + 1);
  if (spot?.word.style !== 'plain') return undefined;
  const { word, trail, isKey } = spot;
  const [typed, span] = [
    text.slice(word.start, word.end),
    { start: word.start, end: word.end - 1 },
  ];
  if (!typed.includes(CURSOR) || /^-|:\uE000$/.test(typed)) return undefined;
  const before = text.slice(text.lastIndexOf('\n', word.start) + 1, word.start);
  const steps = (isKey ? spot.path.slice(0, -1) : spot.path).map((step) =>
    typeof step === 'number' ? ANY : step,
  );
  const path = pathIn(place, steps);
  if (!isKey && !/^[\s-]*$/.test(before))
    return { ...span, suggestions: valueChoices(place, path) };

  const [map, entry] = isKey ? trail.slice(-2) : [];
  const present = map?.children.filter((child) => child !== entry).map(keyNameOf) ?? [];
  const below = flowOf(values)
    .reads.map(pathOf)
    .filter((read) => read.length > path.length && isAbove(path, read));
  const read = below.flatMap((each) => each[path.length] ?? []).filter((key) => key !== ANY);
  const inner = `\n${' '.repeat(before.length + 2)}`;
  const suggestions = keysBelow(values, path, source.file, read)
    .filter(({ key }) => !present.includes(key) && !key.includes(CURSOR))
    .map(({ key, shape, detail, description }): Suggestion => {
      const { snippet } = suggest('value', { value: key });
      const hasKeys =
        shape === 'scalar' &&
        below.some((each) => each[path.length] === key && each.length > path.length + 1);
      const opening = { map: `:${inner}`, list: `:${inner}- `, scalar: ': ' }[
        hasKeys ? 'map' : shape
      ];
      const isNew = !entry || (entry.isBare && map?.style === 'block');
      return {
        type: 'field',
        label: key,
        snippet: snippet + (isNew ? opening : ''),
        detail,
        description,
        leadsOn: isNew,
      };
    });
  return { ...span, suggestions };
}

function valueChoices({ values, source }: ChartSpot, path: ValuePath): Suggestion[] {
  const schemas = schemasAt(values, path);
  const others = values
    .settersOf(path)
    .filter((each) => !isSameFile(each.source.file, source.file));
  const known = [
    ...schemas.flatMap((each) => each.enum ?? each.default),
    ...others.map(({ value }) => value),
  ];
  const isSwitch =
    schemas.some(({ type }) => type === 'boolean') ||
    known.some((each) => typeof each === 'boolean');
  return [...new Set([...known, ...(isSwitch ? [true, false] : [])])].flatMap((value) =>
    typeof value === 'boolean' || typeof value === 'number' || (typeof value === 'string' && value)
      ? suggest('value', { value })
      : [],
  );
}

function keyAt(place: ChartSpot) {
  const spot = spotAt(place.source.text, place.offset);
  return spot?.isKey ? { word: spot.word, path: pathIn(place, spot.path) } : undefined;
}

export function explainInValues(place: ChartSpot): Explanation | undefined {
  const key = keyAt(place);
  return key && { start: key.word.start, end: key.word.end, ...explainKey(place.values, key.path) };
}

/** The keys that this one overrides. */
export function definitionsInValues(place: ChartSpot): ChartPlace[] {
  const key = keyAt(place);
  const setters = key ? place.values.settersOf(key.path) : [];
  const below = setters.slice(
    setters.findLastIndex(({ source }) => isSameFile(source.file, place.source.file)) + 1,
  );
  // From a key that is its own definition, the editor goes on to its uses.
  return below.length > 0 ? below.slice(-1) : setters.slice(-1);
}

export function usesInValues(place: ChartSpot): ChartPlace[] {
  const key = keyAt(place);
  return key ? usesOfKey(flowOf(place.values), key.path) : [];
}
