import type { Watch } from '../cluster';
import { describeHealth, lastRunTime, jobRunsOf } from '../health';
import { printYaml } from '../manifest';
import {
  age,
  CONFIG_MAP,
  count,
  CRD,
  CRON_JOB,
  groupKind,
  INGRESS,
  isRecord,
  JOB,
  NODE,
  POD,
  podSelectorOf,
  podSpecOf,
  SECRET,
  SERVICE,
  valueAt,
  WORKLOAD_KINDS,
  type ConfigMap,
  type CronJob,
  type CustomResourceDefinition,
  type Ingress,
  type KubeObject,
  type Secret,
  type Service,
  type Type,
} from '../model';
import { fields, section, table, type ReportCell } from './layout';
import { whenLoaded } from './loaded';
import { nodeDetails } from './node';
import { podDetails, podSpecSections, selectedPods } from './workload';

type Details = (object: KubeObject, watch: Watch) => string[];

const entry = <T extends KubeObject>(
  type: Type<T>,
  render: (object: T, watch: Watch) => string[],
) => [groupKind(type), render as Details] as const;

const DETAILS = new Map([
  ...WORKLOAD_KINDS.map((type: Type) => entry(type, workloadDetails)),
  entry(POD, podDetails),
  entry(CRON_JOB, cronJobDetails),
  entry(NODE, nodeDetails),
  entry(SERVICE, serviceDetails),
  entry(INGRESS, ingressDetails),
  entry(CONFIG_MAP, configMapDetails),
  entry(SECRET, secretDetails),
  entry(CRD, crdDetails),
]);

/** The sections of a description that depend on the kind. */
export function detailsOf(object: KubeObject, watch: Watch): string[] {
  return (DETAILS.get(groupKind(object)) ?? plainDetails)(object, watch);
}

function workloadDetails(workload: KubeObject, watch: Watch): string[] {
  const at = (path: string) => valueAt(workload, path.split('.')) as ReportCell;
  return [
    ...section(
      workload.kind,
      fields([
        ['Replicas', at('spec.replicas')],
        ['Completions', at('spec.completions')],
        ['Parallelism', at('spec.parallelism')],
        ['Backoff limit', at('spec.backoffLimit')],
        ['Selector', podSelectorOf(workload)],
        ['Strategy', at('spec.strategy.type') ?? at('spec.updateStrategy.type')],
        ['Partition', at('spec.updateStrategy.rollingUpdate.partition')],
        ['Paused', (at('spec.paused') ?? at('spec.suspend')) ? 'yes' : undefined],
      ]),
    ),
    ...selectedPods(workload, watch),
    ...podSpecSections(podSpecOf(workload)),
  ];
}

function cronJobDetails(cronJob: CronJob, watch: Watch): string[] {
  const { metadata, spec, status } = cronJob;
  const jobs = watch({ type: JOB, namespace: metadata.namespace });
  const runs = jobRunsOf(cronJob, jobs.items.values());
  const lastRun = lastRunTime(status, runs) ?? (jobs.state === 'live' ? 'never' : 'none scheduled');
  const runRows = runs.map(({ metadata: { name }, created, health }) => [
    name,
    created && age(created),
    describeHealth(health),
  ]);
  return [
    ...section(
      'CronJob',
      fields([
        ['Schedule', [spec?.schedule, spec?.timeZone].filter(Boolean).join(' in ')],
        ['Suspended', spec?.suspend ? 'yes' : 'no'],
        ['Concurrency', spec?.concurrencyPolicy],
        ['Last run', lastRun],
        ['Last success', status?.lastSuccessfulTime],
      ]),
    ),
    ...section(
      'Runs',
      whenLoaded(jobs, () => table(['Job', 'Age', 'Health'], runRows)),
    ),
    ...podSpecSections(spec?.jobTemplate.spec?.template.spec),
  ];
}

function serviceDetails(service: Service, watch: Watch): string[] {
  const { type, clusterIP, externalName, ports = [] } = service.spec ?? {};
  return [
    ...section(
      'Service',
      fields([
        ['Type', type],
        ['Cluster IP', clusterIP],
        ['External', externalName ?? addressesOf(service)],
        ['Selector', podSelectorOf(service)],
      ]),
    ),
    ...section(
      'Ports',
      table(
        ['Port', 'Target', 'Node port', 'Name'],
        ports.map(({ port, protocol = 'TCP', targetPort, nodePort, name }) => [
          `${port}/${protocol}`,
          targetPort,
          nodePort,
          name,
        ]),
      ),
    ),
    ...selectedPods(service, watch),
  ];
}

function addressesOf({ status }: Service | Ingress): string[] {
  return (status?.loadBalancer?.ingress ?? []).map(({ hostname, ip }) => hostname ?? ip ?? '');
}

function ingressDetails(ingress: Ingress): string[] {
  const { ingressClassName, defaultBackend, rules = [], tls = [] } = ingress.spec ?? {};
  const nameOf = ({ service, resource }: NonNullable<typeof defaultBackend>) =>
    service
      ? `${service.name}:${service.port?.name ?? service.port?.number ?? ''}`
      : resource?.name;
  const routes = rules.flatMap(({ host = '*', http }) =>
    (http?.paths ?? []).map(({ path = '/', backend }) => [host, path, nameOf(backend)]),
  );
  return [
    ...section(
      'Ingress',
      fields([
        ['Class', ingressClassName],
        ['Address', addressesOf(ingress)],
        ['Default backend', defaultBackend && nameOf(defaultBackend)],
        [
          'TLS',
          tls.map(
            ({ hosts = ['*'], secretName = 'the default certificate' }) =>
              `${hosts.join(', ')} with ${secretName}`,
          ),
        ],
      ]),
    ),
    ...section('Rules', table(['Host', 'Path', 'Backend'], routes)),
  ];
}

function sizes(data: Record<string, string> | undefined, encoding: BufferEncoding): ReportCell[][] {
  return Object.entries(data ?? {}).map(([key, value]) => [
    key,
    count(Buffer.byteLength(value, encoding), 'byte'),
  ]);
}

function configMapDetails({ data, binaryData }: ConfigMap): string[] {
  return section(
    'Data',
    table(['Key', 'Size'], [...sizes(data, 'utf8'), ...sizes(binaryData, 'base64')]),
  );
}

function secretDetails({ type, data }: Secret): string[] {
  return [
    ...section('Secret', fields([['Type', type]])),
    ...section('Data', table(['Key', 'Size'], sizes(data, 'base64'))),
  ];
}

/** A CRD's schema can run to a megabyte, and is left to its YAML. */
function crdDetails({ spec }: CustomResourceDefinition): string[] {
  return section(
    'Definition',
    fields([
      ['Kind', spec.names.kind],
      ['Short names', spec.names.shortNames?.join(', ')],
      ['Scope', spec.scope],
      [
        'Versions',
        spec.versions.map(
          ({ name, served, storage }) =>
            `${name}${served ? '' : ', not served'}${storage ? ', stored' : ''}`,
        ),
      ],
    ]),
  );
}

/** Any other kind: its fields as they are, but for the conditions, which have their own section. */
function plainDetails({ apiVersion, kind, metadata, spec, status, ...rest }: KubeObject): string[] {
  const { conditions, ...state } = isRecord(status) ? status : { status, conditions: undefined };
  const yaml = (value: unknown) => {
    const text = printYaml(value ?? {}).trimEnd();
    return text === '{}' ? [] : text.split('\n');
  };
  return [
    ...section('Spec', yaml(spec)),
    ...section('Content', yaml(rest)),
    ...section('Status', yaml(state)),
  ];
}
