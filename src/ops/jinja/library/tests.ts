import { fail } from '../error';
import { TEXT_METHODS } from '../python/methods';
import { COMPARISONS, isIn, operate, type ComparisonOperator } from '../python/operators';
import { firstMatch, regexOf } from '../python/regex';
import { entryOf, takes, unary, type Table } from '../python/signature';
import { strOf } from '../python/text';
import {
  isDict,
  isEqual,
  isNumeric,
  isTruthy,
  iterate,
  numberOf,
  Undefined,
  type PythonValue,
} from '../python/values';
import { fromMethod } from './text-filters';

const SPELLINGS: Readonly<Record<string, ComparisonOperator>> = {
  ...Object.fromEntries(Object.keys(COMPARISONS).map((name) => [name, name as ComparisonOperator])),
  ...{ eq: '==', equalto: '==', '=': '==', ne: '!=', '<>': '!=' },
  ...{ lt: '<', lessthan: '<', le: '<=', gt: '>', greaterthan: '>', ge: '>=' },
};

const divides = (value: PythonValue, by: PythonValue) =>
  isEqual(operate('%', numberOf(value), by), 0n);
const isCollection = (value: PythonValue) =>
  value instanceof Undefined
    ? false
    : typeof value === 'string' || Array.isArray(value) || isDict(value);
const isSubset = (part: PythonValue, whole: PythonValue) =>
  iterate(part).every((item) => isIn(item, whole));

function matching(fromStart: boolean) {
  return takes(
    'value pattern ignorecase? multiline?',
    (value, pattern, ignoreCase = false, multiline = false) => {
      const match = firstMatch(strOf(value), regexOf(pattern, ignoreCase, multiline));
      return fromStart ? match?.index === 0 : match !== undefined;
    },
  );
}

/** `1.10.2` is later than `1.9`. */
const version = takes('value version operator?', (value, other, operator = 'eq') => {
  const partsOf = (each: PythonValue) =>
    (strOf(each).match(/\d+|[a-z]+|[^\da-z.]+/g) ?? []).map((part) =>
      /\d/.test(part) ? BigInt(part) : part,
    );
  const comparison = entryOf(SPELLINGS, strOf(operator)) ?? fail('There is no such operator.');
  return COMPARISONS[comparison](partsOf(value), partsOf(other));
});

/** Jinja's tests, and then Ansible's. */
export const TESTS: Table = {
  ...Object.fromEntries(
    Object.entries(SPELLINGS).map(([name, meaning]) => [name, takes('a b', COMPARISONS[meaning])]),
  ),
  boolean: unary((value) => typeof value === 'boolean'),
  callable: unary((value) => typeof value === 'function'),
  defined: unary((value) => !(value instanceof Undefined)),
  divisibleby: takes('value num', divides),
  even: unary((value) => divides(value, 2n)),
  false: unary((value) => value === false),
  float: unary((value) => typeof value === 'number'),
  integer: unary((value) => typeof value === 'bigint'),
  iterable: unary(isCollection),
  lower: fromMethod(TEXT_METHODS.islower),
  mapping: unary(isDict),
  none: unary((value) => value === null),
  number: unary(isNumeric),
  odd: unary((value) => !divides(value, 2n)),
  sameas: takes('value other', (value, other) => value === other),
  sequence: unary(isCollection),
  string: unary((value) => typeof value === 'string'),
  true: unary((value) => value === true),
  undefined: unary((value) => value instanceof Undefined),
  upper: fromMethod(TEXT_METHODS.isupper),

  all: unary((value) => iterate(value).every(isTruthy)),
  any: unary((value) => iterate(value).some(isTruthy)),
  contains: takes('seq value', (items, item) => isIn(item, items)),
  falsy: unary((value) => !isTruthy(value)),
  match: matching(true),
  regex: matching(false),
  search: matching(false),
  subset: takes('a b', isSubset),
  superset: takes('a b', (whole, part) => isSubset(part, whole)),
  truthy: unary(isTruthy),
  version,
  version_compare: version,

  // Neither Jinja nor Ansible has these, but templates that were written for Kube Ops may.
  endingwith: TEXT_METHODS.endswith,
  int: unary((value) => typeof value === 'bigint'),
  startingwith: TEXT_METHODS.startswith,
};
