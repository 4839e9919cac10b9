// Anyone who may write a Secret can write a record, so no field is trusted to have its type.
import { isRecord } from '../model';

type Fits = (value: unknown) => boolean;

const text: Fits = (value) => typeof value === 'string';

function list(item: Fits): Fits {
  return (value) => Array.isArray(value) && value.every(item);
}

/** To helm a field that is null is not there, so this takes it out. */
function map(fields: Record<string, Fits>, required: readonly string[] = []): Fits {
  return (value) =>
    isRecord(value) &&
    Object.entries(fields).every(([name, fits]) => {
      if (value[name] === null) Reflect.deleteProperty(value, name);
      return value[name] === undefined ? !required.includes(name) : fits(value[name]);
    });
}

const files = list(map({ name: text, data: text }));

export const fitsRecord = map(
  {
    name: text,
    namespace: text,
    version: Number.isInteger,
    info: map({ status: text, description: text, notes: text, last_deployed: text, deleted: text }),
    chart: map(
      {
        metadata: map({ name: text, version: text, appVersion: text, dependencies: Array.isArray }),
        lock: map({ dependencies: list(map({ name: text })) }),
        values: isRecord,
        schema: text,
        templates: files,
        files,
      },
      ['metadata'],
    ),
    config: isRecord,
    manifest: text,
    hooks: list(map({ name: text, kind: text, path: text, events: list(text), manifest: text })),
  },
  ['info', 'chart'],
);
