import { isRecord, NO_BREAK_SPACE, pastingFault } from '../model';
import { fail } from './error';
import { isJson, loadJson } from './python/json';
import { loadOneYaml } from './python/load-yaml';
import { strOf } from './python/text';
import { isDict, type PythonValue } from './python/values';

/** Plain JSON by name, or what `parseVariables` gives. */
export type TemplateContext = Readonly<Record<string, unknown>>;

/** A variable from a file. JSON cannot hold it: 2.0 would be 2, and numeric keys would be sorted. */
class FileVariable {
  constructor(
    readonly value: PythonValue,
    /** The texts of the file that are tagged `!unsafe`, and so are no templates. */
    readonly literals: ReadonlySet<string>,
  ) {}
}

/** The variables of a YAML or JSON text, as Ansible reads them. */
export function parseVariables(text: string, { isLenient = false } = {}): TemplateContext {
  const literals = new Set<string>();
  const data = isJson(text) ? loadJson(text) : loadOneYaml(text, (each) => literals.add(each));
  if (data !== null && !isDict(data))
    fail(pastingFault(text, 0) ?? 'The file must contain a map of variables.', 0);
  const pasted = !isLenient && isDict(data) ? indentedByPasting(data, text) : -1;
  if (pasted >= 0) fail(NO_BREAK_SPACE, pasted);
  return Object.fromEntries(
    [...(data ?? [])].map(([name, value]) => [strOf(name), new FileVariable(value, literals)]),
  );
}

/** A line that no-break spaces indent parses, as a key of the map around it that starts with them. */
function indentedByPasting(data: PythonValue, text: string): number {
  const keysIn = (value: PythonValue): PythonValue[] => {
    if (Array.isArray(value)) return value.flatMap(keysIn);
    return isDict(value) ? [...value.keys(), ...[...value.values()].flatMap(keysIn)] : [];
  };
  if (!text.includes('\u00a0')) return -1;
  const key = keysIn(data).find((each) => typeof each === 'string' && each.startsWith('\u00a0'));
  return typeof key === 'string' ? text.indexOf(key) : -1;
}

/** A copy for one render, which may change it. `expand` gives the value of each text. */
export function valueOf(variable: unknown, expand: (text: string) => PythonValue): PythonValue {
  const literals = variable instanceof FileVariable ? variable.literals : undefined;
  const copy = (data: unknown): PythonValue => {
    if (typeof data === 'string') return literals?.has(data) ? data : expand(data);
    if (Array.isArray(data)) return data.map(copy);
    if (data instanceof Map) return copyEntries([...(data as Map<PythonValue, PythonValue>)]);
    if (literals) return data as PythonValue;
    if (isRecord(data)) return copyEntries(Object.entries(data));
    return Number.isSafeInteger(data) ? BigInt(data as number) : ((data ?? null) as PythonValue);
  };
  const copyEntries = (entries: [PythonValue, unknown][]) =>
    new Map(entries.flatMap(([key, item]) => (item === undefined ? [] : [[key, copy(item)]])));
  return copy(variable instanceof FileVariable ? variable.value : variable);
}
