// Where a Jinja template's tags are, and what each does to the lines that it prints.
import type { TemplateAction } from './alignment';

type Role = TemplateAction['role'];

const STRING = String.raw`"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'`;
const TAG = new RegExp(
  [
    String.raw`^#jinja2:[^\n]*|\{#.*?#\}`,
    String.raw`(?<raw>\{%[-+]?\s*raw\s*-?%\}).*?(?<endraw>\{%[-+]?\s*endraw\s*[-+]?%\})`,
    String.raw`\{\{(?<printed>(?:${STRING}|[^"'])*?)\}\}`,
    String.raw`\{%[-+]?\s*(?<name>\w+)(?<rest>(?:${STRING}|[^"'])*?)%\}`,
  ].join('|'),
  'gs',
);

const ROLES = new Map<string, Role>([
  ['if', 'if'],
  ['for', 'loop'],
  ['call', 'lines'],
  ...['elif', 'else'].map((name) => [name, 'else'] as const),
  ...['macro', 'load_yaml', 'load_json', 'load_text'].map((name) => [name, 'define'] as const),
  ...['endif', 'endfor', 'endmacro', 'endset', 'endload'].map((name) => [name, 'end'] as const),
]);
const PRINTS_LINES = /\b(?:to_yaml|to_nice_\w+|indent|yaml)\b/;

/** Of a template that has rendered, so that every tag is closed. */
export function jinjaActionsIn(template: string): TemplateAction[] {
  return [...template.matchAll(TAG)].flatMap(
    ({ index: start, 0: whole, groups = {} }): TemplateAction[] => {
      const { raw, endraw, printed, name = '', rest = '' } = groups;
      const end = start + whole.length;
      if (raw && endraw)
        return [
          { start, end: start + raw.length, role: 'silent' },
          { start: end - endraw.length, end, role: 'silent' },
        ];
      if (printed !== undefined) {
        const isAlone =
          /(?:^|\n)[ \t]*$/.test(template.slice(Math.max(0, start - 200), start)) &&
          /^[ \t]*(?:[\r\n]|$)/.test(template.slice(end, end + 200));
        return [{ start, end, role: isAlone || PRINTS_LINES.test(printed) ? 'lines' : 'word' }];
      }
      const isBlock = name === 'set' && !/^[^|]*=/.test(rest);
      return [{ start, end, role: isBlock ? 'define' : (ROLES.get(name) ?? 'silent') }];
    },
  );
}
