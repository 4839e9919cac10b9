// The editor's checks, for a whole input and with every answer waited for.
import pLimit from 'p-limit';
import type { Cluster } from '../cluster';
import { pingFailure } from '../connection';
import {
  isUnrendered,
  kustomizationIn,
  locationAt,
  readEntries,
  readTextFile,
  reasonOf,
  renderIfTemplate,
  scanEntry,
  scanManifests,
  type InputEntry,
  type ManifestInput,
  type ScannedManifests,
  type Source,
} from '../manifest';
import { hasCode, throwIfAborted, timeSlicer, valueAt } from '../model';
import type { FindingSeverity } from './checks/fault';
import { findingsIn, type ManifestFinding } from './findings';
import { kustomizationFindings } from './kustomization';
import { Lookups } from './lookups';
import { LanguageContext, type Situation } from './context';
import { documentsIn } from './pieces';
import { sketch } from './sketch';
import { inTemplate } from './template';
import { Workspace } from './workspace';

export interface LineFinding {
  readonly severity: FindingSeverity;
  readonly message: string;
  readonly file?: string;
  /** From 1. */
  readonly line: number;
}

interface Validation {
  /** Without one, no request is sent. */
  readonly cluster?: Cluster;
  readonly namespace?: string;
  /** The objects of other files, which the input may name. */
  readonly workspace?: Workspace;
  /** Without it, a chart is not checked. */
  readonly checkChart?: (folder: string, around: Omit<Situation, 'role'>) => Promise<LineFinding[]>;
}

type Text = ScannedManifests & { readonly source: Source };

type Part = Text | LineFinding | { readonly chart: string };

const MOST_SYNTAX_ERRORS = 100;
/** Files that are read, or that wait for the cluster, at one time. */
const CONCURRENCY = 16;

/** In the order of files and lines. What could not be checked has a finding that says so. */
export async function validateInput(
  input: ManifestInput,
  { cluster, namespace, workspace: others, checkChart }: Validation,
  signal: AbortSignal,
): Promise<LineFinding[]> {
  const [workspace, parts] = [new Workspace(others), await partsOf(input, signal)];
  const pause = timeSlicer();
  for (const part of parts) {
    await pause();
    if (!('source' in part)) continue;
    // A sketch also finds the objects of a document that does not parse.
    if (part.errors.length > 0) await workspace.set(part.source.file ?? '', part.source.text);
    else workspace.add(part.manifests);
  }
  const failure = cluster && (await pingFailure(cluster.connection.transport, signal));
  const lookups = cluster && !failure ? new Lookups(cluster, signal, Infinity) : undefined;
  const situation = { workspace, lookups, namespace };
  const found = await pLimit(CONCURRENCY).map(parts, async (part) => {
    await pause();
    if (!('chart' in part)) return 'source' in part ? check(part, situation, signal) : [part];
    return checkChart?.(part.chart, situation) ?? [unchecked(part.chart, 'this is a Helm chart.')];
  });
  if (failure) found.push([unchecked(undefined, `what needs the cluster. ${failure.message}`)]);
  return found.flat();
}

async function partsOf(input: ManifestInput, signal: AbortSignal): Promise<Part[]> {
  const texts: Part[] = [];
  for (const text of input.texts ?? []) {
    const source = await renderIfTemplate(text, input);
    texts.push({ ...(await scanManifests(source, signal, MOST_SYNTAX_ERRORS)), source });
  }
  const [entries, pause] = [await readEntries(input, signal), timeSlicer()];
  // Builds share the folders into which kustomize downloads charts.
  const [reading, building] = [pLimit(CONCURRENCY), pLimit(1)];
  const parts = entries.map((entry) =>
    (entry.type === 'file' ? reading : building)(async () => {
      await pause();
      return partsIn(entry, input, signal);
    }),
  );
  return [...texts, ...(await Promise.all(parts)).flat()];
}

async function partsIn(
  entry: InputEntry,
  input: ManifestInput,
  signal: AbortSignal,
): Promise<Part[]> {
  throwIfAborted(signal);
  if (entry.type === 'chart') return [{ chart: entry.path }];
  const own = entry.type === 'kustomization' ? await inKustomization(entry.path, input) : [];
  if (own.some(({ severity }) => severity === 'error')) return own;
  try {
    const part = await scanEntry(entry, input, signal, MOST_SYNTAX_ERRORS);
    return 'source' in part ? [...own, part] : own;
  } catch (error) {
    if (!hasCode(error, 'InvalidManifest')) throw error;
    const { file = entry.path, line = 1 } = error.location ?? {};
    // A template may only lack its variables.
    if (error.location && entry.type === 'file')
      return [{ ...unchecked(entry.path, reasonOf(error)), severity: 'warning', line }];
    const message = [reasonOf(error), error.hint].filter(Boolean).join(' ');
    return [...own, { severity: 'error', message, file, line }];
  }
}

async function inKustomization(
  folder: string,
  { openText }: ManifestInput,
): Promise<LineFinding[]> {
  const file = await kustomizationIn(folder);
  if (!file) return [];
  const source = { text: openText?.(file) ?? (await readTextFile(file)), file };
  return onLines(source, await kustomizationFindings(source));
}

async function check(
  { source, ...scanned }: Text,
  situation: Omit<Situation, 'role'>,
  signal: AbortSignal,
): Promise<LineFinding[]> {
  if (!source.generated && isUnrendered(source, scanned))
    return [unchecked(source.file, 'this is a template.')];
  if (scanned.manifests.length === 0 && isJsonPatch(source.text)) return [];
  const role = source.generated || !source.file ? 'whole' : situation.workspace.roleOf(source.file);
  const around = new LanguageContext({ ...situation, role });
  let findings = await findingsIn(source, scanned, around);
  while (await around.settle()) findings = await findingsIn(source, scanned, around);
  throwIfAborted(signal);
  return onLines(
    source.placeOf ? { text: source.template ?? '', file: source.file } : source,
    inTemplate(source, findings),
  );
}

function onLines(source: Source, findings: ManifestFinding[]): LineFinding[] {
  return findings
    .sort((a, b) => a.start - b.start)
    .map(({ severity, message, start }) => {
      const { file, line } = locationAt(source, start);
      return { severity, message, file, line };
    });
}

/** A kustomization may list one as a patch. */
function isJsonPatch(text: string): boolean {
  const written = documentsIn(text).flatMap((document) => sketch(text, document).value ?? []);
  return (
    written.length > 0 && written.every((each) => valueAt(each, ['op']) && valueAt(each, ['path']))
  );
}

function unchecked(file: string | undefined, why: string): LineFinding {
  return { severity: 'hint', message: `Not checked: ${why}`, file, line: 1 };
}
