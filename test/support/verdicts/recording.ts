// The cases as a real cluster had them. `KUBEOPS_TEST_RECORD=1` makes the cluster test write them anew.
import { readFileSync, writeFileSync } from 'node:fs';
import {
  CONFIG_MAP,
  CRON_JOB,
  groupKind,
  isAmong,
  listAs,
  NODE,
  POD,
  qualifiedName,
  rowView,
  sameKind,
  SECRET,
  SERVICE,
  valueAt,
  WORKLOAD_KINDS,
} from '../../../src/ops';
import { Lookup, tableReader } from '../../../src/ops/cluster';
import { ENDPOINT_SLICE, EVENT, HPA, INGRESS, PVC, STORAGE_CLASS } from '../../../src/ops/model';
import { GROUP } from './cases';

const FILE = new URL('../../recordings/verdicts.jsonl', import.meta.url);
const TYPES = [
  ...[POD, ...WORKLOAD_KINDS, CRON_JOB, HPA, EVENT, CONFIG_MAP, SECRET],
  ...[SERVICE, ENDPOINT_SLICE, INGRESS, PVC, STORAGE_CLASS, NODE],
  { apiVersion: `${GROUP}/v1`, kind: 'Gizmo' },
];
const UNREAD = ['fieldsV1', 'nodeInfo', 'images', 'addresses', 'tolerations', 'volumeMounts'];

const wholeRows = {
  id: 'recording',
  reader: (resource) =>
    tableReader(resource, 'Object', (row) => ({ metadata: row.object.metadata, row })),
};

/** `gone` are subjects that were deleted once their test was over. */
export async function record(cluster, namespace, gone, signal) {
  const resources = cluster.discovery.known.filter((each) => isAmong(each, TYPES));
  const tables = await Promise.all(
    resources.map(async (type) => {
      const selection = { type, namespace: type.namespaced ? namespace : undefined };
      const rows = (await listAs(wholeRows, cluster, selection, signal)).map(({ row }) => row);
      const added = gone.filter(({ kind }) => kind === type.kind).map((object) => ({ object }));
      const columns = rows[0]?.columns.map(({ name }) => ({ name }));
      return [{ type, columns }, ...[...rows, ...added].map(({ columns, ...row }) => row)];
    }),
  );
  const lines = [{ time: Date.now(), namespace }, ...tables.flat()].map((line) =>
    JSON.stringify(line, (key, value) => (UNREAD.includes(key) ? undefined : value)),
  );
  writeFileSync(FILE, `${lines.join('\n')}\n`);
}

function isSelected(object, { namespace, labelSelector, fieldSelector }) {
  const holds = (selector, valueOf) =>
    (selector?.split(',') ?? []).every(
      (term) => valueOf(term.split('=')[0]) === term.split('=')[1],
    );
  return (
    (!namespace || object.metadata.namespace === namespace) &&
    holds(labelSelector, (key) => object.metadata.labels?.[key]) &&
    holds(fieldSelector, (field) => valueAt(object, field.split('.')))
  );
}

/** `edit` may change each object. */
export function readRecording(edit?) {
  const [{ time, namespace }, ...lines] = readFileSync(FILE, 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  for (const { object } of lines) if (object) edit?.(object);
  const tables = [];
  for (const line of lines)
    if (line.type) tables.push({ ...line, rows: [] });
    else tables.at(-1).rows.push(line);
  const objectsOf = (wanted) =>
    tables
      .filter(({ type }) => sameKind(type, wanted))
      .flatMap(({ type: { apiVersion, kind }, rows }) =>
        rows.map(({ object }) => ({ ...object, apiVersion, kind })),
      );
  const byName = (items) => new Map(items.map((each) => [qualifiedName(each.metadata), each]));
  const watch = (selection) => ({
    state: 'live',
    items: byName(objectsOf(selection.type).filter((each) => isSelected(each, selection))),
  });
  const cluster = { alias: 'default', discovery: { known: tables.map(({ type }) => type) } };
  const rowsIn = (namespaced) =>
    new Map(
      tables
        .filter(({ type }) => type.namespaced === namespaced)
        .map(({ type, columns, rows }) => {
          const read = rowView.reader(type).page({ columnDefinitions: columns, rows });
          const byOwnName = new Map(read.map((row) => [row.metadata.name, row]));
          return [groupKind(type), { type, rows: byOwnName }];
        }),
    );
  return {
    time,
    namespace,
    lookup: () => new Lookup(cluster, watch),
    objectOf: (subject) =>
      objectsOf(subject).find(({ metadata }) => metadata.name === subject.name),
    rows: { namespaced: rowsIn(true), cluster: rowsIn(false) },
  };
}
