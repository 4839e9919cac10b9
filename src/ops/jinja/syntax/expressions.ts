import { fail } from '../error';
import type { Operator } from '../python/operators';
import type { PythonValue } from '../python/values';
import type { Token, Tokens } from './lexer';
import type { FilterCall, CallArgument, Expression } from './tree';

const CONSTANTS = new Map<string, PythonValue>(
  Object.entries({ true: true, True: true, false: false, False: false, none: null, None: null }),
);
/** From the loosest to the tightest. */
const OPERATORS: readonly (readonly Operator[])[] = [
  ['+', '-'],
  ['~'],
  ['*', '/', '//', '%'],
  ['**'],
];
const COMPARISONS = ['==', '!=', '<', '<=', '>', '>=', 'in', 'not in'] as const;
const ESCAPES = new Map(
  Object.entries({ a: '\x07', b: '\b', f: '\f', n: '\n', r: '\r', t: '\t', v: '\v', '\n': '' }),
);

/** An expression, or several with commas between them, which are a tuple. */
export function parseTuple(tokens: Tokens, parseItem = parseExpression): Expression {
  const first = parseItem(tokens);
  if (!tokens.sees(',')) return first;
  const items = [first];
  while (tokens.skip(',') && ![')', ']', '}}', '%}'].some((end) => tokens.sees(end))) {
    items.push(parseItem(tokens));
  }
  return { type: 'tuple', at: first.at, items };
}

export function parseExpression(tokens: Tokens): Expression {
  let then = parseOr(tokens);
  while (tokens.skip('if')) {
    const condition = parseOr(tokens);
    const otherwise = tokens.skip('else') ? parseExpression(tokens) : undefined;
    then = { type: 'choice', at: then.at, condition, then, otherwise };
  }
  return then;
}

/** An expression that leaves a following `if` alone. */
export function parseOr(tokens: Tokens): Expression {
  return parseLogic(tokens, 'or', () => parseLogic(tokens, 'and', () => parseNot(tokens)));
}

function parseLogic(tokens: Tokens, type: 'and' | 'or', operand: () => Expression): Expression {
  let left = operand();
  while (tokens.skip(type)) left = { type, at: left.at, left, right: operand() };
  return left;
}

function parseNot(tokens: Tokens): Expression {
  const { at } = tokens.peek();
  if (tokens.skip('not')) return { type: 'not', at, of: parseNot(tokens) };
  const first = parseOperation(tokens);
  const rest: Extract<Expression, { type: 'comparison' }>['rest'] = [];
  for (let found; (found = COMPARISONS.find((each) => tokens.skip(...each.split(' '))));) {
    rest.push([found, parseOperation(tokens)]);
  }
  return rest.length > 0 ? { type: 'comparison', at, first, rest } : first;
}

function parseOperation(tokens: Tokens, level = 0): Expression {
  const operators = OPERATORS[level];
  if (!operators) return parseFilters(tokens, parseSigned(tokens));
  let left = parseOperation(tokens, level + 1);
  for (let operator; (operator = operators.find((each) => tokens.skip(each)));) {
    const right = parseOperation(tokens, level + 1);
    left = { type: 'operation', at: left.at, operator, left, right };
  }
  return left;
}

function parseSigned(tokens: Tokens): Expression {
  const { at } = tokens.peek();
  const operator = (['-', '+'] as const).find((sign) => tokens.skip(sign));
  if (!operator) return parseAccess(tokens);
  const left: Expression = { type: 'constant', at, value: 0n };
  return { type: 'operation', at, operator, left, right: parseSigned(tokens) };
}

/** `of`, with the filters and tests that follow it. */
export function parseFilters(tokens: Tokens, of: Expression): Expression {
  const { at } = of;
  if (tokens.skip('|')) return parseFilters(tokens, parseFilter(tokens, of));
  if (!tokens.skip('is')) return of;
  const negated = tokens.skip('not');
  const applied = parseApplication(tokens, () =>
    startsValue(tokens.peek()) ? [{ value: parseAccess(tokens) }] : [],
  );
  const test: Expression = { type: 'test', at, of, applied };
  return parseFilters(tokens, negated ? { type: 'not', at, of: test } : test);
}

export function parseFilter(tokens: Tokens, of: Expression): Expression {
  return { type: 'filter', at: of.at, of, applied: parseApplication(tokens, () => []) };
}

function startsValue({ type, text }: Token): boolean {
  if (type === 'name') return !['and', 'or', 'if', 'else', 'is', 'recursive'].includes(text);
  return type !== 'symbol' || text === '[' || text === '{';
}

function parseApplication(tokens: Tokens, bareArguments: () => CallArgument[]): FilterCall {
  const { at } = tokens.peek();
  let name = tokens.name();
  while (tokens.skip('.')) name += `.${tokens.name()}`;
  return { at, name, args: tokens.skip('(') ? parseArguments(tokens) : bareArguments() };
}

function parseArguments(tokens: Tokens): CallArgument[] {
  return tokens.listUntil(')', () => {
    let name = ['*', '**'].find((stars) => tokens.skip(stars));
    if (tokens.peek(1).text === '=') {
      name = tokens.name();
      tokens.take();
    }
    return { name, value: parseExpression(tokens) };
  });
}

/** A value with the attributes, items and calls that follow it. */
function parseAccess(tokens: Tokens): Expression {
  const { at } = tokens.peek();
  for (let of = parseValue(tokens); ;) {
    if (tokens.skip('(')) of = { type: 'call', at, of, args: parseArguments(tokens) };
    else if (tokens.skip('[')) of = parseSubscript(tokens, of, at);
    else if (!tokens.skip('.')) return of;
    else if (tokens.peek().type === 'number') {
      of = { type: 'item', at, of, key: parseValue(tokens), end: tokens.end };
    } else of = { type: 'attribute', at, of, name: tokens.name(), end: tokens.end };
  }
}

function parseSubscript(tokens: Tokens, of: Expression, at: number): Expression {
  const bounds: (Expression | undefined)[] = [];
  do bounds.push(tokens.sees(':') || tokens.sees(']') ? undefined : parseExpression(tokens));
  while (bounds.length < 3 && tokens.skip(':'));
  const key = bounds.length === 1 && (bounds[0] ?? tokens.refuse('a value'));
  tokens.expect(']');
  return key ? { type: 'item', at, of, key, end: tokens.end } : { type: 'slice', at, of, bounds };
}

function parseValue(tokens: Tokens): Expression {
  const { type, text, at } = tokens.peek();
  if (type === 'name') {
    const value = CONSTANTS.get(tokens.name());
    return value === undefined ? { type, at, name: text } : { type: 'constant', at, value };
  }
  if (type === 'number') return { type: 'constant', at, value: numberOf(tokens.take()) };
  if (type === 'string') {
    let value = '';
    while (tokens.peek().type === 'string') value += unescaped(tokens.take().text.slice(1, -1));
    return { type: 'constant', at, value };
  }
  if (tokens.skip('[')) {
    return { type: 'list', at, items: tokens.listUntil(']', () => parseExpression(tokens)) };
  }
  if (tokens.skip('{')) {
    return { type: 'dict', at, entries: tokens.listUntil('}', () => parseEntry(tokens)) };
  }
  if (!tokens.skip('(')) tokens.refuse('a value');
  const inner: Expression = tokens.sees(')')
    ? { type: 'tuple', at, items: [] }
    : parseTuple(tokens);
  tokens.expect(')');
  return inner;
}

function parseEntry(tokens: Tokens): [Expression, Expression] {
  const key = parseExpression(tokens);
  tokens.expect(':');
  return [key, parseExpression(tokens)];
}

function numberOf({ text, at }: Token): PythonValue {
  const digits = text.replaceAll('_', '');
  if (Number.isNaN(Number(digits)) || /^0+[1-9]\d*$/.test(digits)) {
    fail('This is not a number to Jinja.', at, 'Write an octal number as 0o644.');
  }
  return /^\d+[.e]/i.test(digits) ? Number(digits) : BigInt(digits);
}

/** As in Python, a backslash that starts no escape stays. */
function unescaped(text: string): string {
  const escape = /\\(?:([0-7]{1,3})|(x[\da-fA-F]{2}|u[\da-fA-F]{4}|U[\da-fA-F]{8})|(.))/gs;
  return text.replace(escape, (whole, octal?: string, hex?: string, letter: string = '') => {
    if (octal) return String.fromCodePoint(parseInt(octal, 8));
    if (hex) return String.fromCodePoint(parseInt(hex.slice(1), 16));
    return ESCAPES.get(letter) ?? (`\\'"`.includes(letter) ? letter : whole);
  });
}
