import { tableReader, type Column, type Resource, type TableRow, type View } from '../cluster';
import {
  cronJobHealth,
  healthOf,
  healthSource,
  lastRunTime,
  podHealthFromRow,
  pressuresOf,
  type Health,
} from '../health';
import {
  controllerOf,
  directManagerOf,
  FLUX_KINDS,
  formatTaint,
  groupKind,
  JOB,
  INGRESS,
  isBuiltIn,
  localTime,
  podSpecOf,
  valueAt,
  type CronJob,
  type KubeNode,
  type KubeObject,
  type ObjectMeta,
  type OwnerReference,
  type Service,
} from '../model';
import {
  backendsOf,
  podLabelsOf,
  selectorOf,
  servicePortsOf,
  type Backend,
  type BackendPort,
} from '../relations';

/** A state that decides which commands apply. What Flux or Argo CD manages is `reconciled`. */
export type ObjectState = 'cordoned' | 'tainted' | 'paused' | 'suspended' | 'reconciled';

/** What a list keeps of one object: a small part of it, so that 10,000 of them stay cheap. */
export interface Row {
  readonly metadata: Readonly<Pick<ObjectMeta, 'name' | 'namespace' | 'uid' | 'labels'>>;
  readonly created?: string;
  readonly deleted?: string;
  readonly controller?: OwnerReference;
  readonly columns: readonly Column[];
  readonly cells: readonly unknown[];
  /** The time that the ages among the cells are counted to. */
  readonly readAt: number;
  /** Absent for kinds that have no status, unless the object is being deleted. */
  readonly health?: Health;
  readonly states: readonly ObjectState[];
  /** What matters and is in no column, such as a node's taints. */
  readonly remarks: readonly string[];
  /** What matters more than any column, or belies them: `node lost`. */
  readonly alert?: string;
  /** The node that a pod is on. */
  readonly node?: string;
  /** A pod that had restarted several times, perhaps within ten minutes, when its row was read. */
  readonly keepsRestarting?: boolean;
  readonly cronStatus?: CronJob['status'];
  /** A Service's, and the labels that a workload gives its pods. */
  readonly selector?: Record<string, string>;
  readonly podLabels?: Record<string, string>;
  /** As `name/protocol`: the ports of its pods that a Service names, and those that a workload gives them. */
  readonly targetPorts?: readonly string[];
  readonly podPorts?: readonly string[];
  /** Where an Ingress sends traffic, and the ports at which a Service takes it. */
  readonly backends?: readonly Backend[];
  readonly ports?: readonly BackendPort[];
  readonly isUnderPressure?: boolean;
  readonly isScaledToZero?: boolean;
  /** Set on a row that others have completed: the one that was read. */
  readonly completes?: Row;
}

type Extras = Pick<Row, 'states' | 'remarks'> & Partial<Row>;

const NONE = [] as const;
const NO_EXTRAS: Extras = { states: NONE, remarks: NONE };

const EXTRAS: Record<string, (object: KubeObject) => Extras> = {
  Node: nodeExtras,
  'Deployment.apps': (object) =>
    valueAt(object, ['spec', 'paused']) ? { states: ['paused'], remarks: ['paused'] } : NO_EXTRAS,
  'CronJob.batch': cronJobExtras,
  ...Object.fromEntries([JOB, ...FLUX_KINDS].map((type) => [groupKind(type), suspensionExtras])),
  Service: serviceExtras,
  [groupKind(INGRESS)]: (ingress) => ({ ...NO_EXTRAS, backends: backendsOf(ingress) }),
};

function serviceExtras(service: Service): Extras {
  return {
    ...NO_EXTRAS,
    selector: selectorOf(service)?.value.matchLabels,
    ports: servicePortsOf(service),
    targetPorts: service.spec?.ports?.flatMap(({ targetPort, protocol = 'TCP' }) =>
      typeof targetPort === 'string' ? `${targetPort}/${protocol}` : [],
    ),
  };
}

function templateFacts(object: KubeObject): Pick<Row, 'podLabels' | 'podPorts' | 'isScaledToZero'> {
  const spec = podSpecOf(object);
  if (!spec) return {};
  const ports = isBuiltIn(object)
    ? [...spec.containers, ...(spec.initContainers ?? [])].flatMap((each) => each.ports ?? [])
    : [];
  return {
    podLabels: podLabelsOf(object)?.value,
    isScaledToZero: valueAt(object, ['spec', 'replicas']) === 0,
    podPorts: ports.flatMap(({ name, protocol = 'TCP' }) => (name ? `${name}/${protocol}` : [])),
  };
}

function suspensionExtras(object: KubeObject): Extras {
  return valueAt(object, ['spec', 'suspend']) ? { states: ['suspended'], remarks: [] } : NO_EXTRAS;
}

function cronJobExtras(cronJob: KubeObject): Extras {
  const { status } = cronJob as CronJob;
  return { ...suspensionExtras(cronJob), cronStatus: status, ...lastRunWords(status, []) };
}

export function lastRunWords(status: CronJob['status'], runs: readonly Row[]) {
  const last = lastRunTime(status, runs);
  return {
    alert: cronJobHealth({ status }, runs).state === 'failed' ? 'last run failed' : undefined,
    remarks: last ? [`last run ${localTime(Date.parse(last)).slice(0, 16)}`] : [],
  };
}

function nodeExtras(node: KubeNode): Extras {
  const { spec } = node;
  const pressures = pressuresOf(node).map(({ condition }) => condition.type);
  // The Status column already says SchedulingDisabled.
  const taints = (spec?.taints ?? [])
    .filter(({ key }) => key !== 'node.kubernetes.io/unschedulable')
    .map(formatTaint);
  const states: ObjectState[] = [];
  if (spec?.unschedulable) states.push('cordoned');
  if (taints.length > 0) states.push('tainted');
  return { states, remarks: [...pressures, ...taints], isUnderPressure: pressures.length > 0 };
}

export const rowView: View<Row> = {
  id: 'rows',
  reader: (resource) => {
    const source = healthSource(resource);
    const extras = EXTRAS[groupKind(resource)];
    const healthOfRow = (row: TableRow) => {
      if (source === 'none' && !row.object.metadata.deletionTimestamp) return undefined;
      return source === 'cells' ? podHealthFromRow(row) : healthOf(typed(row.object, resource));
    };
    return tableReader(resource, source === 'object' || extras ? 'Object' : 'Metadata', (row) => {
      const object = typed(row.object, resource);
      const { columns, cells } = row;
      const facts = source === 'cells' ? podFacts(row) : templateFacts(object);
      // Under Node 20, a spread would give each row a hidden class of its own, and slow every reader.
      return Object.assign(bareRow(object), facts, { columns, cells, health: healthOfRow(row) });
    });
  },
};

/** The row of an object that was read whole, which has none of the server's cells. */
export function rowOf(object: KubeObject): Row {
  const { apiVersion, kind, metadata, ...content } = object;
  const canTell = healthSource(object) !== 'none' && Object.keys(content).length > 0;
  return {
    ...bareRow(object),
    health: canTell || metadata.deletionTimestamp ? healthOf(object) : undefined,
  };
}

function bareRow(object: KubeObject): Row {
  const { metadata } = object;
  const { name, namespace, uid, labels } = metadata;
  const extras = EXTRAS[groupKind(object)]?.(object) ?? NO_EXTRAS;
  const tool = directManagerOf(object)?.tool;
  return {
    metadata: { name, namespace, uid, labels },
    created: metadata.creationTimestamp,
    controller: controllerOf(metadata),
    deleted: metadata.deletionTimestamp,
    columns: NONE,
    cells: NONE,
    readAt: Date.now(),
    ...extras,
    states: tool === 'flux' || tool === 'argocd' ? [...extras.states, 'reconciled'] : extras.states,
  };
}

function podFacts({ columns, cells }: TableRow): Pick<Row, 'node' | 'keepsRestarting'> {
  const [node, restarts] = ['Node', 'Restarts'].map((wanted) => {
    const cell = cells[columns.findIndex(({ name }) => name === wanted)];
    return typeof cell === 'string' && cell !== '<none>' ? cell : undefined;
  });
  // The server writes `3 (5m10s ago)`, or only `3` if the kubelet has forgotten when.
  return { node, keepsRestarting: /^([2-9]|\d\d+)( \((\dm)?(\d+s)? ago\))?$/.test(restarts ?? '') };
}

function typed(object: KubeObject, { apiVersion, kind }: Resource): KubeObject {
  return { ...object, apiVersion, kind };
}
