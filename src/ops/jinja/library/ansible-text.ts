import { createHash, getHashes } from 'node:crypto';
import { posix } from 'node:path';
import { unescape } from 'node:querystring';
import { fail, TemplateError } from '../error';
import { made } from '../limits';
import { dumpYaml } from '../python/dump-yaml';
import { fixed } from '../python/format';
import { dumpJson, loadJson } from '../python/json';
import { loadOneYaml, loadYaml } from '../python/load-yaml';
import { TEXT_METHODS } from '../python/methods';
import {
  firstMatch,
  matchesIn,
  matchGroup,
  matchGroups,
  regexOf,
  substitute,
} from '../python/regex';
import { takes, unary, type Table } from '../python/signature';
import { splitlines, strOf } from '../python/text';
import {
  isTruthy,
  iterate,
  stringOf,
  tuple,
  wholeOf,
  type Callable,
  type PythonValue,
} from '../python/values';
import { fromMethod, indentOf, textual } from './text-filters';

const ANSIBLE_NAMESPACE = '361e6d51-faec-444a-9079-341386da8e2e';
const UNITS = 'BKMGTPEZY';

function digest(algorithm: string, data: string | Buffer): string {
  if (!getHashes().includes(algorithm)) fail('There is no such hash.');
  return createHash(algorithm).update(data).digest('hex');
}

export const hashing = (algorithm: string) => textual((text) => digest(algorithm, text));

/** A UUID of version 5. */
export function uuidOf(value: PythonValue, namespace: PythonValue = ANSIBLE_NAMESPACE): string {
  const prefix = Buffer.from(stringOf(namespace).replaceAll('-', ''), 'hex');
  const hex = digest('sha1', Buffer.concat([prefix, Buffer.from(strOf(value))]));
  const variant = ((parseInt(hex.charAt(16), 16) & 3) | 8).toString(16);
  return hex.replace(/(.{8})(.{4}).(.{3}).(.{3})(.{12}).*/, `$1-$2-5$3-${variant}$4-$5`);
}

function encodingOf(name: PythonValue): BufferEncoding {
  const encoding = stringOf(name).replace(/[-_]/g, '');
  return Buffer.isEncoding(encoding) ? encoding : fail('There is no such encoding.');
}

export const b64encode = takes('string encoding?', (value, encoding = 'utf-8') =>
  Buffer.from(strOf(value), encodingOf(encoding)).toString('base64'),
);
export const b64decode = takes('string encoding?', (value, encoding = 'utf-8') =>
  Buffer.from(strOf(value), 'base64').toString(encodingOf(encoding)),
);

/** A fault is reported at the filter, since its place in the loaded text is none in the template. */
export function loading(load: (text: string) => PythonValue): Callable {
  return unary((value) => {
    try {
      return typeof value === 'string' ? load(value) : (isTruthy(value), value);
    } catch (error) {
      if (error instanceof TemplateError) error.at = undefined;
      throw error;
    }
  });
}

function toJson(defaults: { indent: PythonValue; sortKeys: boolean }): Callable {
  return takes(
    'value indent? sort_keys? ensure_ascii? separators?',
    (value, indent = defaults.indent, sort = defaults.sortKeys, ascii = true, separators = null) =>
      dumpJson(value, {
        indent: indent === null ? undefined : indentOf(indent),
        sortKeys: isTruthy(sort),
        asciiOnly: isTruthy(ascii),
        separators: iterate(separators ?? []).map(stringOf),
      }),
  );
}

function toYaml(defaults: { indent: PythonValue; flow: PythonValue }): Callable {
  return takes(
    'value indent? width? sort_keys? default_flow_style? explicit_start?',
    (
      value,
      indent = defaults.indent,
      width = 80n,
      sort = true,
      flow = defaults.flow,
      start = false,
    ) => {
      const [step, columns] = [wholeOf(indent), typeof width === 'number' ? width : wholeOf(width)];
      return dumpYaml(value, {
        indent: step > 1 && step < 10 ? step : 2,
        width: columns < 0 ? Infinity : columns > 2 * step ? columns : 80,
        sortKeys: isTruthy(sort),
        flow: flow === null ? flow : isTruthy(flow),
        explicitStart: isTruthy(start),
      });
    },
  );
}

function regexSearch(
  [value = null, pattern = null, ...groups]: readonly PythonValue[],
  flags: PythonValue[],
) {
  const match = firstMatch(strOf(value), regexOf(pattern, flags[0] ?? false, flags[1] ?? false));
  if (!match || groups.length === 0) return match?.[0] ?? null;
  return groups.map((group) => matchGroup(match, stringOf(group).replace(/^\\(?:g<)?|>$/g, '')));
}

/** Ansible's filters that give or read text. */
export const ANSIBLE_TEXT_FILTERS: Table = {
  b64decode,
  b64encode,
  basename: textual((path) => path.slice(path.lastIndexOf('/') + 1)),
  checksum: hashing('sha1'),
  dirname: textual((path) => path.slice(0, path.lastIndexOf('/') + 1).replace(/(?<=[^/])\/+$/, '')),
  from_json: loading(loadJson),
  from_yaml: loading(loadOneYaml),
  from_yaml_all: loading(loadYaml),
  hash: takes('data hashtype?', (value, name = 'sha1') => digest(stringOf(name), strOf(value))),
  human_to_bytes: takes('size default_unit?', (size, fallback = null) => {
    const [, number, unit] = /^\s*(\d*\.?\d+)\s*([a-z]?)/i.exec(strOf(size)) ?? [];
    const power = UNITS.indexOf((unit || strOf(fallback ?? 'B')).charAt(0).toUpperCase());
    if (!number || power < 0) fail('This is not a size, such as "512M".');
    return BigInt(fixed(Number(number) * 1024 ** power, 0));
  }),
  lines: textual(splitlines),
  md5: hashing('md5'),
  path_join: unary((parts) =>
    (typeof parts === 'string' ? [parts] : iterate(parts).map(stringOf)).reduce(
      (path, part) => made(part.startsWith('/') ? part : path.replace(/[^/]$/, '$&/') + part),
      '',
    ),
  ),
  quote: unary((value) => {
    const text = strOf(value ?? '');
    return /^[\w@%+=:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", `'"'"'`)}'`;
  }),
  regex_escape: textual((text) => text.replace(/[()[\]{}?*+\-|^$\\.&~# \t-\r]/g, '\\$&')),
  regex_findall: takes(
    'value regex multiline? ignorecase?',
    (value, pattern, multiline = false, ignoreCase = false) =>
      matchesIn(strOf(value), regexOf(pattern, ignoreCase, multiline)).map((match) => {
        const groups = matchGroups(match).map((group) => group ?? '');
        return groups.length > 1 ? tuple(groups) : (groups[0] ?? match[0]);
      }),
  ),
  regex_replace: takes(
    'value pattern? replacement? ignorecase? multiline? count?',
    (value, pattern = '', replacement = '', ignoreCase = false, multiline = false, count = 0n) => {
      const regex = regexOf(pattern, ignoreCase, multiline);
      return substitute(strOf(value), regex, stringOf(replacement), wholeOf(count));
    },
  ),
  regex_search: (args, keywords) =>
    takes('ignorecase? multiline?', (...flags) => regexSearch(args, flags))([], keywords),
  sha1: hashing('sha1'),
  split: fromMethod(TEXT_METHODS.split),
  splitext: textual((path) => {
    const extension = path.endsWith('/') ? '' : posix.extname(path);
    return tuple([path.slice(0, path.length - extension.length), extension]);
  }),
  to_json: toJson({ indent: null, sortKeys: false }),
  to_nice_json: toJson({ indent: 4n, sortKeys: true }),
  to_nice_yaml: toYaml({ indent: 4n, flow: false }),
  to_uuid: takes('string namespace?', uuidOf),
  to_yaml: toYaml({ indent: 2n, flow: null }),
  urldecode: textual((text) => unescape(text.replaceAll('+', ' '))),
};
