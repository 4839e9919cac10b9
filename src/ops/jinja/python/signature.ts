import { fail } from '../error';
import type { Callable, PythonValue } from './values';

export type Table = Readonly<Record<string, Callable>>;

/** An entry that a template names. What every object inherits is none. */
export function entryOf<T>(table: Readonly<Record<string, T>>, name: string): T | undefined {
  return Object.hasOwn(table, name) ? table[name] : undefined;
}

/**
 * A function that takes its arguments by place or by name. `parameters` has the names, such as
 * `value width? first?`. One with a question mark may be left out, and `body` has its default.
 */
export function takes(parameters: string, body: (...args: PythonValue[]) => PythonValue): Callable {
  const declared = parameters.split(' ').filter(Boolean);
  const names = declared.map((name) => name.replace('?', ''));
  return (args, keywords) => {
    if (args.length > names.length) fail('There are too many arguments.');
    const bound = [...args];
    for (const [name, value] of keywords) {
      const place = names.indexOf(name);
      if (place < 0) fail(`There is no argument "${name}".`);
      if (place < args.length) fail(`The argument "${name}" is given twice.`);
      bound[place] = value;
    }
    const missing = declared.find((name, place) => !name.endsWith('?') && !(place in bound));
    return missing ? fail(`The argument "${missing}" is missing.`) : body(...bound);
  };
}

/** A function of one value. */
export const unary = (body: (value: PythonValue) => PythonValue) => takes('value', body);
