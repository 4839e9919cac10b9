import type { TemplateContext } from '../jinja';
import type { TemplateDialect } from '../model';
import { alignWithTemplate } from './alignment';
import { jinjaActionsIn } from './jinja-actions';
import { invalidAt, locationAt, refuseIfTooLarge, type Source, type Span } from './source';

export type { TemplateContext };

export function isTemplateFile(file: string): boolean {
  return /\.(?:ya?ml|json)\.(?:j2|jinja2?)$/i.test(file);
}

/** Renders Jinja, which here gives a template no way to run code or to read a file. */
export async function renderTemplate(
  template: Source,
  context: TemplateContext,
  dialect: TemplateDialect = 'jinja',
): Promise<Source> {
  const text = await reading(template, (jinja, clean) =>
    jinja.renderJinja(clean, context, dialect),
  );
  let aligned: Source['placeOf'];
  const placeOf = (printed: Span) =>
    (aligned ??= alignWithTemplate(template.text, jinjaActionsIn(template.text), text))(printed);
  return { text, file: template.file, generated: true, template: template.text, placeOf };
}

/** The variables in a YAML or JSON file. They are read as Ansible reads them, and not as kubectl would. */
export function readVariables(
  source: Source,
  /** `isLenient` takes what parses, although it is surely not what was meant. */
  options?: { readonly isLenient: boolean },
): Promise<TemplateContext> {
  return reading(source, (jinja, clean) => jinja.parseVariables(clean, options));
}

async function reading<T>(
  { text: written, file }: Source,
  read: (jinja: typeof import('../jinja'), text: string) => T,
): Promise<T> {
  refuseIfTooLarge(written.length, file);
  const text = written.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n');
  const jinja = await import('../jinja');
  try {
    return read(jinja, text);
  } catch (error) {
    if (!(error instanceof jinja.TemplateError)) throw error;
    throw invalidAt(locationAt({ text, file }, error.at ?? 0), error.message, error.hint);
  }
}
