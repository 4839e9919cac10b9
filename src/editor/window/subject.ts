import * as vscode from 'vscode';
import type { TypeRef } from '../../ops';

/** What a tree node or a live document is about, and so what a command takes from it. */
export interface Subject {
  /** The cluster's `key`. */
  readonly cluster: string;
  readonly namespace?: string;
  readonly type?: TypeRef;
  readonly name?: string;
  readonly container?: string;
}

export const OBJECT_SCHEME = 'kubeops';
/** Of a Secret's manifest or patch that has no file. */
export const UNTITLED_SECRET_SCHEME = 'kubeops-untitled';

export function isUntitled({ scheme }: vscode.Uri): boolean {
  return scheme === 'untitled' || scheme === UNTITLED_SECRET_SCHEME;
}

/** The path is for people to read. What it names is in the query, where any text is safe. */
export function subjectUri(
  { cluster, namespace, type, name }: Subject,
  path: string,
  extra: Record<string, string> = {},
): vscode.Uri {
  const fields = Object.entries({
    cluster,
    apiVersion: type?.apiVersion,
    kind: type?.kind,
    namespace,
    name,
    ...extra,
  });
  const query = new URLSearchParams(
    fields.filter((field): field is [string, string] => field[1] !== undefined),
  );
  return vscode.Uri.from({ scheme: OBJECT_SCHEME, path, query: query.toString() });
}

export function subjectOfUri(uri: vscode.Uri | undefined): Subject | undefined {
  if (uri?.scheme !== OBJECT_SCHEME) return undefined;
  const { cluster, apiVersion, kind, namespace, name } = Object.fromEntries(
    new URLSearchParams(uri.query),
  );
  if (!cluster || !apiVersion || !kind) return undefined;
  return { cluster, namespace, type: { apiVersion, kind }, name };
}
