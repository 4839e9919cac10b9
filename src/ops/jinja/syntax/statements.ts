import { fail } from '../error';
import { parseExpression, parseFilter, parseFilters, parseOr, parseTuple } from './expressions';
import { Tokens, tokensOf, type Spacing } from './lexer';
import type { Expression, Macro, Statement, AssignmentTarget } from './tree';

/** A tag whose name has been read. */
interface Tag {
  readonly name: string;
  readonly at: number;
}

export function parseTemplate(text: string, start: number, spacing: Spacing): Statement[] {
  return parseStatements(new Tokens(tokensOf(text, start, spacing)), []);
}

/** Stops at the end of the text, or before a tag that is one of `ends`. */
function parseStatements(tokens: Tokens, ends: readonly string[]): Statement[] {
  const statements: Statement[] = [];
  while (tokens.peek().type !== 'end' && !ends.some((end) => tokens.sees('{%', end))) {
    const { type, text, at } = tokens.take();
    if (type === 'text') {
      if (text) statements.push({ type, at, text });
    } else if (text === '{{') {
      statements.push({ type: 'print', at, value: parseTuple(tokens) });
      tokens.expect('}}');
    } else {
      statements.push(parseTag(tokens, { at: tokens.peek().at, name: tokens.name() }));
      tokens.expect('%}');
    }
  }
  return statements;
}

/** From the end of a tag to the name of the one that ends or divides its body. */
function parsePart(tokens: Tokens, { name, at }: Tag, end: string, ...dividers: string[]) {
  tokens.skip(':');
  tokens.expect('%}');
  const body = parseStatements(tokens, [end, ...dividers]);
  if (!tokens.skip('{%')) fail(`This "${name}" has no "${end}".`, at);
  return { body, next: tokens.name() };
}

function parseBody(tokens: Tokens, tag: Tag, end = `end${tag.name}`): Statement[] {
  return parsePart(tokens, tag, end).body;
}

function parseTag(tokens: Tokens, tag: Tag): Statement {
  const { name, at } = tag;
  switch (name) {
    case 'if':
      return parseIf(tokens, tag);
    case 'for':
      return parseFor(tokens, tag);
    case 'break':
    case 'continue':
      return { type: name, at };
    case 'do':
    case 'print':
      return { type: name, at, value: parseTuple(tokens) };
    case 'set': {
      const target = parseTarget(tokens);
      const value = tokens.skip('=')
        ? parseTuple(tokens)
        : parseCaptured(tokens, tag, (text) => parseFilters(tokens, text));
      return { type: 'set', at, target, value };
    }
    case 'filter': {
      const filtered = (text: Expression) => parseFilters(tokens, parseFilter(tokens, text));
      return { type: 'print', at, value: parseCaptured(tokens, tag, filtered) };
    }
    case 'with':
      return { type: name, at, assignments: parseWith(tokens), body: parseBody(tokens, tag) };
    case 'block': {
      const blockName = tokens.name();
      tokens.skip('scoped');
      const body = parseBody(tokens, tag);
      tokens.skip(blockName);
      return { type: 'with', at, assignments: [], body };
    }
    case 'autoescape':
      tokens.expect(tokens.sees('False') ? 'False' : 'false');
      return { type: 'with', at, assignments: [], body: parseBody(tokens, tag) };
    case 'macro': {
      const target = { name: tokens.name() };
      const macro = { parameters: parseParameters(tokens), body: parseBody(tokens, tag) };
      return { type: 'set', at, target, value: { type: 'macro', at, ...macro } };
    }
    case 'call':
      return { type: 'print', at, value: parseCall(tokens, tag) };
    case 'load_yaml':
    case 'load_json':
    case 'load_text': {
      tokens.expect('as');
      const target = parseTarget(tokens);
      const of: Expression = { type: 'captured', at, body: parseBody(tokens, tag, 'endload') };
      const applied = { at, name, args: [] };
      return { type: 'set', at, target, value: { type: 'filter', at, of, applied } };
    }
    default:
      return /^(?:include|extends|from|import(?:_\w+)?)$/.test(name)
        ? fail(
            `A template cannot read another file, so "${name}" is not available.`,
            at,
            "Put the data into the template's variables, or the text into a macro.",
          )
        : fail(`Jinja expects no "${name}" here.`, at);
  }
}

function parseIf(tokens: Tokens, tag: Tag): Statement {
  const condition = parseTuple(tokens);
  const { body: then, next } = parsePart(tokens, tag, 'endif', 'elif', 'else');
  const otherwise = next === 'elif' ? [parseIf(tokens, tag)] : parseElse(tokens, tag, next);
  return { type: 'if', at: tag.at, condition, then, otherwise };
}

function parseFor(tokens: Tokens, tag: Tag): Statement {
  const target = parseTarget(tokens);
  tokens.expect('in');
  const over = parseTuple(tokens, parseOr);
  const condition = tokens.skip('if') ? parseExpression(tokens) : undefined;
  tokens.skip('recursive');
  const { body, next } = parsePart(tokens, tag, 'endfor', 'else');
  const otherwise = parseElse(tokens, tag, next);
  return { type: 'for', at: tag.at, target, over, condition, body, otherwise };
}

function parseElse(tokens: Tokens, tag: Tag, next: string): Statement[] {
  return next === 'else' ? parseBody(tokens, tag) : [];
}

/** The filters stand in the tag, before the body that they are applied to. */
function parseCaptured(tokens: Tokens, tag: Tag, filtered: (text: Expression) => Expression) {
  const text: Expression = { type: 'captured', at: tag.at, body: [] };
  const value = filtered(text);
  text.body = parseBody(tokens, tag);
  return value;
}

function parseWith(tokens: Tokens): [AssignmentTarget, Expression][] {
  const assignments: [AssignmentTarget, Expression][] = [];
  while (!tokens.sees('%}')) {
    if (assignments.length > 0) tokens.expect(',');
    const target = parseTarget(tokens);
    tokens.expect('=');
    assignments.push([target, parseExpression(tokens)]);
  }
  return assignments;
}

/** The body becomes a macro, which the call gets as `caller`. */
function parseCall(tokens: Tokens, tag: Tag): Expression {
  const parameters = tokens.sees('(') ? parseParameters(tokens) : [];
  const call = parseExpression(tokens);
  if (call.type !== 'call') fail('Jinja expects a call of a macro here.', call.at);
  const value: Expression = { type: 'macro', at: tag.at, parameters, body: parseBody(tokens, tag) };
  return { ...call, args: [...call.args, { name: 'caller', value }] };
}

function parseParameters(tokens: Tokens): Macro['parameters'] {
  tokens.expect('(');
  return tokens.listUntil(')', () => ({
    name: tokens.name(),
    fallback: tokens.skip('=') ? parseExpression(tokens) : undefined,
  }));
}

function parseTarget(tokens: Tokens): AssignmentTarget {
  const parseOne = (): AssignmentTarget => {
    if (tokens.skip('(')) return tokens.listUntil(')', parseOne);
    return { name: tokens.name(), attribute: tokens.skip('.') ? tokens.name() : undefined };
  };
  const first = parseOne();
  const rest: AssignmentTarget[] = [];
  while (tokens.skip(',')) rest.push(parseOne());
  return rest.length > 0 ? [first, ...rest] : first;
}
