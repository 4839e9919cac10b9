import {
  listSome,
  POD,
  podSelectorOf,
  SERVICE,
  type Ingress,
  type Pod,
  type Service,
} from '../../model';
import { loadBalancerHealth } from '../rules/infrastructure';
import { isWarning, quoteEvent, type Finding, type Inquiry } from './finding';
import { findingsAmong } from './pods';

const MOST_BACKENDS_EXAMINED = 10;

export async function serviceFindings(inquiry: Inquiry, service: Service): Promise<Finding[]> {
  const address =
    service.spec?.type === 'LoadBalancer' ? await addressFindings(inquiry, service) : [];
  return [...address, ...(await endpointFindings(inquiry, service))];
}

async function endpointFindings(inquiry: Inquiry, service: Service): Promise<Finding[]> {
  const { name, namespace } = service.metadata;
  const labelSelector = podSelectorOf(service);
  if (!labelSelector || service.spec?.type === 'ExternalName') return [];
  const pods = await inquiry.list({ type: POD, namespace, labelSelector });
  if (!pods) return [];
  if (pods.length > 0)
    return [...portFindings(inquiry, service, pods), ...(await findingsAmong(inquiry, pods))];
  const message = `The selector of Service ${name}, ${labelSelector}, matches no pod in ${namespace ?? ''}`;
  return [inquiry.finding('NoMatchingPods', service, message, await labelsInUse(inquiry, service))];
}

/** Shows a misspelling: the values that pods do have for each key of the selector. */
async function labelsInUse(
  inquiry: Inquiry,
  { metadata: { namespace }, spec }: Service,
): Promise<string[]> {
  const pods = (await inquiry.list({ type: POD, namespace })) ?? [];
  return Object.keys(spec?.selector ?? {}).map((key) => {
    const values = new Set(pods.flatMap(({ metadata }) => metadata.labels?.[key] ?? []));
    return values.size > 0
      ? `Pods there have ${listSome([...values].map((value) => `${key}=${value}`))}`
      : `No pod there has the label ${key}`;
  });
}

function portFindings(inquiry: Inquiry, service: Service, pods: readonly Pod[]): Finding[] {
  const containers = pods.flatMap(({ spec }) => [
    ...(spec?.containers ?? []),
    ...(spec?.initContainers ?? []),
  ]);
  const names = new Set(
    containers.flatMap(({ ports = [] }) => ports.flatMap(({ name }) => name ?? [])),
  );
  return (service.spec?.ports ?? []).flatMap(({ targetPort }) =>
    typeof targetPort !== 'string' || names.has(targetPort)
      ? []
      : inquiry.finding(
          'MissingPort',
          service,
          `Service ${service.metadata.name} targets a port named ${targetPort}, which none of its pods has`,
          [`Their named ports: ${listSome([...names]) || 'none'}`],
        ),
  );
}

async function addressFindings(inquiry: Inquiry, object: Service | Ingress): Promise<Finding[]> {
  if (loadBalancerHealth(object).state === 'ready') return [];
  const warnings = (await inquiry.events(object)).filter(isWarning).slice(0, 3);
  const provider = object.kind === SERVICE.kind ? 'load balancer' : 'ingress';
  const message = `${object.kind} ${object.metadata.name} has no address: no ${provider} controller has given it one`;
  return [inquiry.finding('NoAddress', object, message, warnings.map(quoteEvent))];
}

export async function ingressFindings(inquiry: Inquiry, ingress: Ingress): Promise<Finding[]> {
  const { defaultBackend, rules = [] } = ingress.spec ?? {};
  const backends = [
    defaultBackend,
    ...rules.flatMap(({ http }) => http?.paths.map(({ backend }) => backend) ?? []),
  ];
  const names = [...new Set(backends.flatMap((backend) => backend?.service?.name ?? []))];
  const ofBackends = names.slice(0, MOST_BACKENDS_EXAMINED).map(async (name) => {
    const service = await inquiry.get({ ...SERVICE, namespace: ingress.metadata.namespace, name });
    if (service !== null) return service ? endpointFindings(inquiry, service) : [];
    return [
      inquiry.finding(
        'MissingBackend',
        ingress,
        `Ingress ${ingress.metadata.name} routes to the Service ${name}, which does not exist`,
      ),
    ];
  });
  return (await Promise.all([addressFindings(inquiry, ingress), ...ofBackends])).flat();
}
