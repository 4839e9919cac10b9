import {
  describeSteps,
  isItemStep,
  keysIn,
  ownersOf,
  pathIn,
  shapeOf,
  valueIn,
  type Difference,
  type Steps,
} from '../fields';
import {
  isRecord,
  isSecret,
  shorten,
  stringifyJson,
  type FieldPath,
  type KubeObject,
} from '../model';
import { withoutAllocated } from './allocated';
import { pairReplacements } from './replacements';

/** A field that applying the manifest would change. */
export interface DriftField {
  /** The live field, which may stand in the place of the manifest's. */
  readonly steps: Steps;
  /** `spec.replicas` */
  readonly name: string;
  /** Where the manifest has it, or else has the nearest of its parents. */
  readonly path: FieldPath;
  readonly isWritten: boolean;
  /** `live: 5, by kubectl`. It holds no Secret value. */
  readonly note: string;
  /** False for a Secret's value, which must not be copied into a file by a click. */
  readonly canTake: boolean;
}

const TOOLS_OWN =
  /^f:metadata f:annotations f:(kubectl|deployment)\.kubernetes\.io\/| f:annotations f:kubectl\.kubernetes\.io\//;
const LONGEST_VALUE = 60;

/** Those of the differences from `live` that are drift. `written` is the manifest as it stands. */
export function driftFields(
  found: readonly Difference[],
  live: KubeObject,
  written: KubeObject,
  shape = shapeOf(live),
): DriftField[] {
  const chosen = withoutAllocated(live);
  return pairReplacements(found, { live, written, shape }).flatMap(
    ({ steps, inManifest, from }) => {
      if (isToolsOwn(steps)) return [];
      const hidden = isHidden(live, steps);
      const asText = ['f:stringData', ...steps.slice(1)];
      const spelled = hidden && valueIn(written, asText) !== undefined ? asText : inManifest;
      const path = pathIn(written, spelled);
      const isWritten = path.length === steps.length;
      // In neither the manifest nor the cluster: a default that comes with another field.
      if (!isWritten && from === undefined) return [];

      const [owner] = valueIn(chosen, steps) === undefined ? [] : ownersOf(live, steps);
      const name = describeSteps(inManifest);
      const value = from === undefined ? 'not set' : hidden ? 'another value' : showValue(from);
      const isSameField = isWritten && steps.at(-1) === inManifest.at(-1);
      const depth = isWritten ? steps.length - 1 : path.length;
      const note = isSameField
        ? `live: ${value}`
        : `live has ${describeLiveField(live, steps, depth)}`;
      return {
        steps,
        name,
        path,
        isWritten,
        note: owner ? `${note}, by ${owner}` : note,
        canTake: !hidden,
      };
    },
  );
}

export function isToolsOwn(steps: Steps): boolean {
  return TOOLS_OWN.test(steps.join(' '));
}

export function isHidden(live: KubeObject, steps: Steps): boolean {
  return isSecret(live) && (steps[0] === 'f:data' || steps[1] === 'f:annotations');
}

/** `env[NEW]: {"value":"x"}`: a live field by its steps from `depth` on, and what they do not yet tell. */
export function describeLiveField(live: KubeObject, steps: Steps, depth: number): string {
  const name = describeSteps(steps.slice(isItemStep(steps[depth]) ? depth - 1 : depth));
  if (isHidden(live, steps)) return `${name}: a value`;
  const [value, last = ''] = [valueIn(live, steps), steps.at(-1)];
  if (!isItemStep(last)) return `${name}: ${showValue(value)}`;
  const keys = keysIn(last);
  const rest = Object.entries(isRecord(value) ? value : {}).filter(([key]) => !keys.includes(key));
  return rest.length > 0 ? `${name}: ${showValue(Object.fromEntries(rest))}` : name;
}

function showValue(value: unknown): string {
  const text =
    typeof value === 'string' && /^\S(.*\S)?$/.test(value) ? value : stringifyJson(value);
  return shorten(text, LONGEST_VALUE);
}
