// A Jinja template that is being typed, checked by what it renders.
import {
  offsetAt,
  reasonOf,
  renderTemplate,
  scanManifests,
  type Source,
  type TemplateContext,
} from '../manifest';
import { hasCode, type OpsError, type TemplateDialect } from '../model';
import type { LanguageContext } from './context';
import { findingsIn, type ManifestFinding } from './findings';
import { traceFinding } from './traced';

interface Rendering {
  readonly variables: TemplateContext;
  readonly dialect?: TemplateDialect;
  readonly signal: AbortSignal;
}

/** Renders once. The result gives the findings, and can be asked again as more becomes known. */
export async function templateCheck(
  template: Source,
  { variables, dialect, signal }: Rendering,
): Promise<(around: LanguageContext) => Promise<ManifestFinding[]>> {
  try {
    const rendered = await renderTemplate(template, variables, dialect);
    const scanned = await scanManifests(rendered, signal);
    return async (around) => {
      // Another template, which has not been rendered, may hold what seems to be missing.
      const found = (await findingsIn(rendered, scanned, around)).filter(
        ({ code }) => code !== 'missing-object',
      );
      return inTemplate(rendered, found);
    };
  } catch (error) {
    if (!hasCode(error, 'InvalidManifest')) throw error;
    const found = [notRendered(template, error, Object.keys(variables).length > 0)];
    return () => Promise.resolve(found);
  }
}

/** Moves findings to the lines that printed them. What a loop repeats is said once. */
export function inTemplate(
  { text, placeOf }: Source,
  findings: ManifestFinding[],
): ManifestFinding[] {
  if (!placeOf) return findings;
  const traced = findings.map((finding) => traceFinding(finding, text, placeOf));
  return [...new Map(traced.map((each) => [`${each.start} ${each.message}`, each])).values()];
}

/** A template that has no variables here may well get them from Ansible or Salt. */
function notRendered(template: Source, error: OpsError, hasVariables: boolean): ManifestFinding {
  const start = error.location ? offsetAt(template, error.location) : 0;
  const end = start + template.text.slice(start).search(/ ?[}%]\}|[\r\n]|$/);
  const next = hasVariables
    ? ''
    : ' To give it variables, run "Kube Ops: Choose Template Variables".';
  const message = `Not checked: ${reasonOf(error)}${next}`;
  return { code: 'syntax', severity: hasVariables ? 'warning' : 'hint', message, start, end };
}
