// Findings on rendered text, moved to the template that printed it.
import { doubtAbout, type Span, type TemplatePlace } from '../manifest';
import type { ManifestFinding } from './findings';

/** `placeOf` comes from `alignWithTemplate`. A fix is kept only where the template has the same text. */
export function traceFinding(
  { fix, ...finding }: ManifestFinding,
  output: string,
  placeOf: (printed: Span) => TemplatePlace,
): ManifestFinding {
  const place = placeOf(finding);
  const lineStart = output.lastIndexOf('\n', finding.start) + 1;
  const message = finding.message + doubtAbout(place, output.slice(lineStart, lineStart + 200));
  const { start, end } = place;
  const isSame = place.match === 'text' && fix?.start === finding.start && fix.end === finding.end;
  return { ...finding, message, start, end, ...(isSame && { fix: { ...fix, start, end } }) };
}
