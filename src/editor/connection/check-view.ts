import * as vscode from 'vscode';
import {
  cancelled,
  wrapWords,
  type ConnectionReport,
  type FieldReport,
  type StepReport,
} from '../../ops';
import { REPORT_LANGUAGE } from '../health/reports';
import { ReadOnlyDocuments } from '../ui/read-only-documents';
import type { Services } from '../window/services';

const NAME_WIDTH = 23;

/** Opens the report at once and fills it in step by step. Closing it ends the check. */
export async function showCheck(
  services: Services,
  alias: string,
  overlay: unknown,
): Promise<ConnectionReport> {
  const closed = new AbortController();
  let show: ((report: ConnectionReport) => void) | undefined;
  const { document } = await services
    .use(ReadOnlyDocuments)
    .show(`Connection to ${alias}`, (update) => {
      show = (report) => update(formatReport(report));
      return { dispose: () => closed.abort(cancelled()) };
    });
  await vscode.languages.setTextDocumentLanguage(document, REPORT_LANGUAGE);
  const report = await services.clusters.connections.check(alias, {
    overlay,
    signal: closed.signal,
    onProgress: show,
  });
  show?.(report);
  return report;
}

function formatReport({ cluster, ok, fields, steps }: ConnectionReport): string {
  const verdict = ok === undefined ? 'checking...' : ok ? 'it works' : 'it fails';
  return [
    `Connection to ${cluster}: ${verdict}`,
    '',
    'Steps',
    ...steps.flatMap(formatStep),
    ...(fields.length > 0 ? ['', 'Effective settings', ...fields.flatMap(formatField)] : []),
    '',
  ].join('\n');
}

function formatStep({ step, ok, detail, hint }: StepReport): string[] {
  return [
    ...columns(`${step}:`.padEnd(14) + (ok ? 'ok' : 'failed:'), detail),
    ...(hint ? ['', ...columns('What to do:', hint)] : []),
  ];
}

function formatField({ field, value, source }: FieldReport): string[] {
  return [...columns(`${field}:`, value), ...columns('', `from ${source}`)];
}

/** Wraps the text beside the name, so that the cause of a failure needs no scrolling. */
function columns(name: string, text: string): string[] {
  const lines = wrapWords(text, 76);
  return lines.map((line, index) => `  ${(index === 0 ? name : '').padEnd(NAME_WIDTH)}${line}`);
}
