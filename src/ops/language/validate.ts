// The editor's checks, for a whole input and with every answer waited for.
import type { Cluster } from '../cluster';
import { pingFailure } from '../connection';
import {
  inputEntriesOf,
  isUnrendered,
  locationAt,
  reasonOf,
  renderIfTemplate,
  scanEntry,
  scanManifests,
  type ManifestInput,
  type ScannedManifests,
  type Source,
} from '../manifest';
import { hasCode, throwIfAborted, valueAt } from '../model';
import type { FindingSeverity } from './checks/fault';
import { findingsIn } from './findings';
import { Lookups } from './lookups';
import { LanguageContext, type Situation } from './context';
import { documentsIn } from './places';
import { sketch } from './sketch';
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

/** In the order of files and lines. What could not be checked has a finding that says so. */
export async function validateInput(
  input: ManifestInput,
  { cluster, namespace, workspace: others, checkChart }: Validation,
  signal: AbortSignal,
): Promise<LineFinding[]> {
  const [workspace, parts] = [new Workspace(others), [] as Part[]];
  for await (const part of partsOf(input, !!checkChart, signal)) {
    parts.push(part);
    if ('source' in part) await workspace.set(part.source.file ?? '', part.source.text);
  }
  const failure = cluster && (await pingFailure(cluster.connection.transport, signal));
  const lookups = cluster && !failure ? new Lookups(cluster, signal, Infinity) : undefined;
  const found: LineFinding[][] = [];
  for (const part of parts) {
    const situation = { workspace, lookups, namespace };
    if ('chart' in part) found.push((await checkChart?.(part.chart, situation)) ?? []);
    else found.push('source' in part ? await check(part, situation, signal) : [part]);
  }
  if (failure) found.push([unchecked(undefined, `what needs the cluster. ${failure.message}`)]);
  return found.flat();
}

async function* partsOf(
  input: ManifestInput,
  withCharts: boolean,
  signal: AbortSignal,
): AsyncGenerator<Part> {
  for (const text of input.texts ?? []) {
    const source = await renderIfTemplate(text, input);
    yield { ...(await scanManifests(source, signal, MOST_SYNTAX_ERRORS)), source };
  }
  for await (const entry of inputEntriesOf(input)) {
    throwIfAborted(signal);
    try {
      const part = await scanEntry(entry, input, signal, MOST_SYNTAX_ERRORS);
      if ('source' in part) yield part;
      else if (entry.type === 'chart' && withCharts) yield { chart: entry.path };
      else if (entry.type !== 'file') yield unchecked(part.path, `this is ${part.what}.`);
    } catch (error) {
      if (!hasCode(error, 'InvalidManifest')) throw error;
      const { location } = error;
      // Only a template's fault has a place here, and it may only lack its variables.
      yield location
        ? { ...unchecked(entry.path, reasonOf(error)), severity: 'warning', line: location.line }
        : { severity: 'error', message: error.message, file: entry.path, line: 1 };
    }
  }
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
