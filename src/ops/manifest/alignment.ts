// Which line of a template printed a line of its output. The template is read as a machine whose
// states are its lines, and the output as the run of that machine that explains the most text.
// Only the caller knows the template's language.
import type { Span } from './source';
import { machineOf, type TemplateAction, type TemplateLine } from './template-machine';

export type { TemplateAction };

/** Where in a template a part of its output comes from. */
export interface TemplatePlace extends Span {
  /**
   * `text`: the template has the same text there. `action`: an action there printed it.
   * `guess`: other lines explain it as well. `unknown`: no line does, and this is the first.
   */
  readonly match: 'text' | 'action' | 'guess' | 'unknown';
  /** The actions that may have printed it. */
  readonly actions: readonly TemplateAction[];
}

interface PrintedLine extends Span {
  readonly text: string;
  readonly indent: number;
  readonly key: string;
}

const SCORE = { text: 4, whole: 2, knownKey: 1, lines: 0, shifted: -1, word: -3, unexplained: -20 };
/** Template lines times printed lines. Past it, only a line that is written once is found. */
const MOST_CELLS = 2_000_000;

/** `output` is all that the template printed, or any run of its lines. The work is done on first use. */
export function alignWithTemplate(
  template: string,
  actions: readonly TemplateAction[],
  output: string,
): (printed: Span) => TemplatePlace {
  let aligned: ReturnType<typeof align> | undefined;
  return (span) => {
    const { printed, printersOf } = (aligned ??= align(template, actions, output));
    const index = Math.max(
      0,
      printed.findLastIndex(({ start, indent }) => start - indent <= span.start),
    );
    const [line, [printer, rival]] = [printed[index], printersOf(index)];
    if (!line || !printer)
      return { start: 0, end: template.search(/[\r\n]|$/), match: 'unknown', actions: [] };
    const place = placeIn(template, printer, line, span);
    return rival ? { ...place, match: 'guess' } : place;
  };
}

/** What to add to a message about a place that is not certain. */
export function doubtAbout({ match }: TemplatePlace, printedLine: string): string {
  if (match === 'text' || match === 'action') return '';
  const key = /^[\s-]*([\w./-]+):/.exec(printedLine)?.[1];
  const what = key ? `the rendered "${key}"` : 'the rendered line';
  return match === 'guess'
    ? ` This line or another may have made ${what}.`
    : ` It is not known which line of the template made ${what}.`;
}

function placeIn(
  template: string,
  line: TemplateLine,
  printed: PrintedLine,
  { start, end }: Span,
): TemplatePlace {
  const { prints: actions, head } = line;
  const [from, marked] = [
    Math.max(0, start - printed.start),
    printed.text.slice(Math.max(0, start - printed.start), end - printed.start),
  ];
  const isOwn = head !== '' && printed.text.startsWith(head);
  if (isOwn && (from + marked.length <= head.length || actions.length === 0)) {
    const at = Math.min(line.start + from, line.end);
    const match = template.startsWith(marked, at) ? 'text' : 'action';
    return { start: at, end: Math.min(at + marked.length, line.end), match, actions };
  }
  const [first = line, last = first] = [actions[0], actions.at(-1)];
  if (!isOwn) return { start: first.start, end: last.end, match: 'action', actions };
  const valueStart = Math.min(line.start + from, first.start);
  return { start: valueStart, end: line.end, match: 'action', actions };
}

function align(template: string, actions: readonly TemplateAction[], output: string) {
  const printed = [...output.matchAll(/^([ \t]*)(\S(?:.*\S)?)/gm)].map(
    ({ index, 0: whole, 1: indent = '', 2: text = '' }): PrintedLine => ({
      start: index + indent.length,
      end: index + whole.length,
      text,
      indent: indent.length,
      key: /^(?:- +)*["']?([^:"']*)/.exec(text)?.[1] ?? '',
    }),
  );
  const machine = machineOf(template, actions);
  const { lines } = machine;
  const explains = (line: TemplateLine, each: PrintedLine) =>
    Math.max(scoreOfStart(line, each), scoreOfMore(line, each)) > SCORE.unexplained;

  if (lines.length * printed.length > MOST_CELLS) {
    const printersOf = (index: number) =>
      lines.filter((line) => printed[index] && scoreOfStart(line, printed[index]) >= SCORE.text);
    return { printed, printersOf };
  }

  // For each printed line and each line of the template: the best score up to it, and from it on.
  const upTo: Float64Array[] = [];
  for (const each of printed) {
    const before = upTo.at(-1);
    const arrival = before && machine.forward(before);
    upTo.push(
      scoresOf(lines, (line, at) =>
        Math.max(
          (arrival?.[at] ?? 0) + scoreOfStart(line, each),
          (before?.[at] ?? 0) + scoreOfMore(line, each),
        ),
      ),
    );
  }
  const onwards = [new Float64Array(lines.length)] as Float64Array[];
  for (const each of printed.slice(1).reverse()) {
    const after = onwards.at(-1) ?? [];
    const moving = machine.backward(
      scoresOf(lines, (line, at) => (after[at] ?? 0) + scoreOfStart(line, each)),
    );
    onwards.push(
      scoresOf(lines, (line, at) =>
        Math.max(moving[at] ?? 0, (after[at] ?? 0) + scoreOfMore(line, each)),
      ),
    );
  }
  onwards.reverse();

  const printersOf = (index: number) => {
    const totals = scoresOf(
      lines,
      (_, at) => (upTo[index]?.[at] ?? 0) + (onwards[index]?.[at] ?? 0),
    );
    const [best, each] = [totals.reduce((a, b) => Math.max(a, b), -Infinity), printed[index]];
    return lines.filter((line, at) => totals[at] === best && each && explains(line, each));
  };
  return { printed, printersOf };
}

function scoresOf(
  lines: readonly TemplateLine[],
  score: (line: TemplateLine, at: number) => number,
): Float64Array {
  const scores = new Float64Array(lines.length);
  lines.forEach((line, at) => (scores[at] = score(line, at)));
  return scores;
}

/** For the first line that a line of the template prints. */
function scoreOfStart(line: TemplateLine, printed: PrintedLine): number {
  const { head, tail, indent, prints } = line;
  const isInPlace = indent === undefined || indent === printed.indent;
  if (head === '') {
    if (tail === '') return scoreOfPrints(prints, printed, SCORE.lines);
    if (!printed.text.includes(tail)) return SCORE.unexplained;
    return isInPlace ? SCORE.whole : SCORE.shifted;
  }
  if (!printed.text.startsWith(head)) return SCORE.unexplained;
  const isWhole = printed.text.length === head.length;
  if (!isInPlace || (!isWhole && !line.hasActions)) return SCORE.shifted;
  return SCORE.text + (isWhole || (tail !== '' && printed.text.includes(tail)) ? SCORE.whole : 0);
}

/** For each further line. */
function scoreOfMore({ prints }: TemplateLine, printed: PrintedLine): number {
  return scoreOfPrints(prints, printed, SCORE.word);
}

function scoreOfPrints(
  prints: readonly TemplateAction[],
  { indent, key }: PrintedLine,
  ofWord: number,
): number {
  let best: number = SCORE.unexplained;
  for (const action of prints) {
    if (indent < (action.indent ?? 0)) continue;
    const score = action.role === 'word' ? ofWord : SCORE.lines;
    best = Math.max(best, action.keys?.has(key) ? SCORE.knownKey : score);
  }
  return best;
}
