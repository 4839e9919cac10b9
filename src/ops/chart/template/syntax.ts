// Go's template language, read so that a text that is half typed still gives all that it can.
import type { Span } from '../../manifest';
import type { ChartFile } from '../chart';

export interface Word extends Span {
  readonly text: string;
}

export type Operand = Span &
  (
    | { readonly type: 'function'; readonly name: string }
    | { readonly type: 'literal'; readonly value: string | number | boolean | null }
    /** Its head is `.`, a variable or what stands in brackets. A field may be empty, as in `.Values.` */
    | { readonly type: 'chain'; readonly head: Word | Pipeline; readonly fields: readonly Word[] }
  );

export interface Pipeline {
  /** The variables that it declares, or with `assigns` sets anew. */
  readonly variables: readonly Word[];
  readonly assigns: boolean;
  readonly commands: readonly (readonly Operand[])[];
}

/** What stands between `{{` and `}}`, with them. */
export interface ParsedAction extends Span, Pipeline {
  readonly keyword?: 'if' | 'with' | 'range' | 'define' | 'block' | 'end' | 'comment';
  /** `else`, or with a keyword `else if` and `else with`. */
  readonly isElse: boolean;
  readonly tokens: readonly Word[];
}

/** An action that opens a block or divides one, and what follows it up to `end`. */
export interface TemplateBranch {
  readonly head: ParsedAction;
  readonly body: TemplateNode[];
  end: number;
}

export type TemplateNode = ParsedAction | { readonly branches: TemplateBranch[] };

export interface Template {
  readonly source: ChartFile;
  readonly actions: readonly ParsedAction[];
  readonly body: readonly TemplateNode[];
  readonly definitions: readonly Definition[];
  /** Each block has its `end`. Otherwise it is not known what the dot is. */
  readonly isClosed: boolean;
}

export interface Definition {
  readonly source: ChartFile;
  readonly name: Word;
  readonly branch: TemplateBranch;
  /** The comment right above it. */
  readonly comment?: string;
}

const COMMENT = /\{\{-?\s*\/\*[^]*?(?:\*\/\s*-?\}\}|$)/y;
const TOKEN =
  /\s*(-?\}\}|\{\{|"(?:[^"\\\n]|\\.)*"|"[^\s}]*|`[^`]*`|'(?:[^'\\\n]|\\.)+'|:=|-?\d[\w.]*|[$.]?[\p{L}\p{N}_]+|\S)/uy;
const BLOCKS = ['if', 'with', 'range', 'define', 'block'] as const;
const CONSTANTS = new Map<string, boolean | null>([
  ['true', true],
  ['false', false],
  ['nil', null],
]);
const DEEPEST = 100;

const templates = new WeakMap<ChartFile, Template>();

export function parsedTemplateOf(source: ChartFile): Template {
  const template = templates.get(source) ?? nest(source, actionsIn(source.text));
  templates.set(source, template);
  return template;
}

export function touches({ start, end }: Span, offset: number): boolean {
  return start <= offset && offset <= end;
}

/** A quoted operand's text, and where it is between its quotes. */
export function wordOf(operand: Operand | undefined): Word | undefined {
  if (operand?.type !== 'literal' || typeof operand.value !== 'string') return undefined;
  const start = operand.start + 1;
  return { start, end: start + operand.value.length, text: operand.value };
}

function actionsIn(text: string): ParsedAction[] {
  const actions: ParsedAction[] = [];
  for (let start = text.indexOf('{{'); start >= 0;) {
    const action = actionAt(text, start);
    actions.push(action);
    start = text.indexOf('{{', action.end);
  }
  return actions;
}

function actionAt(text: string, start: number): ParsedAction {
  COMMENT.lastIndex = start;
  if (COMMENT.test(text))
    return { ...actionOf([], { start, end: COMMENT.lastIndex }), keyword: 'comment' };
  const tokens: Word[] = [];
  TOKEN.lastIndex = start + (/^-\s/.test(text.slice(start + 2, start + 4)) ? 3 : 2);
  for (let token; (token = TOKEN.exec(text)?.[1]) && token !== '{{';) {
    const end = TOKEN.lastIndex;
    if (/^-?\}\}$/.test(token)) return actionOf(tokens, { start, end });
    tokens.push({ start: end - token.length, end, text: token });
  }
  // One that is not closed yet ends with its line.
  const end = start + 2 + text.slice(start + 2).search(/[\r\n]|\{\{|$/);
  return actionOf(
    tokens.filter((token) => token.end <= end),
    { start, end },
  );
}

function actionOf(tokens: readonly Word[], span: Span): ParsedAction {
  const rest = tokens.toReversed();
  const takes = (word: string) => rest.at(-1)?.text === word && !!rest.pop();
  const isElse = takes('else');
  const keyword = [...BLOCKS, 'end' as const].find(takes);
  return { ...span, ...takePipeline(rest, 0), keyword, isElse, tokens };
}

/** `rest` has the next token last. */
function takePipeline(rest: Word[], depth: number): Pipeline {
  const sign = [2, 4].find((place) => /^:?=$/.test(rest.at(-place)?.text ?? ''));
  const isDeclaring = sign && rest.at(-1)?.text.startsWith('$');
  const declared = isDeclaring ? rest.splice(-sign).reverse() : [];
  const commands: Operand[][] = [[]];
  for (let token; rest.at(-1)?.text !== ')' && (token = rest.pop());) {
    if (token.text === '|') commands.push([]);
    else commands.at(-1)?.push(takeOperand(token, rest, depth));
  }
  return {
    variables: declared.filter(({ text }) => text.startsWith('$')),
    assigns: declared.at(-1)?.text === '=',
    commands: commands.filter(({ length }) => length > 0),
  };
}

function takeOperand(token: Word, rest: Word[], depth: number): Operand {
  const { start, end, text } = token;
  if (text.startsWith('$')) return takeChain(token, token, rest);
  if (text.startsWith('.')) {
    rest.push(token);
    return takeChain({ start, end: start, text: '.' }, { start, end: start }, rest);
  }
  if (text === '(' && depth < DEEPEST) {
    const inner = takePipeline(rest, depth + 1);
    return takeChain(inner, { start, end: rest.pop()?.end ?? end }, rest);
  }
  const value = /^["`]/.test(text)
    ? text.replace(/^.|["`]$/g, '')
    : /^-?\d/.test(text)
      ? Number(text)
      : CONSTANTS.get(text);
  return value === undefined
    ? { start, end, type: 'function', name: text }
    : { start, end, type: 'literal', value };
}

function takeChain(head: Word | Pipeline, { start, end }: Span, rest: Word[]): Operand {
  const fields: Word[] = [];
  for (let next = rest.at(-1); next?.start === end && next.text[0] === '.'; next = rest.at(-1)) {
    rest.pop();
    fields.push({ start: next.start + 1, end: next.end, text: next.text.slice(1) });
    end = next.end;
  }
  return { start, end, type: 'chain', head, fields };
}

function nest(source: ChartFile, actions: readonly ParsedAction[]): Template {
  const [body, open, definitions] = [
    [] as TemplateNode[],
    [] as TemplateBranch[][],
    [] as Definition[],
  ];
  actions.forEach((action, index) => {
    const [branches, branch] = [open.at(-1), { head: action, body: [], end: source.text.length }];
    const current = branches?.at(-1);
    if (action.isElse || action.keyword === 'end') {
      if (current) current.end = action.start;
      if (action.isElse) branches?.push(branch);
      else open.pop();
    } else if (BLOCKS.some((each) => each === action.keyword) && open.length < DEEPEST) {
      const block = { branches: [branch] };
      (current?.body ?? body).push(block);
      open.push(block.branches);
      const name = wordOf(action.commands[0]?.[0]);
      const comment = commentBefore(source.text, actions[index - 1], action);
      if (name && (action.keyword === 'define' || action.keyword === 'block'))
        definitions.push({ source, name, branch, comment });
    } else {
      (current?.body ?? body).push(action);
    }
  });
  return { source, actions, body, definitions, isClosed: open.length === 0 };
}

function commentBefore(text: string, above: ParsedAction | undefined, { start }: Span) {
  if (above?.keyword !== 'comment' || text.slice(above.end, start).trim()) return undefined;
  return /\/\*([^]*)\*\//.exec(text.slice(above.start, above.end))?.[1]?.trim();
}
