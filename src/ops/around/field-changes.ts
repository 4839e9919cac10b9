// What a write does to one object, a few words for each field: `image 1.4 → 1.5`.
import {
  differences,
  isStatus,
  isStatusWritten,
  shapeOf,
  stepsAlong,
  valueIn,
  type Difference,
  type Steps,
} from '../fields';
import {
  generatedJobFields,
  isRecord,
  isSecretMask,
  LAST_APPLIED,
  podSpecOf,
  shorten,
  valueAt,
  withoutMarks,
  withValueAt,
  type FieldPath,
  type KubeObject,
} from '../model';
import {
  fieldName,
  LONGEST_VALUE,
  outermost,
  quotable,
  quoteBoth,
  RESTARTED_AT,
} from './template-changes';

/** It has `from` and `to` where they are short, and not secret. */
interface FieldChange {
  readonly type: 'added' | 'removed' | 'changed';
  readonly field: string;
  readonly from?: string;
  readonly to?: string;
}

/** Labels and annotations come last. Of a new object it gives only the replicas and the images. */
export function fieldChanges(before: KubeObject | null, after: KubeObject): FieldChange[] {
  if (!before) return highlightsOf(after);
  const [from, to] = [asWritten(before), asWritten(after)];
  const withStatus = isStatusWritten(before, after);
  const hasOneContainer = [from, to].every((each) => podSpecOf(each)?.containers.length === 1);
  const isMetadata = ({ steps }: Difference) => Number(steps.includes('f:metadata'));
  const changes = differences(from, to)
    .filter((each) => (withStatus || !isStatus(each)) && each.steps.at(-1) !== `f:${LAST_APPLIED}`)
    .sort((a, b) => isMetadata(a) - isMetadata(b))
    .map((difference): FieldChange => {
      if (difference.steps.includes(RESTARTED_AT)) return { type: 'changed', field: 'restartedAt' };
      const steps = outermost(difference, difference.from === undefined ? from : to);
      const field = nameOf(steps, hasOneContainer);
      if (difference.from === undefined)
        return { type: 'added', field, to: quoteValue(valueIn(to, steps)) };
      if (difference.to === undefined) return { type: 'removed', field };
      const [was, is] = isSecretMask(difference.from) ? [] : (quoteBoth(difference) ?? []);
      return { type: 'changed', field, from: was, to: is };
    });
  return [...new Map(changes.map((change) => [JSON.stringify(change), change])).values()];
}

function asWritten(object: KubeObject): KubeObject {
  return generatedJobFields(object)
    .filter((path) => valueAt(object, path) !== undefined)
    .reduce((rest, path) => withValueAt(rest, path, undefined) as KubeObject, withoutMarks(object));
}

/** A field of an object, as `fieldChanges` names it. */
export function describeField(object: KubeObject, path: FieldPath): string {
  const steps = stepsAlong(object, path, shapeOf(object));
  return nameOf(steps, podSpecOf(object)?.containers.length === 1);
}

function nameOf(steps: Steps, hasOneContainer: boolean): string {
  const template = steps.findIndex(
    (step, at) => step === 'f:template' && steps[at - 1] === 'f:spec',
  );
  const inner = template >= 0 && steps.length > template + 1 ? steps.slice(template + 1) : steps;
  const name = fieldName(inner, hasOneContainer);
  return inner !== steps && inner[0] === 'f:metadata' ? `pod ${name}` : name;
}

/** A value in a few words, if it is short and no Secret's. */
export function quoteValue(value: unknown): string | undefined {
  const text = quotable(isRecord(value) ? (value.value ?? value.image) : value);
  return text === undefined || isSecretMask(text) ? undefined : shorten(text, LONGEST_VALUE);
}

function highlightsOf(object: KubeObject): FieldChange[] {
  const images = podSpecOf(object)?.containers.map(({ image }) => ['image', image] as const) ?? [];
  return [...images, ['replicas', valueAt(object, ['spec', 'replicas'])] as const].flatMap(
    ([field, value]) =>
      value === undefined ? [] : { type: 'added', field, to: quoteValue(value) },
  );
}
