import {
  listAs,
  tableReader,
  type Cluster,
  type Selection,
  type TableRow,
  type View,
} from '../cluster';
import { stringifyJson, type ObjectMeta } from '../model';

type Line = Pick<TableRow, 'columns' | 'cells'> & {
  readonly metadata: Pick<ObjectMeta, 'name' | 'namespace'>;
};

const lineView: View<Line> = {
  id: 'lines',
  reader: (resource) =>
    tableReader(resource, 'Metadata', ({ columns, cells, object: { metadata } }) => ({
      columns,
      cells,
      metadata: { name: metadata.name, namespace: metadata.namespace },
    })),
};

/** What `kubectl get -o wide` prints. Undefined if there are no objects. */
export async function listTable(
  cluster: Cluster,
  selection: Selection,
  signal: AbortSignal,
): Promise<string | undefined> {
  const lines = await listAs(lineView, cluster, selection, signal);
  const [first] = lines;
  if (!first) return undefined;
  const inNamespaces = (cell = '') =>
    first.metadata.namespace && !selection.namespace ? [cell] : [];
  const headings =
    first.columns.length > 0 ? first.columns.map(({ name }) => name.toUpperCase()) : ['NAME'];
  const heading = [...inNamespaces('NAMESPACE'), ...headings];
  const rows = [
    heading,
    ...lines.map(({ metadata, cells }) => [
      ...inNamespaces(metadata.namespace),
      ...(cells.length > 0 ? cells.map(textOf) : [metadata.name]),
    ]),
  ];
  const widths = heading.map((_, column) =>
    rows.reduce((most, row) => Math.max(most, row[column]?.length ?? 0), 0),
  );
  const padded = (row: string[]) => row.map((cell, column) => cell.padEnd(widths[column] ?? 0));
  return rows.map((row) => `${padded(row).join('   ').trimEnd()}\n`).join('');
}

function textOf(cell: unknown): string {
  if (cell === null) return '<none>';
  return typeof cell === 'string' ? cell.replace(/\s+/g, ' ') : stringifyJson(cell);
}
