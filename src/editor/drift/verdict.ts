import * as vscode from 'vscode';
import {
  checkDrift,
  describeRef,
  hasCode,
  headOf,
  locationAt,
  OpsError,
  reasonOf,
  resolveManifests,
  throwIfAborted,
  toOpsError,
  type Cluster,
  type Drift,
  type DriftField,
  type IgnoreOptions,
  type Manifest,
  type ResolvedManifest,
} from '../../ops';

/** What came of comparing one manifest with its cluster. */
export type Verdict = Drift | OpsError;

export function stateOf(verdict: Verdict) {
  if (verdict instanceof OpsError) return 'unknown';
  return !verdict.live ? 'absent' : verdict.fields.length > 0 ? 'differs' : 'inSync';
}

/** One fault, such as a kind that may not be read, must not hide the verdicts of the other objects. */
export async function resolveOne(
  cluster: Cluster,
  manifest: Manifest,
  namespace: string | undefined,
  signal: AbortSignal,
): Promise<ResolvedManifest | OpsError> {
  const resolved = await resolveManifests(
    cluster,
    [manifest],
    { namespace, allowUnserved: true },
    signal,
  ).catch(toOpsError);
  return resolved instanceof OpsError
    ? resolved
    : (resolved[0] ?? new OpsError('InvalidManifest', 'It holds no object.'));
}

export async function judge(
  cluster: Cluster,
  manifest: ResolvedManifest,
  ignored: IgnoreOptions,
  signal: AbortSignal,
): Promise<Verdict> {
  const verdict = await checkDrift(cluster, manifest, ignored, signal).catch(toOpsError);
  throwIfAborted(signal);
  return verdict;
}

/** Says why, if the comparison was made without the server. */
export function localNote({ refusal }: Drift): string | undefined {
  if (!refusal) return undefined;
  return `compared locally, as ${hasCode(refusal, 'Forbidden') ? 'you may not dry-run' : 'the server refuses the manifest'}`;
}

/** The line of a field, or with `[]` that of the manifest. Generated text has no line in its file. */
export function rangeOfField(manifest: Manifest, path: DriftField['path']): vscode.Range {
  const { source } = manifest.document;
  if (source.generated) return new vscode.Range(0, 0, 0, 0);
  const { start, end } = headOf(manifest, path);
  const { line, column } = locationAt(source, start);
  return new vscode.Range(line - 1, column - 1, line - 1, column - 1 + end - start);
}

function driftDiagnostic(range: vscode.Range, message: string): vscode.Diagnostic {
  const diagnostic = new vscode.Diagnostic(range, message, vscode.DiagnosticSeverity.Information);
  return Object.assign(diagnostic, { source: 'Kube Ops', code: 'drift' });
}

/** For a file that cannot be read. A place in rendered text is no place in that file. */
export function faultDiagnostic(file: string, error: OpsError): vscode.Diagnostic {
  const place = error.location?.file === file ? error.location : undefined;
  const at = new vscode.Position((place?.line ?? 1) - 1, (place?.column ?? 1) - 1);
  const reason = place ? reasonOf(error) : error.message;
  return driftDiagnostic(new vscode.Range(at, at), `Drift is unknown: ${reason}`);
}

export function fieldDiagnostics(
  { manifest, ref }: ResolvedManifest,
  drift: Drift,
): vscode.Diagnostic[] {
  const how = localNote(drift);
  return drift.fields.map(({ name, path, note }) =>
    driftDiagnostic(
      rangeOfField(manifest, path),
      `${describeRef(ref)} differs on ${ref.cluster} in ${name} (${note}${how ? `; ${how}` : ''}).`,
    ),
  );
}

/** As a list of a folder's problems has it: an object that is missing or unknown is one too. */
export function allDiagnostics(
  manifest: Manifest,
  resolved: ResolvedManifest | undefined,
  verdict: Verdict,
): vscode.Diagnostic[] {
  const atHead = (message: string) => [driftDiagnostic(rangeOfField(manifest, ['kind']), message)];
  if (verdict instanceof OpsError) return atHead(`Drift is unknown: ${reasonOf(verdict)}`);
  if (!resolved) return [];
  return verdict.live
    ? fieldDiagnostics(resolved, verdict)
    : atHead(`${describeRef(resolved.ref)} is not on ${resolved.ref.cluster}.`);
}
