// A chart's values.schema.json: what it says of a key, and where the values break it.
import { Validator, type OutputUnit } from '@cfworker/json-schema';
import {
  isRecord,
  listSome,
  OpsError,
  stringifyJson,
  toPlainJson,
  valueAt,
  withinSeconds,
} from '../model';
import { SCHEMA, type ChartFile, type ChartScope } from './chart';
import { chartValuesAt, isAbove, type ChartValues, type ValuePath } from './values';

export type JsonSchema = Readonly<Record<string, unknown>>;

export interface SchemaFault {
  /** For a key that is missing, that of the map that lacks it. */
  readonly path: ValuePath;
  readonly type: 'missing' | 'unknown' | 'other';
  readonly message: string;
}

/** These only say that something below them failed. */
const WRAPPERS =
  /^(?:\$\w*[rR]ef|(?:pattern|additional|unevaluated)?[pP]roperties|\w*[iI]tems|allOf|if|dependentSchemas)$/;

/** A pattern, or a few references, can make a check take exponentially long. */
const MOST_SECONDS = 2;

const parsed = new WeakMap<ChartFile, JsonSchema | undefined>();

function schemaOf({ chart }: ChartScope): JsonSchema | undefined {
  const file = chart.files.get(SCHEMA);
  if (file && !parsed.has(file)) {
    try {
      parsed.set(file, [JSON.parse(file.text)].find(isRecord));
    } catch {
      parsed.set(file, undefined);
    }
  }
  return file && parsed.get(file);
}

/** All that the schemas of the chart and its subcharts have for a path, with their alternatives. */
export function schemasAt({ scopes }: ChartValues, path: ValuePath): JsonSchema[] {
  return scopes.flatMap((scope) => {
    const root = isAbove(scope.path, path) && schemaOf(scope);
    if (!root) return [];
    return path
      .slice(scope.path.length)
      .reduce(
        (schemas, key) => schemas.flatMap((each) => partsOf(childOf(each, key), root)),
        partsOf(root, root),
      );
  });
}

export function keysInSchemas(values: ChartValues, path: ValuePath): string[] {
  return schemasAt(values, path).flatMap(({ properties }) => Object.keys(properties ?? {}));
}

function childOf({ properties, items, additionalProperties }: JsonSchema, key: string): unknown {
  return (
    valueAt(properties, [key]) ?? (/^(?:\*|\d+)$/.test(key) && items ? items : additionalProperties)
  );
}

function partsOf(schema: unknown, root: JsonSchema, seen = new Set<unknown>()): JsonSchema[] {
  if (!isRecord(schema) || seen.size === seen.add(schema).size) return [];
  const { $ref, allOf, anyOf, oneOf } = schema;
  const named = typeof $ref === 'string' && $ref.startsWith('#') && valueAt(root, stepsOf($ref));
  return [
    schema,
    ...[named, allOf, anyOf, oneOf].flat().flatMap((each) => partsOf(each, root, seen)),
  ];
}

function stepsOf(pointer: string): string[] {
  const steps = pointer.split('/').slice(1);
  return steps.map((step) => step.replaceAll('~1', '/').replaceAll('~0', '~'));
}

export function schemaFaults(values: ChartValues): SchemaFault[] {
  const late = () => {
    const message = `Checking the values against ${SCHEMA} takes over ${MOST_SECONDS} seconds.`;
    throw new OpsError('InvalidArgument', message);
  };
  return withinSeconds(MOST_SECONDS, () => faultsOfAllCharts(values), late);
}

/** As helm does it: each chart that is on, against all the values that it gets. */
function faultsOfAllCharts(values: ChartValues): SchemaFault[] {
  return values.scopes
    .filter((scope) => values.isEnabled(scope))
    .flatMap((scope) => {
      const schema = schemaOf(scope);
      const errors = schema ? errorsOf(schema, values.givenTo(scope) ?? {}) : [];
      const choices = errors.filter(({ keyword }) => /^(?:any|one)Of$/.test(keyword));
      const isInChoice = ({ keywordLocation: at }: OutputUnit) =>
        choices.some(({ keywordLocation }) => at.startsWith(`${keywordLocation}/`));
      return errors
        .filter((error) => !isInChoice(error))
        .flatMap((error) => faultOf(error, scope, values));
    });
}

function errorsOf(schema: JsonSchema, value: unknown): OutputUnit[] {
  const named = String(schema.$schema);
  // Helms differ on a schema that names no draft. Draft 7 refuses less: it skips what is beside a $ref.
  const draft = named.includes('draft-04') ? '4' : named.includes('/draft/20') ? '2019-09' : '7';
  try {
    const validator = new Validator(structuredClone(schema), draft, false);
    return validator.validate(toPlainJson(value)).errors;
  } catch {
    // It refers to another file or a URL, or has a pattern that only Go reads. That is left to helm.
    return [];
  }
}

function faultOf(
  { keyword, instanceLocation, error }: OutputUnit,
  scope: ChartScope,
  values: ChartValues,
): SchemaFault[] {
  const path = [...scope.path, ...stepsOf(decodeURI(instanceLocation))];
  const isWrapper = WRAPPERS.test(keyword) && !/^(?:m..|unique)Items$/.test(keyword);
  // Helm 3 and 4 differ on whether a null is there, and on whether a format counts.
  if (isWrapper || keyword === 'format' || chartValuesAt(values.merged, path)[0] === null)
    return [];
  const [key = 'The values', [, quoted = ''] = []] = [
    path.at(-1),
    /"(.*)"/.exec(error) ?? undefined,
  ];
  const fault = (type: SchemaFault['type'], message: string) => [{ path, type, message }];
  if (keyword === 'required') return fault('missing', `${SCHEMA} requires "${quoted}".`);
  if (keyword === 'false') return fault('unknown', `${SCHEMA} does not allow "${key}".`);
  if (keyword === 'type') {
    const wanted = error.replace(/.*Expected |["]|\.$/g, '').replaceAll(', ', ' or ');
    return fault('other', `${key} must be of type ${wanted}, by ${SCHEMA}.`);
  }
  const allowed = keyword === 'enum' && schemasAt(values, path).flatMap((each) => each.enum ?? []);
  if (allowed && allowed.length > 0)
    return fault(
      'other',
      `${key} must be one of ${listSome(allowed.map(spell), 12)}, by ${SCHEMA}.`,
    );
  return fault('other', `${key} does not fit ${SCHEMA}. ${error.replace(/^Instance/, 'It')}`);
}

export function spell(value: unknown): string {
  return typeof value === 'string' && value !== '' ? value : stringifyJson(value);
}
