// kubectl's JSONPath. No library has this dialect: in it `[]` is the first item, `['a.b']` is two
// steps, a name may hold almost anything, and a filter drops the items that lack its field.
import { isRecord, OpsError } from '../model';

type Step = (value: unknown) => unknown[];

const QUOTED = /"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'/.source;
const NAME = /(?:\\.|[^\s.,[\]$@{}\\])*/.source;
const TOKEN = `\\[\\?\\((?<filter>(?:${QUOTED}|[^"')])*)\\)\\]|\\[(?<items>[^\\]]*)\\]|(?<dots>\\.\\.?)(?<name>${NAME})|[\\s$@]`;
const SLICE = /^(-?\d*)(?::(-?\d*)(?::([1-9]\d*)?)?)?$/;

type Comparable = string | number;
const COMPARISONS: Record<string, (left: Comparable, right: Comparable) => boolean> = {
  '==': (left, right) => left === right,
  '!=': (left, right) => left !== right,
  '<': (left, right) => left < right,
  '<=': (left, right) => left <= right,
  '>': (left, right) => left > right,
  '>=': (left, right) => left >= right,
};

/** Gives a function from an object to the values at `path`. Braces and the first dot are optional. */
export function compileJsonPath(path: string): Step {
  const bare = path.trim().replace(/^\{(.*)\}$/s, '$1');
  try {
    return compile(/^\s*[.[$@]/.test(bare) ? bare : `.${bare.trim()}`);
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
    throw new OpsError('InvalidArgument', `${path} is not a valid JSONPath: ${error.message}.`, {
      hint: 'Write it as for kubectl, such as {.status.phase}.',
    });
  }
}

function compile(path: string): Step {
  const steps: Step[] = [];
  let end = 0;
  for (const { 0: token, groups = {} } of path.matchAll(new RegExp(TOKEN, 'gy'))) {
    const { filter, items, dots, name } = groups;
    end += token.length;
    if (filter !== undefined) steps.push(filterStep(filter));
    if (items !== undefined) steps.push(unionStep(items));
    if (dots === '..') steps.push(selfAndBelow);
    if (name) steps.push(name === '*' ? childrenOf : fieldStep(name));
  }
  if (end < path.length) throw new SyntaxError(`it cannot be read from ${path.slice(end)} on`);
  return (root) => steps.reduce((values, step) => values.flatMap(step), [root]);
}

function childrenOf(value: unknown): unknown[] {
  return typeof value === 'object' && value !== null ? Object.values(value) : [];
}

function selfAndBelow(value: unknown): unknown[] {
  const children = childrenOf(value);
  return children.length > 0 ? [value, ...children.flatMap(selfAndBelow)] : [];
}

const unescape = (text: string) => text.replace(/\\(.)/g, '$1');

function fieldStep(name: string): Step {
  const key = unescape(name);
  return (value) => (isRecord(value) && Object.hasOwn(value, key) ? [value[key]] : []);
}

function unionStep(items: string): Step {
  const steps = items.split(',').map((item) => itemStep(item.trim()));
  return (value) => steps.flatMap((step) => step(value));
}

function itemStep(item: string): Step {
  if (item === '*') return childrenOf;
  const key = /^(["'])(.*)\1$/.exec(item)?.[2];
  if (key !== undefined) {
    // kubectl finds nothing for `['example.com/key']`, but what is meant is plain.
    const [whole, dotted] = [fieldStep(key), compile(`.${key}`)];
    return (value) => (whole(value).length > 0 ? whole(value) : dotted(value));
  }
  const [matched, from, to, stride = '1'] = SLICE.exec(item) ?? [];
  if (matched === undefined)
    throw new SyntaxError(`[${item}] is not an index, a slice or a quoted name`);
  return (value) => {
    const list: unknown[] = Array.isArray(value) ? value : [];
    if (to === undefined) return [list.at(Number(from))].filter((each) => each !== undefined);
    return list
      .slice(Number(from), to ? Number(to) : undefined)
      .filter((_, index) => index % Number(stride) === 0);
  };
}

function filterStep(filter: string): Step {
  const split = (text: string, sign: string) =>
    text.match(new RegExp(`(?:${QUOTED}|[^${sign}])+`, 'g')) ?? [];
  const alternatives = split(filter, '|').map((each) => split(each, '&').map(compileTest));
  return (value) =>
    childrenOf(value).filter((item) => alternatives.some((all) => all.every((test) => test(item))));
}

function compileTest(test: string): (item: unknown) => boolean {
  const [, left = test, operator, right = ''] = /^([^!<>=]+)([!<>=]+)(.+)$/.exec(test) ?? [];
  const lefts = compileOperand(left);
  if (!operator) return (item) => lefts(item).length > 0;
  const [compare, rights] = [COMPARISONS[operator], compileOperand(right)];
  if (!compare) throw new SyntaxError(`${operator} is not a comparison`);
  return (item) =>
    lefts(item).some((a) => rights(item).some((b) => compare(a as Comparable, b as Comparable)));
}

function compileOperand(written: string): Step {
  const text = written.trim();
  if (/^["']/.test(text)) return () => [unescape(text.slice(1, -1))];
  if (/^(true|false)$/.test(text)) return () => [text === 'true'];
  return /^[-+]?\d+\.?\d*$/.test(text) ? () => [Number(text)] : compile(text);
}
