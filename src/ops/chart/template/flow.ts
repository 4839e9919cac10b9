// Follows `.`, variables and named templates through a chart, to learn which values it reads and where.
import type { Span } from '../../manifest';
import {
  dependenciesOf,
  isLibrary,
  renderedTemplatesOf,
  templatesOf,
  type ChartFile,
  type ChartScope,
} from '../chart';
import { PathTree } from '../path-tree';
import { ANY, chartValuesAt, type ChartPlace, type ChartValues } from '../values';
import { MERGES, RULES } from './functions';
import { mayLeaveLoop, testedAssignmentsIn } from './guards';
import {
  parsedTemplateOf,
  wordOf,
  type Definition,
  type Operand,
  type Pipeline,
  type TemplateBranch,
  type TemplateNode,
  type Word,
} from './syntax';
import {
  anyMeaningOf,
  constant,
  contextOf,
  meaningKey,
  pathOf,
  truthOf,
  UNKNOWN,
  valuesIn,
  type Meaning,
  type Step,
  type Term,
  type ValueTerm,
} from './terms';

export interface ValueRead extends Pick<ValueTerm, 'steps'> {
  /** `test` only looks at it. `whole` may print all below it. `needed` does so now, with nothing to stand in. */
  readonly use: 'test' | 'whole' | 'needed';
  /** The expression that does it. */
  readonly by: ChartPlace;
}

/** A field or a variable as it is written. */
export interface Mention extends Word {
  /** What it is a field of. Absent for a variable. */
  readonly owner?: Meaning;
  readonly meaning: Meaning;
  readonly variables: readonly string[];
}

export interface Inclusion extends Word, ChartPlace {
  /** The chosen values are known to lead here. */
  readonly isReached: boolean;
}

export interface Flow {
  readonly definitions: ReadonlyMap<string, Definition>;
  readonly reads: readonly ValueRead[];
  /** The maps that templates add keys to. */
  readonly written: PathTree;
  readonly inclusions: readonly Inclusion[];
  /** Only those in the file that was asked for. */
  readonly mentions: readonly Mention[];
  /** False if a part of the chart could not be followed, and so may read anything. */
  readonly isComplete: boolean;
}

interface Frame {
  readonly source: ChartFile;
  readonly scope: ChartScope;
  readonly dot: Meaning;
  readonly variables: Map<string, { meaning: Meaning }>;
  /** The chosen values are known to lead here, and nothing around makes up for one that is absent. */
  readonly isUnguarded: boolean;
}

const MOST_CALLS = 20_000;
const DEEPEST_CALL = 20;
/** Of `.Values` itself. */
const METHODS = ['AsMap', 'YAML', 'Table', 'PathValue'];

const PRINTS_ALL = /^(?:mustTo|to)\w*(?:Yaml|Json)/;

const flows = new WeakMap<ChartValues, Flow>();

export function flowOf(values: ChartValues): Flow {
  const flow = flows.get(values) ?? flowThrough(values, undefined);
  flows.set(values, flow);
  return flow;
}

/** With `focus`, it goes only as far as it must to explain that file. */
export function flowThrough(values: ChartValues, focus: ChartFile | undefined): Flow {
  const follower = new Follower(values, focus);
  const isEnough = focus && parsedTemplateOf(focus).definitions.length === 0;
  for (const scope of values.scopes) {
    const isRendered = values.isEnabled(scope) && !isLibrary(scope.chart);
    const templates = new Set(templatesOf(scope.chart));
    const rendered = new Set(isRendered ? renderedTemplatesOf(scope.chart) : []);
    // `tpl` can make a template of any other file, or of a value.
    for (const file of new Set([...scope.chart.files.values(), ...values.given]))
      if (isEnough ? file === focus : templates.has(file) || file.text.includes('.Values'))
        follower.run(file, parsedTemplateOf(file).body, scope, rendered.has(file));
  }
  follower.runUncalled(isEnough ? [] : values.scopes);
  return follower;
}

class Follower implements Flow {
  readonly definitions = new Map<string, Definition>();
  readonly reads: ValueRead[] = [];
  readonly written = new PathTree();
  readonly inclusions: Inclusion[] = [];
  readonly mentions: Mention[] = [];
  isComplete = true;

  readonly #calls = new Set<string>();
  readonly #called = new Set<Definition>();
  readonly #stack: Definition[] = [];

  constructor(
    private readonly values: ChartValues,
    private readonly focus: ChartFile | undefined,
  ) {
    // A chart's own definition outranks a subchart's.
    for (const file of values.scopes.toReversed().flatMap(({ chart }) => templatesOf(chart)))
      for (const each of parsedTemplateOf(file).definitions)
        this.definitions.set(each.name.text, each);
  }

  run(
    source: ChartFile,
    body: readonly TemplateNode[],
    scope: ChartScope,
    isUnguarded: boolean,
    dot = contextOf(scope),
  ): void {
    const variables = new Map([['$', { meaning: dot }]]);
    const { isClosed } = parsedTemplateOf(source);
    this.isComplete &&= isClosed || !templatesOf(scope.chart).includes(source);
    this.#nodes(body, { source, scope, dot, variables, isUnguarded: isUnguarded && isClosed });
  }

  /** Their names may be computed, or their callers not written yet. Most take the whole context. */
  runUncalled(scopes: readonly ChartScope[]): void {
    for (const scope of scopes) {
      const user = (isLibrary(scope.chart) && scope.parent) || scope;
      for (const file of templatesOf(scope.chart))
        for (const each of parsedTemplateOf(file).definitions)
          if (!this.#called.has(each)) this.run(file, each.branch.body, user, false);
    }
  }

  #nodes(nodes: readonly TemplateNode[], outer: Frame): void {
    let frame = outer;
    for (const node of nodes) {
      if ('branches' in node) {
        this.#block(node.branches, frame);
        if (mayLeaveLoop(node)) frame = { ...frame, isUnguarded: false };
      } else if (node.variables.length > 0) {
        const isUnguarded = frame.isUnguarded && !testedAssignmentsIn(frame.source).has(node);
        this.#pipeline(node, { ...frame, isUnguarded });
      } else {
        this.#use(this.#pipeline(node, frame), { ...frame, at: node });
      }
    }
  }

  #block(branches: readonly TemplateBranch[], outer: Frame): void {
    let frame = { ...outer, variables: new Map(outer.variables) };
    for (const { head, body } of branches) {
      if (head.keyword === 'define') return;
      if (head.keyword === 'block') {
        const [name, argument] = head.commands[0] ?? [];
        this.#include(wordOf(name), argument ? this.#operand(argument, frame) : UNKNOWN, frame);
        return;
      }
      const tested = head.keyword && this.#pipeline(head, { ...frame, isUnguarded: false });
      const truth = tested ? truthOf(tested) : true;
      let dot = head.keyword === 'with' && tested ? tested : frame.dot;
      if (head.keyword === 'range' && tested) {
        dot = this.#field(tested, { key: ANY }, frame);
        this.#test(dot, head, frame);
        for (const { text } of head.variables)
          frame.variables.set(text, {
            meaning: text === head.variables.at(-1)?.text ? dot : UNKNOWN,
          });
      }
      this.#nodes(body, { ...frame, dot, isUnguarded: frame.isUnguarded && truth === true });
      frame = { ...frame, isUnguarded: frame.isUnguarded && truth === false };
    }
  }

  #pipeline({ variables, assigns, commands }: Pipeline, frame: Frame): Meaning {
    const lastGuard = commands.findLastIndex(
      ([first]) => first?.type === 'function' && RULES.has(first.name),
    );
    let piped: Meaning | undefined;
    commands.forEach((command, index) => {
      const isUnguarded = frame.isUnguarded && index > lastGuard;
      piped = this.#command(command, piped, { ...frame, isUnguarded });
    });
    const meaning = piped ?? UNKNOWN;
    for (const { text } of variables) {
      const variable = assigns && frame.variables.get(text);
      if (variable) variable.meaning = anyMeaningOf([meaning, variable.meaning]);
      else frame.variables.set(text, { meaning });
    }
    return meaning;
  }

  #command(
    [first, ...rest]: readonly Operand[],
    piped: Meaning | undefined,
    frame: Frame,
  ): Meaning {
    if (!first) return UNKNOWN;
    const args = [...rest.map((each) => this.#operand(each, frame)), ...(piped ? [piped] : [])];
    const name = first.type === 'function' ? first.name : '';
    const own = name ? UNKNOWN : this.#operand(first, frame);
    if (!name && args.length === 0) return own;
    const [subject = UNKNOWN, second = UNKNOWN] = args;
    const here = { ...frame, at: { start: first.start, end: (rest.at(-1) ?? first).end } };
    if (name === 'set' || MERGES.includes(name))
      for (const term of valuesIn(subject)) this.written.add(pathOf(term));
    const rule = RULES.get(name);
    if (rule) return rule(args);
    switch (name) {
      case 'include':
      case 'template':
        if (!this.#include(wordOf(rest[0]), second, frame))
          this.#use(anyMeaningOf([subject, second]), here);
        return UNKNOWN;
      case 'index':
      case 'get':
        return this.#index(subject, args.slice(1), rest.slice(1), here);
      case 'hasKey':
        this.#index(subject, [second], rest.slice(1), here);
        return UNKNOWN;
      case 'dig':
        return anyMeaningOf([
          this.#index(args.at(-1) ?? UNKNOWN, args.slice(0, -2), rest, here),
          args.at(-2) ?? UNKNOWN,
        ]);
      case 'set':
        this.#use(anyMeaningOf(args.slice(1)), here);
        this.#overwrite(subject, second);
        return subject;
      case 'tpl':
        // A template that is written as a string is not followed.
        if (wordOf(rest[0])?.text.includes('.Values')) this.isComplete = false;
        this.#use(subject, here);
        this.#use(second, here);
        return UNKNOWN;
      default:
        if (PRINTS_ALL.test(name)) this.#use(valuesOfContext(subject), here);
        for (const each of args) this.#use(each, here);
        return UNKNOWN;
    }
  }

  /** What `set` may have replaced is no longer certain. */
  #overwrite(subject: Meaning, { known }: Meaning): void {
    for (const term of subject.terms)
      if (term.type === 'dict')
        for (const [key, old] of term.entries)
          if (!known || known.value === key) term.entries.set(key, anyMeaningOf([old]));
    if (known?.value !== 'Values') return;
    for (const term of valuesIn(valuesOfContext(subject))) this.written.add(pathOf(term));
  }

  #index(
    subject: Meaning,
    keys: readonly Meaning[],
    written: readonly Operand[],
    frame: Frame & { at: Span },
  ): Meaning {
    const found = keys.reduce(
      (owner, { known }, index) => {
        const word = wordOf(written[index]);
        if (word) return this.#mention(word, owner, frame);
        return this.#field(
          owner,
          { key: typeof known?.value === 'string' ? known.value : ANY },
          frame,
        );
      },
      anyMeaningOf([subject]),
    );
    this.#test(found, frame.at, frame);
    return found;
  }

  /** Gives whether it could be followed. */
  #include(name: Word | undefined, dot: Meaning, frame: Frame): boolean {
    if (!name) return false;
    const { source, scope, isUnguarded } = frame;
    this.inclusions.push({ ...name, source, isReached: isUnguarded });
    const definition = this.definitions.get(name.text);
    const isOverBudget = this.#calls.size > MOST_CALLS || this.#stack.length > DEEPEST_CALL;
    if (isOverBudget || (!definition && lacksSubcharts(this.values))) this.isComplete = false;
    if (isOverBudget || !definition || this.#stack.includes(definition)) return false;
    const call = `${name.text} ${String(isUnguarded)} ${meaningKey(dot)}`;
    if (this.#calls.size === this.#calls.add(call).size) return true;
    this.#called.add(definition);
    this.#stack.push(definition);
    this.run(definition.source, definition.branch.body, scope, isUnguarded, dot);
    this.#stack.pop();
    return true;
  }

  #operand(operand: Operand, frame: Frame): Meaning {
    if (operand.type === 'literal') return constant(operand.value);
    if (operand.type === 'function') return this.#command([operand], undefined, frame);
    const { head, fields } = operand;
    let meaning: Meaning;
    if ('commands' in head) {
      meaning = this.#pipeline(head, frame);
      // `(.Values.a).b` is the way to say that `a` may be absent.
      if (fields.length > 0) meaning = anyMeaningOf([meaning]);
    } else if (head.text === '.') {
      meaning = frame.dot;
    } else {
      meaning = frame.variables.get(head.text)?.meaning ?? UNKNOWN;
      this.#note(head, undefined, meaning, frame);
    }
    for (const field of fields) meaning = this.#mention(field, meaning, frame);
    if (fields.length > 0) this.#test(meaning, operand, frame);
    return meaning;
  }

  #mention(word: Word, owner: Meaning, frame: Frame): Meaning {
    const place = { start: word.start, end: word.end, source: frame.source };
    const meaning = word.text ? this.#field(owner, { key: word.text, place }, frame) : owner;
    this.#note(word, owner, meaning, frame);
    return meaning;
  }

  #note(word: Word, owner: Meaning | undefined, meaning: Meaning, frame: Frame): void {
    if (frame.source === this.focus)
      this.mentions.push({ ...word, owner, meaning, variables: [...frame.variables.keys()] });
  }

  #field(owner: Meaning, step: Step, { scope }: Frame): Meaning {
    const [only, other] = owner.terms;
    if (only?.type === 'dict' && !other && only.entries.has(step.key))
      return only.entries.get(step.key) ?? UNKNOWN;
    const terms = owner.terms.flatMap((term) => this.#fieldOfTerm(term, step));
    // Whatever has `.Values` is a copy of the context.
    if (step.key === 'Values' && terms.every(({ type }) => type === 'context'))
      return anyMeaningOf([{ terms: [valuesOf(scope)] }]);
    const [term] = terms;
    if (other) return anyMeaningOf([{ terms }]);
    if (term?.type !== 'value' || terms.length > 1 || term.isOptional) return { terms };
    const path = pathOf(term);
    const isCertain = !path.includes(ANY) && !this.written.hasAbove(path);
    return {
      terms,
      known: isCertain ? { value: chartValuesAt(this.values.merged, path)[0] } : undefined,
    };
  }

  #fieldOfTerm(term: Term, step: Step): readonly Term[] {
    const { key } = step;
    switch (term.type) {
      case 'list':
        return term.items.terms;
      case 'dict': {
        const fitting = [...term.entries].filter(
          ([name]) => key === ANY || name.startsWith('#') || name === key,
        );
        return anyMeaningOf(fitting.map(([, each]) => each)).terms;
      }
      case 'context': {
        const { scope, path } = term;
        if (path.length === 0 && key === 'Values') return [valuesOf(scope)];
        const subchart = path.join() === 'Subcharts' && this.values.scopeAt([...scope.path, key]);
        return subchart ? contextOf(subchart).terms : [{ ...term, path: [...path, key] }];
      }
      case 'value': {
        const isTop =
          (key === 'global' || METHODS.includes(key)) && this.values.scopeAt(pathOf(term));
        if (isTop && key === 'global') return [{ ...term, steps: [step] }];
        if (isTop) this.isComplete &&= key === 'AsMap';
        return [isTop ? { ...term, isOptional: true } : { ...term, steps: [...term.steps, step] }];
      }
    }
  }

  #use(meaning: Meaning, { source, at, isUnguarded }: Frame & { at: Span }): void {
    const by = { start: at.start, end: at.end, source };
    for (const term of valuesIn(meaning)) {
      const isNeeded = isUnguarded && !term.isOptional && meaning.terms.includes(term);
      this.reads.push({ steps: term.steps, use: isNeeded ? 'needed' : 'whole', by });
    }
  }

  #test({ terms }: Meaning, { start, end }: Span, { source }: Frame): void {
    for (const term of terms)
      if (term.type === 'value')
        this.reads.push({ steps: term.steps, use: 'test', by: { start, end, source } });
  }
}

function valuesOf({ path }: ChartScope): ValueTerm {
  return { type: 'value', steps: path.map((key) => ({ key })) };
}

/** Those that it holds if it is the object that a template starts with. */
function valuesOfContext({ terms }: Meaning): Meaning {
  const contexts = terms.filter((term) => term.type === 'context');
  const whole = contexts.filter(({ path }) => path.length === 0);
  return anyMeaningOf([{ terms: whole.map(({ scope }) => valuesOf(scope)) }]);
}

export function lacksSubcharts({ scopes }: ChartValues): boolean {
  return scopes.some(({ chart }) => dependenciesOf(chart).some((each) => !each.chart));
}
