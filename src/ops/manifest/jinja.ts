import { isRecord, messageOf, stringifyJson, type OpsError } from '../model';
import { invalidAt, refuseIfTooLarge, type Source } from './source';
import { printYaml } from './yaml/print';

export type TemplateContext = Readonly<Record<string, unknown>>;

/** Instructions, of which a line of a template takes a few. It ends a loop that would not. */
const MOST_STEPS = 2_000_000;

/** Ansible's names for what manifests often need and Jinja lacks. */
const FILTERS: Record<string, (value: unknown) => string> = {
  b64encode: (value) => Buffer.from(String(value)).toString('base64'),
  b64decode: (value) => Buffer.from(String(value), 'base64').toString(),
  to_json: (value) => stringifyJson(fromEngine(value)),
  to_yaml: (value) => printYaml(fromEngine(value)),
};

const STRING = String.raw`"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'`;
const VERBATIM = String.raw`\{#.*?(?:#\}|$)|\{%[-+]?\s*raw\b.*?(?:endraw|$)`;
const TAG = new RegExp(String.raw`${VERBATIM}|(\{[{%](?:${STRING}|.)*?(?:[%}]\}|$))`, 'gs');
const VARIABLE = new RegExp(
  String.raw`${STRING}|(?<![\w.])[A-Za-z_]\w*(?:\.\w+|\[(?:[\w.]+|${STRING})\])*`,
  'g',
);

export function isTemplateFile(file: string): boolean {
  return /\.(?:ya?ml|json)\.(?:j2|jinja2?)$/i.test(file);
}

/** Renders Jinja in MiniJinja, which gives a template no way to run code or to read a file. */
export async function renderTemplate(template: Source, context: TemplateContext): Promise<Source> {
  refuseIfTooLarge(template.text.length, template.file);
  const { Environment } = await import('minijinja-js');
  const engine = new Environment();
  let undefinedName: string | undefined;
  try {
    Object.assign(engine, {
      undefinedBehavior: 'strict',
      keepTrailingNewline: true,
      debug: true,
      fuel: MOST_STEPS,
    });
    engine.enablePyCompat();
    for (const [name, filter] of Object.entries(FILTERS)) engine.addFilter(name, filter);
    engine.addFilter('is_undefined', (name: string) => void (undefinedName = name));
    // A name that ends in .yaml or .json would turn on escaping.
    const text = engine.renderNamedStr('template', guardVariables(template.text), context);
    return { text, file: template.file, generated: true, template: template.text };
  } catch (error) {
    throw explain(messageOf(error), template, undefinedName);
  } finally {
    engine.free();
  }
}

/** The line of a template that a rendered line most likely came from: the nearest with its key. */
export function templateLineOf({ text, template = '' }: Source, line: number): number {
  const keyOf = (written = '') => written.split(':', 1)[0];
  const key = keyOf(text.split('\n')[line - 1]);
  const candidates = template
    .split('\n')
    .flatMap((each, index) => (keyOf(each) === key ? [index + 1] : []));
  return candidates.sort((a, b) => Math.abs(a - line) - Math.abs(b - line))[0] ?? 1;
}

/** Even when strict, MiniJinja takes an undefined value for empty text in a filter or beside `~`. */
function guardVariables(text: string): string {
  const guardTag = (tag: string) =>
    tag.replace(VARIABLE, (name: string, at: number) => {
      const [before, after] = [tag.slice(Math.max(0, at - 40), at), tag.slice(at + name.length)];
      if (/^["']/.test(name) || /(?:\||\b(?:is|is not|set|filter))\s*$/.test(before)) return name;
      const consumed =
        /^\s*(?:~|\|(?!\s*(?:default|d)\b))/.test(after) ||
        (/~\s*$/.test(before) && !/^\s*[|([]/.test(after));
      if (!consumed) return name;
      return `(${name} if ${name} is defined else (${JSON.stringify(name)}|is_undefined).has.nothing)`;
    });
  return text.replace(TAG, (whole, tag: string | undefined) => (tag ? guardTag(tag) : whole));
}

/** The engine's report also lists the variables' values, so only its first line is passed on. */
function explain(report: string, { file, text }: Source, undefinedName?: string): OpsError {
  const [, reason = 'The template cannot be rendered', line = '1'] =
    /^(.*) \(in template:(\d+)\)/.exec(report) ?? [];
  const [, code = '', margin = '', marks = ''] = /^ *\d+ > (.*)\n +i ( *)(\^+)/m.exec(report) ?? [];
  const name = undefinedName ?? code.slice(margin.length, margin.length + marks.length);
  const written = text.split('\n')[Number(line) - 1] ?? '';
  const column = Math.max(0, written.indexOf(name, written.search(/\{[{%]/))) + 1;
  const location = { file, line: Number(line), column };
  if (reason.startsWith('undefined value')) {
    const hint = "Add it to the template's variables, or give it a fallback with |default(...).";
    return invalidAt(location, `${name ? `"${name}"` : 'A variable'} is undefined.`, hint);
  }
  return reason.includes('out of fuel')
    ? invalidAt(
        location,
        `The template takes more than the limit of ${MOST_STEPS / 1e6} million steps.`,
      )
    : invalidAt(location, `Jinja: ${reason}.`);
}

function fromEngine(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(fromEngine);
  if (!isRecord(value)) return value ?? null;
  const entries =
    value instanceof Map ? [...(value as Map<string, unknown>)] : Object.entries(value);
  return Object.fromEntries(entries.map(([key, item]) => [key, fromEngine(item)]));
}
