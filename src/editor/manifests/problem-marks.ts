// How a problem keeps to its lines while the text changes, and goes once they are edited.
import * as vscode from 'vscode';

/** A problem, and the lines in which an edit may put it right. */
export interface Mark {
  readonly problem: vscode.Diagnostic;
  readonly about: vscode.Range;
  /** Those lines as they were when the problem was found. */
  readonly lines: readonly string[];
  /** The key of the object that the server spoke of. */
  readonly object?: string;
}

export function linesOf(text: string): string[] {
  return text.split(/\r\n?|\n/);
}

export function markIn(
  file: readonly string[],
  problem: vscode.Diagnostic,
  about: vscode.Range,
): Mark {
  return { problem, about, lines: file.slice(about.start.line, about.end.line + 1) };
}

export function afterEdit(
  marks: readonly Mark[],
  { range, text }: vscode.TextDocumentContentChangeEvent,
): readonly Mark[] {
  const shift = text.split('\n').length - 1 - (range.end.line - range.start.line);
  const wholeLines =
    range.end.character === 0 && (text ? text.endsWith('\n') : range.start.character === 0);
  return marks.flatMap((mark) => {
    const { start, end } = mark.about;
    if (end.line < range.start.line) return mark;
    const above = range.end.line < start.line || (range.end.line === start.line && wholeLines);
    return above ? moved(mark, shift) : [];
  });
}

/** For edits that were not seen: those on disk, and those made while the server was being asked. */
export function stillIn(file: readonly string[], marks: readonly Mark[]): Mark[] {
  return marks.flatMap((mark) => {
    const isAt = (start: number) => mark.lines.every((line, index) => file[start + index] === line);
    if (isAt(mark.about.start.line)) return mark;
    const [place, other] = [...file.keys()].filter(isAt);
    return place === undefined || other !== undefined
      ? []
      : moved(mark, place - mark.about.start.line);
  });
}

function moved(mark: Mark, shift: number): Mark {
  const move = ({ start, end }: vscode.Range) =>
    new vscode.Range(start.translate(shift), end.translate(shift));
  const problem = Object.assign(mark.problem, { range: move(mark.problem.range) });
  return { ...mark, problem, about: move(mark.about) };
}
