import { fail } from '../error';
import { dumpYaml } from '../python/dump-yaml';
import { dumpJson, loadJson } from '../python/json';
import { loadOneYaml } from '../python/load-yaml';
import { follow } from '../python/methods';
import { operate } from '../python/operators';
import { firstMatch, matchGroups, regexOf } from '../python/regex';
import { takes, unary, type Table } from '../python/signature';
import { strOf } from '../python/text';
import {
  dictOf,
  isDict,
  isTruthy,
  iterate,
  lengthOf,
  sortedBy,
  stringOf,
  Undefined,
  type PythonValue,
} from '../python/values';
import { b64decode, b64encode, hashing, loading, uuidOf } from './ansible-text';
import { distinct } from './list-filters';
import { floatOf, integerOf } from './number-filters';
import { escapedJson, indentOf, textual } from './text-filters';

const SALT_NAMESPACE = '91633ebf-1c86-5e33-935a-28061f4b480e';

function yaml(value: PythonValue, flow: PythonValue = true): string {
  const layout = { indent: 2, width: 80, sortKeys: true, explicitStart: false };
  return dumpYaml(value, { ...layout, flow: isTruthy(flow) }).trim();
}

const doubleQuoted = (text: string) => dumpJson(text, { sortKeys: false, asciiOnly: false });

/** The value at a path such as `app:ports:0`. */
function traverse(
  data: PythonValue,
  path: PythonValue,
  fallback: PythonValue = null,
  delimiter: PythonValue = ':',
): PythonValue {
  const value = stringOf(path).split(stringOf(delimiter)).reduce(follow, data);
  return value instanceof Undefined ? fallback : value;
}

function groupsWhere(fromStart: boolean) {
  return takes(
    'txt rgx ignorecase? multiline?',
    (text, pattern, ignoreCase = false, multiline = false) => {
      const match = firstMatch(stringOf(text), regexOf(pattern, ignoreCase, multiline));
      return match && !(fromStart && match.index > 0) ? matchGroups(match) : null;
    },
  );
}

export const SALT_FILTERS: Table = {
  avg: unary((list) => {
    const sum = iterate(list).reduce((total, item) => operate('+', total, item), 0n);
    return operate('/', sum, BigInt(lengthOf(list)));
  }),
  base64_decode: b64decode,
  base64_encode: b64encode,
  is_list: unary((value) => Array.isArray(value)),
  json: takes('value sort_keys? indent?', (value, sort = true, indent = null) =>
    dumpJson(value, {
      sortKeys: isTruthy(sort),
      asciiOnly: false,
      indent: indent === null ? undefined : indentOf(indent),
    }),
  ),
  load_json: loading(loadJson),
  load_text: textual((text) => text),
  load_yaml: loading(loadOneYaml),
  regex_match: groupsWhere(true),
  sequence: unary((value) => (Array.isArray(value) || isDict(value) ? value : [value])),
  sha256: hashing('sha256'),
  sha512: hashing('sha512'),
  sorted_ignorecase: unary((list) => sortedBy(iterate(list), (item) => strOf(item).toLowerCase())),
  to_bool: unary((value) => {
    if (typeof value === 'string') return /^(?:yes|1|true)$/i.test(value);
    return typeof value === 'bigint' ? value > 0n : typeof value !== 'number' && isTruthy(value);
  }),
  to_num: textual((text) => (/[.e]/i.test(text) ? floatOf(text) : integerOf(text)) ?? text),
  traverse: takes('data key default? delimiter?', traverse),
  uuid: unary((value) => uuidOf(value, SALT_NAMESPACE)),
  yaml: takes('value flow_style?', yaml),
  yaml_dquote: textual(doubleQuoted),
  yaml_encode: unary((value) => (typeof value === 'string' ? doubleQuoted(value) : yaml(value))),
  yaml_squote: textual((text) => `'${text.replaceAll("'", "''")}'`),
};

/** Where Salt gives another meaning to a name of Jinja's or Ansible's. */
export const SALT_OVERRIDES: Table = {
  regex_search: groupsWhere(false),
  tojson: escapedJson(false),
  unique: unary((list) => distinct(iterate(list))),
};

/** `salt['pillar.get']('a:b')` and its like, which read the variables `pillar` and `grains`. */
export function saltGlobals(variable: (name: string) => PythonValue): Record<string, PythonValue> {
  const modules = ['pillar', 'grains'].flatMap((name): [string, PythonValue][] => {
    const get = takes('key default? delimiter?', (key, fallback = '', delimiter = ':') =>
      traverse(variable(name), key, fallback, delimiter),
    );
    return [
      [`${name}.get`, get],
      [name, dictOf({ get })],
    ];
  });
  return {
    raise: takes('msg', (message) => fail(strOf(message))),
    salt: new Map(modules),
  };
}
