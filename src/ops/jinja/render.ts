import type { TemplateDialect } from '../model';
import { fail, TemplateError } from './error';
import { Interpreter, type JinjaEnvironment } from './interpreter';
import { libraryWith } from './library';
import { GLOBALS } from './library/globals';
import { SALT_OVERRIDES, saltGlobals } from './library/salt';
import { made, withinLimits } from './limits';
import { entryOf } from './python/signature';
import { Undefined, type PythonValue } from './python/values';
import type { Spacing } from './syntax/lexer';
import { parseTemplate } from './syntax/statements';
import { valueOf, type TemplateContext } from './variables';

const JINJA = { trimBlocks: false, none: 'None', nestedTemplates: false, library: libraryWith({}) };

/** Where the tools differ from Jinja and from each other. */
const DIALECTS: Record<TemplateDialect, typeof JINJA> = {
  jinja: JINJA,
  ansible: { ...JINJA, trimBlocks: true, none: '', nestedTemplates: true },
  salt: { ...JINJA, library: libraryWith(SALT_OVERRIDES) },
};

/** Renders a text whose lines end in `\n`. It throws a `TemplateError`. */
export function renderJinja(text: string, context: TemplateContext, dialect: TemplateDialect) {
  const { trimBlocks, nestedTemplates, none, library } = DIALECTS[dialect];
  // Both tools take options from a first line such as `#jinja2: trim_blocks: False`.
  const header = /^#jinja2:.*\n/.exec(text)?.[0] ?? '';
  const option = (name: string, fallback: boolean) => {
    const written = new RegExp(`${name}\\W+(true|false)`, 'i').exec(header)?.[1];
    return written ? written.toLowerCase() === 'true' : fallback;
  };
  const spacing = {
    trimBlocks: option('trim_blocks', trimBlocks),
    lstripBlocks: option('lstrip_blocks', false),
  };

  const known = new Map<string, PythonValue | undefined>();
  const variable = (name: string): PythonValue | undefined => {
    if (known.has(name)) return known.get(name);
    const given = entryOf(context, name);
    const expand = (each: string) =>
      nestedTemplates ? expandVariable(name, each, spacing, environment) : each;
    known.set(name, given === undefined ? entryOf(globals, name) : valueOf(given, expand));
    return known.get(name);
  };
  const globals = { ...GLOBALS, ...saltGlobals((name) => variable(name) ?? null) };
  const environment: JinjaEnvironment = { library, none, variable };
  return withinLimits(() =>
    new Interpreter(text, environment).render(parseTemplate(text, header.length, spacing)),
  );
}

/** To Ansible a variable's text is a template too, and one that is a single expression keeps its type. */
function expandVariable(
  name: string,
  text: string,
  spacing: Spacing,
  environment: JinjaEnvironment,
) {
  if (!/\{[{%#]/.test(text)) return text;
  try {
    const statements = parseTemplate(text, 0, spacing);
    const interpreter = new Interpreter(text, environment);
    const [only] = statements;
    if (statements.length > 1 || only?.type !== 'print')
      return made(interpreter.render(statements));
    const value = interpreter.evaluate(only.value);
    return value instanceof Undefined ? new Undefined(value.name) : value;
  } catch (error) {
    if (!(error instanceof TemplateError)) throw error;
    return fail(`In the variable "${name}": ${error.message}`, undefined, error.hint);
  }
}
