import * as vscode from 'vscode';
import {
  describeRef,
  hasCode,
  isSameFile,
  locate,
  reasonOf,
  type AddedField,
  type Drift,
  type DriftField,
  type FieldPath,
  type OpsError,
  type SyncStatus,
} from '../../ops';
import { rangeIn } from '../manifests/problems';

/** How an object's drift shows in its file. */
export interface DriftMarks {
  readonly fields: readonly {
    readonly field: DriftField | AddedField;
    readonly problem: vscode.Diagnostic;
  }[];
  /** That the object is absent, or its drift unknown. Only a folder's check lists it. */
  readonly whole?: vscode.Diagnostic;
}

export async function marksOf(syncStatus: SyncStatus): Promise<DriftMarks> {
  if (syncStatus.state === 'inSync' && syncStatus.drift.added.length === 0) return { fields: [] };
  const { headOf } = await locate(syncStatus.manifest);
  const at = (path: FieldPath, message: string) =>
    driftDiagnostic(rangeIn(syncStatus.manifest.document.source, headOf(path)), message);
  if (syncStatus.state === 'unknown')
    return { fields: [], whole: at(['kind'], `Drift is unknown: ${reasonOf(syncStatus.error)}`) };
  const { ref, drift } = syncStatus;
  if (syncStatus.state === 'absent')
    return { fields: [], whole: at(['kind'], `${describeRef(ref)} is not on ${ref.cluster}.`) };
  const how = localNote(drift);
  const fields = drift.fields.map((field) => {
    const detail = how ? `${field.note}; ${how}` : field.note;
    const message = `${describeRef(ref)} differs on ${ref.cluster} in ${field.name} (${detail}).`;
    return { field, problem: at(field.path, message) };
  });
  const added = drift.added.map((field) => ({
    field,
    problem: at(
      field.path,
      `${describeRef(ref)} on ${ref.cluster} has a field that this file lacks: ${field.note}.`,
    ),
  }));
  return { fields: [...fields, ...added] };
}

export function problemsOf({ fields, whole }: DriftMarks): vscode.Diagnostic[] {
  return [...fields.map(({ problem }) => problem), ...(whole ? [whole] : [])];
}

/** Says why, if the comparison was made without the server. */
export function localNote({ refusal }: Drift): string | undefined {
  if (!refusal) return undefined;
  return `compared locally, because ${hasCode(refusal, 'Forbidden') ? 'a dry run is forbidden' : 'the server refuses the manifest'}`;
}

/** For a file that cannot be read. A place in rendered text is no place in that file. */
export function faultDiagnostic(file: string, error: OpsError): vscode.Diagnostic {
  const place = isSameFile(file, error.location?.file) ? error.location : undefined;
  const at = new vscode.Position((place?.line ?? 1) - 1, (place?.column ?? 1) - 1);
  const reason = place ? reasonOf(error) : error.message;
  return driftDiagnostic(new vscode.Range(at, at), `Drift is unknown: ${reason}`);
}

function driftDiagnostic(range: vscode.Range, message: string): vscode.Diagnostic {
  const diagnostic = new vscode.Diagnostic(range, message, vscode.DiagnosticSeverity.Information);
  return Object.assign(diagnostic, { source: 'Kube Ops', code: 'drift' });
}
