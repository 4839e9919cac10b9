import { lastingCell, type Row } from '../../browse';
import type { Lookup } from '../../cluster';
import {
  age,
  CLUSTER_ROLE,
  CLUSTER_ROLE_BINDING,
  CONFIG_MAP,
  CRD,
  CRON_JOB,
  groupKind,
  INGRESS,
  isRecord,
  LIMIT_RANGE,
  NAMESPACE,
  NODE,
  POD,
  RESOURCE_QUOTA,
  ROLE,
  ROLE_BINDING,
  SECRET,
  SERVICE,
  SERVICE_ACCOUNT,
  WORKLOAD_KINDS,
  type CustomResourceDefinition,
  type KubeObject,
  type Type,
  type TypeRef,
} from '../../model';
import type { EnvironmentViews } from '../environment';
import { fields, otherFields, section, table, type ReportField } from '../layout';
import type { Section } from '../sections';
import { bindingDetails, roleDetails, serviceAccountDetails } from './access';
import { configMapDetails, secretDetails } from './data';
import { limitRangeDetails, namespaceDetails, quotaDetails } from './namespace';
import { ingressDetails, serviceDetails } from './network';
import { nodeDetails } from './node';
import { podDetails } from './pod';
import { cronJobDetails, workloadDetails } from './workload';

type Details<T = KubeObject> = (object: T, lookup: Lookup, views: EnvironmentViews) => Section[];

const entry = <T extends KubeObject>(type: Type<T>, render: Details<T>) =>
  [groupKind(type), render as Details] as const;

const DETAILS = new Map([
  ...WORKLOAD_KINDS.map((type: Type) => entry(type, workloadDetails)),
  entry(POD, podDetails),
  entry(CRON_JOB, cronJobDetails),
  entry(NODE, nodeDetails),
  entry(SERVICE, serviceDetails),
  entry(INGRESS, ingressDetails),
  entry(CONFIG_MAP, configMapDetails),
  entry(SECRET, secretDetails),
  entry(NAMESPACE, namespaceDetails),
  entry(RESOURCE_QUOTA, quotaDetails),
  entry(LIMIT_RANGE, limitRangeDetails),
  entry(SERVICE_ACCOUNT, serviceAccountDetails),
  ...[ROLE, CLUSTER_ROLE].map((type) => entry(type, roleDetails)),
  ...[ROLE_BINDING, CLUSTER_ROLE_BINDING].map((type) => entry(type, bindingDetails)),
  entry(CRD, crdDetails),
]);

export const hasOwnDetails = (type: TypeRef) => DETAILS.has(groupKind(type));

/** The sections that depend on the kind. `row` is for one without details of its own. */
export function detailsOf(
  object: KubeObject,
  lookup: Lookup,
  row: Row | undefined,
  views: EnvironmentViews = {},
): Section[] {
  return DETAILS.get(groupKind(object))?.(object, lookup, views) ?? plainDetails(object, row);
}

/** A schema can run to a megabyte, and is left to the YAML. */
function crdDetails({ spec }: CustomResourceDefinition): Section[] {
  const versions = spec.versions.map(({ name, served, storage, deprecated }) => [
    name,
    ...[served, storage, deprecated].map((flag) => (flag ? 'yes' : 'no')),
  ]);
  return [
    ...section(
      'CustomResourceDefinition',
      fields([...otherFields(spec.names), ...otherFields(spec, 'names', 'versions')]),
    ),
    ...section('Versions', table(['Name', 'Served', 'Stored', 'Deprecated'], versions)),
  ];
}

/** The columns of `kubectl get`, and then its fields as they are. Conditions have their own section. */
function plainDetails(object: KubeObject, row: Row | undefined): Section[] {
  const { apiVersion, kind, metadata, spec, status, ...rest } = object;
  const part = (name: string, value: unknown, ...except: string[]) =>
    fields(otherFields(isRecord(value) ? value : { [name]: value }, ...except));
  return [
    ...section('Summary', fields(row ? printerColumns(row) : [])),
    ...section('Spec', part('spec', withEmptyMapsShown(spec))),
    ...section('Content', fields(otherFields(rest))),
    ...section('Status', part('status', status, 'conditions')),
  ];
}

/** In a spec an empty map says something: `podSelector: {}` selects every pod, and `selfSigned: {}` is an Issuer's type. */
function withEmptyMapsShown(spec: unknown): unknown {
  if (!isRecord(spec)) return spec;
  const isEmptyMap = (value: unknown) => isRecord(value) && Object.keys(value).length === 0;
  return Object.fromEntries(
    Object.entries(spec).map(([key, value]) => [key, isEmptyMap(value) ? '{}' : value]),
  );
}

function printerColumns(row: Row): ReportField[] {
  return row.columns.flatMap(({ name }, index): ReportField[] => {
    const cell = lastingCell(row, index);
    if (['Name', 'Age', 'Created At'].includes(name)) return [];
    if (typeof cell === 'string') return /^<\w+>$/.test(cell) ? [] : [[name, cell]];
    return [[name, 'since' in cell ? `${age(new Date(cell.since).toISOString())} ago` : cell.text]];
  });
}
