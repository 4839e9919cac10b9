// Every way to make one mistake in a sample. Many of the results are right all the same.
import { isRecord, valueAt, withValueAt, type FieldPath, type KubeObject } from '../../src/ops';
import { bundledSchema, schemaAt } from '../../src/ops/schema';

export interface Mistake {
  readonly sample: KubeObject;
  /** `Pod spec.hostname = "a.b"` */
  readonly label: string;
  readonly make: () => unknown;
}

const TEXTS = ['Not_A Name', 'other', 'a.b', 'x'.repeat(16), 'x'.repeat(64), '/a', '../a', '8080'];
const IN_PLACE_OF: Record<string, unknown[]> = {
  string: ['', ...TEXTS, '1GB', '150%', 7, true],
  number: [0, -1, 7, 644, 70_000, 2 ** 31, 0.5, '8080', '150%', 'other'],
  boolean: [true, false, 'true'],
  object: [[], {}, 'other'],
};

function pathsIn(value: unknown, at: FieldPath = []): FieldPath[] {
  if (typeof value !== 'object' || value === null) return [];
  return Object.entries(value).flatMap(([key, child]) => {
    const path = [...at, Array.isArray(value) ? Number(key) : key];
    return /^(apiVersion|kind)$/.test(path.join()) ? [] : [path, ...pathsIn(child, path)];
  });
}

/** A field is left out, misspelt, repeated, given another value, or copied from another sample. */
export function mistakesIn(samples: readonly KubeObject[]): Mistake[] {
  const places = samples.flatMap((sample) =>
    pathsIn(sample).map((path) => ({
      sample,
      path,
      value: valueAt(sample, path),
      schema: schemaAt(bundledSchema(sample), path),
    })),
  );
  const fieldsOfType = new Map<string | undefined, object>();
  for (const { schema, value } of places)
    if (schema?.definition && !schema.definition.endsWith('ObjectMeta') && isRecord(value))
      fieldsOfType.set(schema.definition, { ...value, ...fieldsOfType.get(schema.definition) });

  return places.flatMap(({ sample, path, value, schema }) => {
    const set = (at: FieldPath, to: unknown): Mistake => ({
      sample,
      label: `${sample.kind} ${at.join('.')} = ${JSON.stringify(to)?.slice(0, 60)}`,
      make: () => withValueAt(sample, at, to),
    });
    const [parent, step] = [path.slice(0, -1), path.at(-1)];
    const others = [undefined, null, ...IN_PLACE_OF[typeof value], ...(schema?.enum ?? [])];
    return [
      ...others.filter((other) => other !== value).map((other) => set(path, other)),
      set([...parent, typeof step === 'number' ? 99 : `${step}!`], value),
      ...Object.entries(fieldsOfType.get(schema?.definition) ?? {})
        .filter(([key]) => valueAt(value, [key]) === undefined)
        .map(([key, field]) => set([...path, key], field)),
    ];
  });
}
