import { cancelled, type ConnectionReport, type FieldReport, type StepReport } from '../../ops';
import { ReadOnlyDocuments } from '../read-only-documents';
import type { Services } from '../services';

const NAME_WIDTH = 19;

/** Opens the report at once and fills it in step by step. Closing it ends the check. */
export function showCheck(
  services: Services,
  alias: string,
  overlay: unknown,
): Promise<ConnectionReport> {
  return new Promise((resolve, reject) => {
    const closed = new AbortController();
    services
      .use(ReadOnlyDocuments)
      .show(`Connection to ${alias}`, (update) => {
        const show = (report: ConnectionReport) => {
          update(formatReport(report));
          return report;
        };
        services.clusters.connections
          .check(alias, { overlay, signal: closed.signal, onProgress: show })
          .then(show)
          .then(resolve, reject);
        return { dispose: () => closed.abort(cancelled()) };
      })
      .catch(reject);
  });
}

function formatReport({ cluster, ok, fields, steps }: ConnectionReport): string {
  const verdict =
    ok === undefined ? 'checking…' : ok ? 'it works' : `it fails at ${steps.at(-1)?.step ?? ''}`;
  const sections = [
    [`Connection to ${cluster}: ${verdict}`],
    steps.flatMap(formatStep),
    fields.length > 0 ? ['Fields in force', '', ...fields.flatMap(formatField)] : [],
  ];
  return `${sections
    .map((lines) => lines.join('\n'))
    .join('\n\n')
    .trimEnd()}\n`;
}

function formatStep({ step, ok, detail, hint }: StepReport): string[] {
  return [
    ...columns(`${ok ? '✓' : '✗'} ${step}`, detail),
    ...(hint ? columns('  What to do', hint) : []),
  ];
}

function formatField({ field, value, source }: FieldReport): string[] {
  return [...columns(`  ${field}`, value), ...columns('', `  from ${source}`)];
}

/** Wraps the text beside the name, so that the cause of a failure needs no scrolling. */
function columns(name: string, text: string): string[] {
  const lines = text.match(/.{1,76}(?=\s|$)|\s?\S+/g) ?? [];
  return lines.map((line, index) =>
    index === 0
      ? `${name.padEnd(NAME_WIDTH)} ${line}`
      : `${' '.repeat(NAME_WIDTH)} ${line.trimStart()}`,
  );
}
