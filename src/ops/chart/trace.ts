// From what helm prints back to the templates.
import { alignWithTemplate, type Span, type TemplateAction, type TemplatePlace } from '../manifest';
import { isRecord } from '../model';
import { fileNamed, type ChartFile } from './chart';
import { flowOf } from './template/flow';
import { parsedTemplateOf, touches, type ParsedAction } from './template/syntax';
import { pathOf } from './template/terms';
import { chartValuesAt, type ChartValues } from './values';

/** What one template printed: a document, or all of it if that is not YAML. */
export interface Printed {
  readonly text: string;
  readonly template: ChartFile;
  readonly placeOf: (printed: Span) => TemplatePlace;
}

const SOURCE_COMMENT = /^---\r?\n# Source: [^/\r\n]*(.*)\r?\n/m;
const ROLES = {
  if: 'if',
  with: 'if',
  block: 'if',
  range: 'loop',
  define: 'define',
  end: 'end',
  comment: 'silent',
} as const;
const PRINTS_LINES = /^(?:toYaml\w*|mustToYaml|toPrettyJson|n?indent|\.Files)$/;

export function printedParts(values: ChartValues, rendered: string): Printed[] {
  const [, ...parts] = rendered.split(SOURCE_COMMENT);
  return parts.flatMap((name, index) => {
    const template = index % 2 === 0 && fileNamed(values.scopes, name);
    if (!template) return [];
    const text = parts[index + 1] ?? '';
    let aligned: Printed['placeOf'] | undefined;
    const placeOf = (span: Span) => {
      aligned ??= alignWithTemplate(template.text, rolesIn(template, values), text);
      return aligned(span);
    };
    return { text, template, placeOf };
  });
}

function rolesIn(source: ChartFile, values: ChartValues): TemplateAction[] {
  return parsedTemplateOf(source).actions.map((action): TemplateAction => {
    const { start, end, keyword, isElse, variables, tokens } = action;
    if (isElse) return { start, end, role: 'else' };
    if (keyword) return { start, end, role: ROLES[keyword] };
    if (variables.length > 0) return { start, end, role: 'silent' };
    const printsLines =
      startsLine(source.text, action) || tokens.some(({ text }) => PRINTS_LINES.test(text));
    if (!printsLines) return { start, end, role: 'word' };
    const [name, width] = action.commands.at(-1) ?? [];
    const indents = name?.type === 'function' && name.name.endsWith('indent');
    const indent = indents && width?.type === 'literal' ? Number(width.value) : undefined;
    return { start, end, role: 'lines', indent, keys: keysPrinted(source, action, values) };
  });
}

function startsLine(text: string, { start }: ParsedAction): boolean {
  return /^[\s-]*$/.test(text.slice(text.lastIndexOf('\n', start) + 1, start));
}

/** The keys of the values that a part of a template reads, and those in the named templates that it includes. */
function keysPrinted(source: ChartFile, span: Span, values: ChartValues): Set<string> {
  const [keys, parts] = [new Set<string>(), new Map([[span, source]])];
  const addKeysOf = (value: unknown): void => {
    if (isRecord(value)) for (const key of Object.keys(value)) keys.add(key);
    if (typeof value === 'object') Object.values(value ?? {}).forEach(addKeysOf);
  };
  const [flow, included] = [flowOf(values), new Set<string>()];
  for (const [part, file] of parts) {
    for (const [, key = ''] of file.text
      .slice(part.start, part.end)
      .matchAll(/^[ -]*([\w./-]+):/gm))
      keys.add(key);
    for (const read of flow.reads)
      if (read.use !== 'test' && read.by.source === file && touches(part, read.by.start))
        chartValuesAt(values.merged, pathOf(read)).forEach(addKeysOf);
    for (const { source, start, text } of flow.inclusions) {
      const named = source === file && touches(part, start) && flow.definitions.get(text);
      if (named && included.size < included.add(text).size)
        parts.set({ start: named.branch.head.end, end: named.branch.end }, named.source);
    }
  }
  return keys;
}
