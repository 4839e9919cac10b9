import { isRecord } from '../../model';
import { printYaml } from '../yaml/print';

type Scalar = string | number | boolean;

/** A value for the user to fill in. Every place that holds the same one is edited at once. */
export class Blank {
  constructor(readonly options: readonly Scalar[]) {}
}

/** The first option is the one that shows. */
export const blank = (...options: Scalar[]) => new Blank(options);

/** YAML in the editor's snippet syntax, with a tab stop for each `Blank` in the order of the text. */
export function toSnippet(object: object, comments: readonly string[] = []): string {
  const blanks: Blank[] = [];
  const mark = (value: unknown): unknown => {
    if (value instanceof Blank) {
      if (!blanks.includes(value)) blanks.push(value);
      return `KUBEOPS_BLANK_${blanks.indexOf(value)}`;
    }
    if (Array.isArray(value)) return value.map(mark);
    return isRecord(value)
      ? Object.fromEntries(Object.entries(value).map(([key, item]) => [key, mark(item)]))
      : value;
  };
  const text = printYaml(mark(object)) + comments.map((line) => `# ${line}\n`).join('');
  return text
    .replace(/[\\$]/g, '\\$&')
    .replace(/KUBEOPS_BLANK_(\d+)/g, (_, index: string) =>
      tabStop(Number(index) + 1, blanks[Number(index)]?.options ?? []),
    );
}

function tabStop(number: number, options: readonly Scalar[]): string {
  const texts = options.map((option) =>
    String(option).includes('\n') ? JSON.stringify(option) : printYaml(option).trimEnd(),
  );
  if (texts.length > 1)
    return `\${${number}|${texts.map((text) => text.replace(/[\\,|]/g, '\\$&')).join(',')}|}`;
  return `\${${number}:${texts.join('').replace(/[\\$}]/g, '\\$&')}}`;
}
