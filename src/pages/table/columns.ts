import type { Cell } from '../../../webview/table/protocol';
import {
  BOUNDS,
  describeAllocation,
  describeAmount,
  formatQuantity,
  GAUGED,
  isNearLimit,
  lastingCell,
  lastRestartOf,
  POD,
  NODE,
  percentOf,
  percentOfAllocatable,
  sameKind,
  type Column,
  type Gauged,
  type NodeCapacity,
  type Row,
  type TypeRef,
  type Usage,
} from '../../ops';
import type { TableRows } from './rows';

export interface UsageWithTrends {
  readonly usage: Usage;
  readonly trends: Readonly<Record<Gauged, { readonly heights: number[] }>>;
}

export interface TableColumn {
  readonly title: string;
  /** A shorter heading, for when it stands beside the column `beside`. */
  readonly short?: { readonly heading: string; readonly beside: string };
  readonly group: 'Server' | 'Usage' | 'Labels';
  /** It is shown to someone who has chosen no columns. */
  readonly isUsual: boolean;
  cellOf(row: Row, measured?: UsageWithTrends): Cell;
}

const NAMESPACE_COLUMN: TableColumn = {
  title: 'Namespace',
  group: 'Server',
  isUsual: true,
  cellOf: ({ metadata }) => metadata.namespace ?? '',
};

const NAME_COLUMN: TableColumn = {
  ...NAMESPACE_COLUMN,
  title: 'Name',
  cellOf: ({ metadata }) => metadata.name,
};

/** The name comes first, to stay in sight. `cluster` is given in a table of several. */
export function offeredColumns(
  rows: TableRows,
  cluster: string | undefined,
  isSpread: boolean,
): TableColumn[] {
  const { resource, usageState, nodeRequests } = rows;
  const places = [
    ...(cluster ? [{ ...NAMESPACE_COLUMN, title: 'Cluster', cellOf: () => cluster }] : []),
    ...(isSpread && resource.namespaced ? [NAMESPACE_COLUMN] : []),
  ];
  // A custom kind may have a column of its own called Cluster.
  const printed = serverColumns(resource, rows.columns).map((column) =>
    places.some(({ title }) => title === column.title)
      ? { ...column, title: `${resource.kind} ${column.title}` }
      : column,
  );
  const isNode = ({ title }: TableColumn) => sameKind(resource, POD) && title === 'Node';
  const [first = NAME_COLUMN, ...rest] = printed.filter((column) => !isNode(column));
  return [
    first,
    ...places,
    ...rest,
    ...(usageState && !usageState.problem ? usageColumns(resource) : []),
    ...(nodeRequests ? requestColumns(nodeRequests) : []),
    ...printed.filter(isNode).map((column) => ({ ...column, isUsual: true })),
  ];
}

/** An API that serves no Table has none. What belies a status, such as a lost node, stands before it. */
function serverColumns(type: TypeRef, columns: readonly Column[]): TableColumn[] {
  const alerted = columns.findLastIndex(({ name }) => name === 'Status' || name === 'Active');
  return columns.map(({ name, priority }, index) => ({
    title: name,
    group: 'Server',
    isUsual: !priority,
    cellOf(row) {
      const cell = lastingCell(row, index);
      const last = name === 'Restarts' && sameKind(type, POD) ? lastRestartOf(row) : undefined;
      if (last !== undefined) return { times: Number(cell), last };
      return index === alerted && row.alert && typeof cell === 'string'
        ? `${row.alert} · ${cell}`
        : cell;
    },
  }));
}

function usageColumns(type: TypeRef): TableColumn[] {
  const bounds = BOUNDS.filter((bound) => (bound === 'allocatable') === sameKind(type, NODE));
  return GAUGED.flatMap(({ resource, title }): TableColumn[] => [
    {
      title,
      group: 'Usage',
      isUsual: true,
      cellOf(_row, measured) {
        if (!measured) return '';
        const { usage, trends } = measured;
        const value = usage[resource].used;
        const share = percentOf(usage[resource], 'allocatable');
        return {
          value,
          text: formatQuantity(resource, value) + (share === undefined ? '' : ` (${share}%)`),
          hint: describeAmount(usage, resource),
          trend: trends[resource].heights.map((height) => Math.round(height * 20) / 20),
          isAlarming: resource === 'memory' && isNearLimit(usage),
        };
      },
    },
    ...bounds.map((bound): TableColumn => ({
      title: `${title} / ${bound}`,
      short: { heading: `% ${bound}`, beside: title },
      group: 'Usage',
      isUsual: bound === (resource === 'memory' ? 'limit' : 'request'),
      cellOf(_row, measured) {
        const value = measured && percentOf(measured.usage[resource], bound);
        return value === undefined ? '' : { value, text: `${value}%` };
      },
    })),
  ]);
}

/** `nodes` is by name. */
function requestColumns(nodes: ReadonlyMap<string, NodeCapacity>): TableColumn[] {
  return GAUGED.map(({ resource, title }) => ({
    title: `${title} requested`,
    group: 'Usage',
    isUsual: true,
    cellOf({ metadata }) {
      const allocation = nodes.get(metadata.name)?.[resource];
      if (!allocation) return '';
      const value = percentOfAllocatable(allocation.requested, allocation);
      return { value, text: `${value}%`, hint: describeAllocation(resource, allocation) };
    },
  }));
}

const LABEL = 'Label ';

export function labelColumn(key: string): TableColumn {
  const cellOf = ({ metadata: { labels = {} } }: Row) =>
    (Object.hasOwn(labels, key) ? labels[key] : '') ?? '';
  return { title: LABEL + key, group: 'Labels', isUsual: false, cellOf };
}

/** `choices` says by title what the user has turned on or off. */
export function chosenColumns(
  offered: readonly TableColumn[],
  choices: Readonly<Record<string, boolean>>,
): TableColumn[] {
  const labels = Object.keys(choices).filter((title) => title.startsWith(LABEL));
  return [...offered, ...labels.map((title) => labelColumn(title.slice(LABEL.length)))].filter(
    ({ title, isUsual }) => choices[title] ?? isUsual,
  );
}

export function headingsOf(columns: readonly TableColumn[]): string[] {
  return columns.map(({ title, short }, index) =>
    short && columns[index - 1]?.title === short.beside ? short.heading : title,
  );
}

/** Each title once. The longest list decides the order. */
export function unionOfColumns(lists: readonly (readonly TableColumn[])[]): TableColumn[] {
  const all = lists.toSorted((a, b) => b.length - a.length).flat();
  return [...new Map(all.map((column) => [column.title, column])).values()];
}
