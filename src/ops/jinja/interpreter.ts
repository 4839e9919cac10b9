import { TemplateError } from './error';
import type { Library } from './library';
import { made, refuseIfTooLong, spend } from './limits';
import { itemOf, methodOf, or } from './python/methods';
import { COMPARISONS, operate, sliceOf } from './python/operators';
import { strOf } from './python/text';
import {
  dictOf,
  Instance,
  isEqual,
  isTruthy,
  iterate,
  mappingOf,
  NOTHING,
  refuse,
  tuple,
  Undefined,
  unpackSequence,
  type Callable,
  type PythonValue,
} from './python/values';
import type {
  CallArgument,
  Expression,
  Loop,
  Macro,
  Statement,
  AssignmentTarget,
} from './syntax/tree';

const STEPS_OF_A_ROUND = 4;

/** What all the texts of one render share. */
export interface JinjaEnvironment {
  readonly library: Library;
  readonly variable: (name: string) => PythonValue | undefined;
  /** What `{{ none }}` prints. */
  readonly none: string;
}

interface Scope {
  readonly names: Map<string, PythonValue>;
  readonly outer?: Scope;
}

interface Output {
  text: string;
}

type Jump = 'break' | 'continue' | undefined;

const inside = (outer?: Scope): Scope => ({ names: new Map(), outer });

/** Runs the statements of one text. */
export class Interpreter {
  readonly #text: string;
  readonly #environment: JinjaEnvironment;

  constructor(text: string, environment: JinjaEnvironment) {
    this.#text = text;
    this.#environment = environment;
  }

  render(statements: readonly Statement[], scope = inside()): string {
    const output = { text: '' };
    this.#run(statements, scope, output);
    refuseIfTooLong(output.text.length, 'output');
    return output.text;
  }

  evaluate(expression: Expression, scope = inside()): PythonValue {
    return this.#step(expression.at, () => this.#valueOf(expression, scope));
  }

  /** Counts a step, and gives its place to a fault that has none. */
  #step<T>(at: number, work: () => T): T {
    try {
      spend(1);
      return work();
    } catch (error) {
      if (error instanceof TemplateError) error.at ??= at;
      throw error;
    }
  }

  #run(statements: readonly Statement[], scope: Scope, output: Output): Jump {
    for (const statement of statements) {
      const jump = this.#step(statement.at, () => {
        refuseIfTooLong(output.text.length, 'output');
        return this.#execute(statement, scope, output);
      });
      if (jump) return jump;
    }
    return undefined;
  }

  #execute(statement: Statement, scope: Scope, output: Output): Jump {
    switch (statement.type) {
      case 'text':
        output.text += statement.text;
        break;
      case 'print':
        output.text += strOf(this.evaluate(statement.value, scope) ?? this.#environment.none);
        break;
      case 'do':
        this.evaluate(statement.value, scope);
        break;
      case 'set':
        this.#assign(statement.target, this.evaluate(statement.value, scope), scope);
        break;
      case 'with': {
        const inner = inside(scope);
        for (const [target, value] of statement.assignments) {
          this.#assign(target, this.evaluate(value, scope), inner);
        }
        return this.#run(statement.body, inner, output);
      }
      case 'if': {
        const { condition, then, otherwise } = statement;
        return this.#run(
          isTruthy(this.evaluate(condition, scope)) ? then : otherwise,
          scope,
          output,
        );
      }
      case 'for':
        return this.#loop(statement, this.evaluate(statement.over, scope), scope, output);
      default:
        return statement.type;
    }
    return undefined;
  }

  #assign(target: AssignmentTarget, value: PythonValue, scope: Scope): void {
    if (Array.isArray(target)) {
      const items = unpackSequence(value, target.length);
      target.forEach((each, index) => this.#assign(each, items[index] ?? null, scope));
    } else if (target.attribute) {
      const owner = this.#lookUp(target.name, scope);
      if (!(owner instanceof Instance)) refuse(owner, 'a namespace()');
      owner.attributes.set(target.attribute, value);
    } else {
      scope.names.set(target.name, value);
    }
  }

  #loop(loop: Loop, over: PythonValue, scope: Scope, output: Output, depth = 0n): Jump {
    const { target, condition } = loop;
    const scopeOf = (item: PythonValue) => {
      const inner = inside(scope);
      this.#assign(target, item, inner);
      return inner;
    };
    const items = iterate(over).filter(
      (item) => !condition || isTruthy(this.evaluate(condition, scopeOf(item))),
    );
    if (items.length === 0) return this.#run(loop.otherwise, inside(scope), output);

    const length = BigInt(items.length);
    let index = 0;
    let lastSeen: PythonValue = null;
    const attributes = dictOf({
      length,
      depth: depth + 1n,
      depth0: depth,
      cycle: (choices) => choices[index % choices.length] ?? null,
      changed: (values) => !isEqual(lastSeen, (lastSeen = [...values])),
    });
    const state = new Instance('LoopContext', attributes, ([children = null]) => {
      const nested = { text: '' };
      this.#loop(loop, children, scope, nested, depth + 1n);
      return nested.text;
    });
    for (; index < items.length; index++) {
      const done = BigInt(index);
      attributes
        .set('index0', done)
        .set('index', done + 1n)
        .set('revindex', length - done)
        .set('revindex0', length - done - 1n)
        .set('first', index === 0)
        .set('last', index === items.length - 1)
        .set('previtem', or(items[index - 1], new Undefined('loop.previtem')))
        .set('nextitem', or(items[index + 1], new Undefined('loop.nextitem')));
      const inner = scopeOf(items[index] ?? null);
      inner.names.set('loop', state);
      spend(STEPS_OF_A_ROUND);
      if (this.#run(loop.body, inner, output) === 'break') break;
    }
    return undefined;
  }

  #lookUp(name: string, innermost: Scope, at?: number): PythonValue {
    for (let scope: Scope | undefined = innermost; scope; scope = scope.outer) {
      const value = scope.names.get(name);
      if (value !== undefined) return value;
    }
    return or(this.#environment.variable(name), new Undefined(name, at));
  }

  #valueOf(node: Expression, scope: Scope): PythonValue {
    const valueOf = (part: Expression) => this.evaluate(part, scope);
    switch (node.type) {
      case 'constant':
        return node.value;
      case 'name':
        return this.#lookUp(node.name, scope, node.at);
      case 'list':
        return node.items.map(valueOf);
      case 'tuple':
        return tuple(node.items.map(valueOf));
      case 'dict':
        return new Map(node.entries.map(([key, item]) => [valueOf(key), valueOf(item)]));
      case 'attribute':
        return this.#member(valueOf(node.of), node.name, node);
      case 'item':
        return this.#member(valueOf(node.of), valueOf(node.key), node);
      case 'slice': {
        const bounds = node.bounds.map((bound) => (bound ? valueOf(bound) : null));
        return made(sliceOf(valueOf(node.of), bounds));
      }
      case 'call':
        return this.#call(this.#callee(node.of, scope), [], node.args, scope);
      case 'filter':
      case 'test': {
        const [value, { at, name, args }] = [valueOf(node.of), node.applied];
        const find = this.#environment.library[node.type];
        return this.#step(at, () => this.#call(find(name), [value], args, scope));
      }
      case 'not':
        return !isTruthy(valueOf(node.of));
      case 'and':
      case 'or': {
        const left = valueOf(node.left);
        return isTruthy(left) === (node.type === 'or') ? left : valueOf(node.right);
      }
      case 'operation':
        return made(operate(node.operator, valueOf(node.left), valueOf(node.right)));
      case 'comparison': {
        let left = valueOf(node.first);
        return node.rest.every(([how, right]) => COMPARISONS[how](left, (left = valueOf(right))));
      }
      case 'choice': {
        const chosen = isTruthy(valueOf(node.condition)) ? node.then : node.otherwise;
        return chosen ? valueOf(chosen) : NOTHING;
      }
      case 'captured':
        return made(this.render(node.body, inside(scope)));
      case 'macro':
        return this.#macro(node, scope);
    }
  }

  #member(
    owner: PythonValue,
    key: PythonValue,
    { at, end }: { at: number; end: number },
  ): PythonValue {
    const item = itemOf(owner, key);
    if (item !== undefined) return item;
    const method = typeof key === 'string' ? methodOf(owner, key) : undefined;
    return method ?? new Undefined(this.#text.slice(at, end), at);
  }

  /** In a call, a method comes before a key of its name: `list.items` is data, `list.items()` is not. */
  #callee(node: Expression, scope: Scope): Callable {
    let callee: PythonValue;
    if (node.type === 'attribute') {
      const owner = this.evaluate(node.of, scope);
      callee = methodOf(owner, node.name) ?? this.#member(owner, node.name, node);
    } else {
      callee = this.evaluate(node, scope);
    }
    const call = callee instanceof Instance ? callee.call : callee;
    return typeof call === 'function' ? call : refuse(callee, 'something to call');
  }

  #call(
    callee: Callable,
    first: PythonValue[],
    written: readonly CallArgument[],
    scope: Scope,
  ): PythonValue {
    let args = first;
    const keywords = new Map<string, PythonValue>();
    for (const { name, value: expression } of written) {
      const value = this.evaluate(expression, scope);
      if (name === '**') mappingOf(value).forEach((item, key) => keywords.set(strOf(key), item));
      else if (name === '*') args = made(args.concat(iterate(value)));
      else if (name) keywords.set(name, value);
      else args.push(value);
    }
    return made(callee(args, keywords));
  }

  #macro({ parameters, body }: Macro, scope: Scope): Callable {
    return (args, keywords) => {
      const inner = inside(scope);
      const others = new Map<PythonValue, PythonValue>(keywords);
      const take = (name: string) => (others.delete(name) ? keywords.get(name) : undefined);
      inner.names
        .set('caller', or(take('caller'), new Undefined('caller')))
        .set('varargs', tuple(args.slice(parameters.length)))
        .set('kwargs', others);
      parameters.forEach(({ name, fallback }, place) => {
        let value = or(args[place], take(name));
        if (value === undefined)
          value = fallback ? this.evaluate(fallback, inner) : new Undefined(name);
        inner.names.set(name, value);
      });
      return this.render(body, inner);
    };
  }
}
