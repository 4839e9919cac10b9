// What is wrong with a text, and where.
import {
  closestTo,
  offsetAt,
  printYaml,
  reasonOf,
  type Manifest,
  type ScannedManifests,
  type Source,
  type Span,
  type TextEdit,
} from '../manifest';
import { timeSlicer, typeKey, type OpsError, type SourceLocation } from '../model';
import type { CheckedObjects } from './checks/checked-objects';
import { didYouMean, type Fault, type FindingCode, type FindingSeverity } from './checks/fault';
import { objectFaults, removalFaults } from './checks/objects';
import { headOfNode, nodeAt, objectsIn, sketchAround } from './places';
import { keyNameOf, sketch, type Sketch } from './sketch';
import type { LanguageContext } from './context';

export interface ManifestFinding extends Span {
  readonly code: FindingCode;
  readonly severity: FindingSeverity;
  readonly message: string;
  readonly fix?: TextEdit & { readonly title: string };
}

const MOST_FINDINGS = 500;

/** Without `around`, only what needs no schema is checked. */
export async function findingsIn(
  source: Source,
  { errors, warnings, manifests }: ScannedManifests,
  around: LanguageContext | undefined,
  checked?: CheckedObjects,
): Promise<ManifestFinding[]> {
  checked?.renew();
  const findings = [
    ...errors.flatMap((error) => errorFindings(source, error)),
    ...warnings
      .slice(0, MOST_FINDINGS)
      .map(({ location, message }) => toLineEnd(source, location, 'warning', message)),
  ];
  const [pause, hinted] = [timeSlicer(), new Set<string>()];
  const sketches = new Map<Manifest['document'], Sketch>();
  for (const { object, document, path } of manifests) {
    const faults = (around ? objectFaults(object, around, checked) : removalFaults(object)).filter(
      ({ severity }) => severity !== 'hint' || hinted.size < hinted.add(typeKey(object)).size,
    );
    for (const fault of faults.slice(0, Math.max(0, MOST_FINDINGS - findings.length))) {
      const root = sketches.get(document) ?? sketch(source.text, document);
      sketches.set(document, root);
      findings.push(placed(source.text, root, { ...fault, path: [...path, ...fault.path] }));
    }
    await pause();
  }
  return findings;
}

export function placed(text: string, root: Sketch, fault: Fault): ManifestFinding {
  const { code, severity, message, isInKey, path } = fault;
  const { node, isExact } = nodeAt(root, path);
  if (!isExact) return { code, severity, message, ...headOfNode(node) };
  const word = (isInKey && node.key) || node;
  const { start, end } = headOfNode(word);
  const head = code === 'removed-api' ? (node.key?.start ?? start) : start;
  return { code, severity, message, start: head, end, fix: fixOf(text, word, fault) };
}

function fixOf(text: string, { start, end, style }: Sketch, { meant, quotes }: Fault) {
  if (style !== 'plain' && style !== 'quoted') return undefined;
  const written = text.slice(start, end);
  const fix = (title: string, text: string) => ({ title, start, end, text });
  if (quotes === 'add') return fix('Put the value in quotes', JSON.stringify(written));
  if (quotes === 'remove') return fix('Remove the quotes', written.slice(1, -1));
  if (meant === undefined) return undefined;
  const spelled = style === 'quoted' ? JSON.stringify(meant) : printYaml(meant).trimEnd();
  return fix(`Change to "${meant}"`, spelled);
}

function errorFindings(source: Source, error: OpsError): ManifestFinding[] {
  if (!error.location) return [];
  const misspelt = misspeltHead(source.text, offsetAt(source, error.location));
  return misspelt.length > 0
    ? misspelt
    : [toLineEnd(source, error.location, 'error', reasonOf(error))];
}

/** An object that starts at `offset` may lack its kind or API version only by a slip in the key. */
function misspeltHead(text: string, offset: number): ManifestFinding[] {
  const root = sketchAround(text, offset);
  const { node } = (root ? objectsIn(root) : []).find(({ node }) => node.start === offset) ?? {};
  if (!node) return [];
  const keys = node.children.map(keyNameOf);
  return ['apiVersion', 'kind'].flatMap((meant) => {
    const slip = keys.includes(meant) ? undefined : closestTo(meant, keys);
    if (slip === undefined) return [];
    const message = `Unknown field "${slip}".${didYouMean(meant)}`;
    const fault = { code: 'unknown-field', severity: 'error', message, meant } as const;
    return placed(text, node, { ...fault, path: [slip], isInKey: true });
  });
}

function toLineEnd(
  source: Source,
  at: SourceLocation,
  severity: FindingSeverity,
  message: string,
): ManifestFinding {
  const start = offsetAt(source, at);
  const end = start + source.text.slice(start).search(/[\r\n]|$/);
  return { code: 'syntax', severity, message, start, end };
}
