// A template's lines, and the ways that its conditions and loops lead from one to the next.
import type { Span } from './source';

/** What stands between a template's delimiters, with them. */
export interface TemplateAction extends Span {
  /**
   * `word` and `lines` print, the first most likely within its line. `if`, `loop` and `define` open a
   * block, which `else` divides and `end` closes. What a `define` holds is not printed in its place.
   */
  readonly role: 'word' | 'lines' | 'silent' | 'if' | 'loop' | 'define' | 'else' | 'end';
  /** Each line that it prints is indented at least this far. */
  readonly indent?: number;
  /** Keys that it is known to print. They tell it from an action next to it. */
  readonly keys?: ReadonlySet<string>;
}

/** A line that prints something. It starts at its first text or printing action. */
export interface TemplateLine extends Span {
  /** Its text before any action, and the first text after one. */
  readonly head: string;
  readonly tail: string;
  /** Absent if an action comes first, which may move it. */
  readonly indent?: number;
  readonly hasActions: boolean;
  readonly prints: readonly TemplateAction[];
}

interface Machine {
  readonly lines: readonly TemplateLine[];
  /** From the scores with which each line is left, the best with which each is reached. */
  readonly forward: (scores: Float64Array) => Float64Array;
  /** The same against the direction of the template. */
  readonly backward: (scores: Float64Array) => Float64Array;
}

type Step = TemplateLine | TemplateAction;
/** Between steps, by their indexes. One past the last is the template's end. */
type Edge = readonly [from: number, to: number, cost: number];

/** Trimmed space can join a line to another, so even text that must be printed may be passed over. */
const SKIPPING_COST = 6;

export function machineOf(template: string, actions: readonly TemplateAction[]): Machine {
  const steps = stepsOf(template, withoutDefinitions(actions));
  const lines = steps.filter((step) => 'head' in step);
  const places = steps.flatMap((step, index) => ('head' in step ? index : []));
  const edges = edgesOf(steps);
  const reversed = edges.map(([from, to, cost]): Edge => [to, from, cost]).reverse();
  const spreader = (along: readonly Edge[], entry: number, exit: number) => {
    // The second round goes on from where a loop has led back to.
    const rounds = actions.some(({ role }) => role === 'loop') ? [...along, ...along] : along;
    return (scores: Float64Array) => {
      const best = new Float64Array(steps.length + 1).fill(-Infinity);
      places.forEach((place, at) => (best[place + entry] = scores[at] ?? 0));
      for (const edge of rounds)
        best[edge[1]] = Math.max(best[edge[1]] ?? 0, (best[edge[0]] ?? 0) - edge[2]);
      return scores.map((_, at) => best[(places[at] ?? 0) + exit] ?? 0);
    };
  };
  return { lines, forward: spreader(edges, 1, 0), backward: spreader(reversed, 0, 1) };
}

/** Each definition becomes one silent action. */
function withoutDefinitions(actions: readonly TemplateAction[]): TemplateAction[] {
  const kept: TemplateAction[] = [];
  let [depth, start] = [0, 0];
  for (const action of actions) {
    if (depth === 0 && action.role !== 'define') kept.push(action);
    else if (depth === 0) [depth, start] = [1, action.start];
    else if (['if', 'loop', 'define'].includes(action.role)) depth++;
    else if (action.role === 'end' && --depth === 0)
      kept.push({ start, end: action.end, role: 'silent' });
  }
  return kept;
}

function stepsOf(template: string, actions: readonly TemplateAction[]): Step[] {
  const steps: Step[] = [];
  let parts: (Span | TemplateAction)[] = [];
  let lineStart = 0;
  const endLine = () => {
    const first = parts.findIndex((part) => !('role' in part) || isPrinting(part));
    const controls = (some: typeof parts) =>
      some.filter((part) => 'role' in part).filter((action) => !isPrinting(action));
    if (first < 0) steps.push(...controls(parts));
    else {
      const line = lineOf(template, parts.slice(first), first === 0 ? lineStart : undefined);
      steps.push(...controls(parts.slice(0, first)), line, ...controls(parts.slice(first)));
    }
    parts = [];
  };
  let at = 0;
  for (const action of [...actions, undefined]) {
    for (const { index, 0: text } of template
      .slice(at, action?.start)
      .matchAll(/\n|\S(?:.*\S)?/g)) {
      if (text !== '\n') parts.push({ start: at + index, end: at + index + text.length });
      else {
        endLine();
        lineStart = at + index + 1;
      }
    }
    if (action) parts.push(action);
    at = action?.end ?? at;
  }
  endLine();
  return steps;
}

function lineOf(
  template: string,
  parts: readonly (Span | TemplateAction)[],
  lineStart: number | undefined,
): TemplateLine {
  const [start, end] = [parts[0]?.start ?? 0, parts.at(-1)?.end ?? 0];
  const texts = parts.map((part) => ('role' in part ? '' : template.slice(part.start, part.end)));
  const actions = parts.filter((part) => 'role' in part);
  return {
    start,
    end,
    head: texts[0] ?? '',
    tail: texts.slice(1).find(Boolean) ?? '',
    indent: lineStart === undefined ? undefined : start - lineStart,
    hasActions: actions.length > 0,
    prints: actions.filter(isPrinting),
  };
}

function isPrinting({ role }: TemplateAction): boolean {
  return role === 'word' || role === 'lines';
}

/** In the order of the steps that they leave. */
function edgesOf(steps: readonly Step[]): Edge[] {
  const edges: Edge[] = [];
  const open: { isLoop: boolean; start: number; elses: number[] }[] = [];
  steps.forEach((step, at) => {
    if ('head' in step) {
      edges.push([at, at + 1, step.head || step.tail ? SKIPPING_COST : 0]);
      return;
    }
    const block = open.at(-1);
    if (step.role === 'else' && block) {
      edges.push([block.start, at + 1, 0]);
      block.elses.push(at);
      return;
    }
    edges.push([at, at + 1, 0]);
    if (step.role === 'if' || step.role === 'loop')
      open.push({ isLoop: step.role === 'loop', start: at, elses: [] });
    if (step.role !== 'end' || !block) return;
    open.pop();
    for (const from of [block.start, ...block.elses]) edges.push([from, at + 1, 0]);
    if (block.isLoop) edges.push([block.elses[0] ?? at, block.start + 1, 0]);
  });
  return edges.sort((a, b) => a[0] - b[0]);
}
