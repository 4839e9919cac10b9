import {
  groupBy,
  isFinished,
  isServing,
  listSome,
  POD,
  podSelectorOf,
  SERVICE,
  type Ingress,
  type Pod,
  type Service,
} from '../../model';
import {
  backendsOf,
  containerPortsOf,
  declaresTarget,
  hasPort,
  servicePortsOf,
} from '../../relations';
import { lastWriteOf } from '../health';
import { endpointsOf, readinessOf } from '../readiness';
import { loadBalancerHealth } from '../rules/infrastructure';
import { isWarning, tentative, type Finding, type DiagnosisContext } from './finding';
import { findingsAmong } from './pods';

const MOST_BACKENDS_EXAMINED = 10;

export function serviceFindings(context: DiagnosisContext, service: Service): Finding[] {
  const address = service.spec?.type === 'LoadBalancer' ? addressFindings(context, service) : [];
  return [...address, ...endpointFindings(context, service)];
}

function endpointFindings(context: DiagnosisContext, service: Service): Finding[] {
  const { name, namespace } = service.metadata;
  const labelSelector = podSelectorOf(service);
  if (!labelSelector || service.spec?.type === 'ExternalName') return [];
  const selected = context.list({ type: POD, namespace, labelSelector });
  if (!selected) return [];
  const pods = selected.filter((pod) => !isFinished(pod));
  // The address is judged apart, and must not hide what the endpoints say.
  const plain = { ...service, spec: { ...service.spec, type: undefined } };
  const { watch } = context.lookup;
  const readiness = readinessOf(plain, watch, { isAlone: true });
  const endpoints = endpointsOf(service, watch, { isAlone: true });
  if (pods.length > 0) {
    const ports = portFindings(context, service, pods);
    // While it has a pod to send traffic to, the others are their workload's trouble.
    const isServed = pods.some(isServing) || endpoints.groups.flat().includes(true);
    return [
      ...ports.filter((finding) => !finding.tentative),
      ...(isServed ? [] : findingsAmong(context, pods)),
      ...ports.filter((finding) => finding.tentative),
    ];
  }
  // One that is ready with no pods is meant to have none.
  if (!readiness || readiness.state === 'ready') return [];
  const message = `The selector of Service ${name}, ${labelSelector}, matches no ${selected.length > 0 ? 'running ' : ''}pod in ${namespace ?? ''}`;
  // Its endpoints were last written when the last of them went.
  const writes = endpoints.holders.flatMap((each) => lastWriteOf(each) ?? []);
  return [
    context.finding(
      'NoMatchingPods',
      service,
      message,
      labelsInUse(context, service),
      writes.sort().at(-1),
    ),
  ];
}

/** Shows a misspelling: the values that pods do have for each key of the selector. */
function labelsInUse(
  context: DiagnosisContext,
  { metadata: { namespace }, spec }: Service,
): string[] {
  const pods = context.list({ type: POD, namespace, metadataOnly: true }) ?? [];
  return Object.keys(spec?.selector ?? {}).map((key) => {
    const values = new Set(pods.flatMap(({ metadata }) => metadata.labels?.[key] ?? []));
    return values.size > 0
      ? `Pods there have ${listSome([...values].map((value) => `${key}=${value}`))}`
      : `No pod there has the label ${key}`;
  });
}

function portFindings(
  context: DiagnosisContext,
  service: Service,
  pods: readonly Pod[],
): Finding[] {
  const ports = pods.flatMap(containerPortsOf);
  const declared = new Set(
    ports.map(({ containerPort, protocol = 'TCP', name }) =>
      [`${containerPort}/${protocol}`, name && `(${name})`].filter(Boolean).join(' '),
    ),
  );
  const finding = (problem: string) =>
    context.finding('MissingPort', service, `Service ${service.metadata.name} targets ${problem}`, [
      `Its pods declare ${listSome([...declared]) || 'no port'}`,
    ]);
  return (service.spec?.ports ?? []).flatMap((each) => {
    if (declaresTarget(pods, each)) return [];
    const { port, targetPort = port, protocol = 'TCP' } = each;
    if (typeof targetPort === 'string')
      return finding(`a port named ${targetPort}, which none of its pods has`);
    // A container may listen on a port without declaring it.
    return tentative(
      finding(
        `port ${targetPort}/${protocol}, which no container of its pods declares. Unless a container listens on that port anyway, connections are refused`,
      ),
    );
  });
}

function addressFindings(context: DiagnosisContext, object: Service | Ingress): Finding[] {
  if (loadBalancerHealth(object).state === 'ready') return [];
  const warnings = context.events(object).filter(isWarning).slice(0, 3);
  const provider = object.kind === SERVICE.kind ? 'load balancer' : 'ingress';
  const message = `${object.kind} ${object.metadata.name} has no address: no ${provider} controller has given it one`;
  return [context.finding('NoAddress', object, message, warnings.map(context.quote))];
}

export function ingressFindings(context: DiagnosisContext, ingress: Ingress): Finding[] {
  const { name: own, namespace } = ingress.metadata;
  const backends = [...groupBy(backendsOf(ingress), ({ name }) => name)];
  const ofBackends = backends.flatMap(([name, routes], index) => {
    const service = context.get({ ...SERVICE, namespace, name });
    const routing = `Ingress ${own} routes to`;
    if (service === null)
      return context.finding(
        'MissingBackend',
        ingress,
        `${routing} the Service ${name}, which does not exist`,
      );
    if (!service) return [];
    const ports = servicePortsOf(service);
    const evidence = [`It has ${listSome(ports?.map(String) ?? []) || 'no port'}`];
    return [
      ...[...new Set(routes.map(({ port }) => port))]
        .filter((port) => !hasPort(ports, port))
        .map((port) =>
          context.finding(
            'MissingPort',
            ingress,
            `${routing} port ${String(port)} of the Service ${name}, which has no such port`,
            evidence,
          ),
        ),
      ...(index < MOST_BACKENDS_EXAMINED ? endpointFindings(context, service) : []),
    ];
  });
  return [...addressFindings(context, ingress), ...ofBackends];
}
