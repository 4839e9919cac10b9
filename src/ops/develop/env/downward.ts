// The downward API: a pod's own fields and resources as variables.
import type { Lookup } from '../../cluster';
import { NODE, parseQuantity, type Container } from '../../model';
import { readNamed } from './data';
import { containerIn, type PodSubject } from './subject';
import type { Variable } from './variable';

type ValueSource = NonNullable<NonNullable<Container['env']>[number]['valueFrom']>;
type Told = Pick<Variable, 'value' | 'unknown'>;

const ONLY_OF_A_POD = 'Only a pod that has started has this value.';

const told = (value: string | undefined): Told =>
  value === undefined ? { unknown: ONLY_OF_A_POD } : { value };

export function fieldValue(fieldPath: string, { declared, pod }: PodSubject): Told {
  const [, map, key = ''] = /^metadata\.(labels|annotations)\['(.*)'\]$/.exec(fieldPath) ?? [];
  if (map) {
    const held = declared.metadata[map as 'labels' | 'annotations'] ?? {};
    // A controller gives its pods labels that the template lacks.
    return told(Object.hasOwn(held, key) ? held[key] : pod && '');
  }
  const joined = (addresses?: readonly { ip: string }[]) => addresses?.map(({ ip }) => ip).join();
  const fields: Record<string, string | undefined> = {
    'metadata.name': pod?.metadata.name,
    'metadata.namespace': declared.metadata.namespace,
    'metadata.uid': pod?.metadata.uid,
    'spec.nodeName': pod?.spec?.nodeName,
    'spec.serviceAccountName': declared.spec?.serviceAccountName ?? 'default',
    'status.hostIP': pod?.status?.hostIP,
    'status.hostIPs': joined(pod?.status?.hostIPs),
    'status.podIP': pod?.status?.podIP,
    'status.podIPs': joined(pod?.status?.podIPs),
  };
  return told(fields[fieldPath]);
}

export function resourceValue(
  { resource, containerName, divisor }: NonNullable<ValueSource['resourceFieldRef']>,
  own: Container,
  { declared, pod }: PodSubject,
  lookup: Lookup,
): Told {
  const [, side, name = ''] = /^(limits|requests)\.(.*)$/.exec(resource) ?? [];
  const { limits, requests } =
    ((containerName && containerIn(declared, containerName)) || own).resources ?? {};
  const divided = (quantity: string | undefined): Told => {
    const whole = (amount?: string) =>
      name === 'cpu' ? Math.round(parseQuantity(amount) * 1000) : Math.ceil(parseQuantity(amount));
    return { value: String(Math.ceil(whole(quantity) / (whole(divisor) || whole('1')))) };
  };
  // The server gives a pod its limit as the request that it lacks. A template is left as it is.
  if (side === 'requests') return divided(requests?.[name] ?? limits?.[name]);
  const limit = [limits, declared.spec?.resources?.limits]
    .map((each) => each?.[name])
    .find((each) => parseQuantity(each) > 0);
  if (limit !== undefined || name.startsWith('hugepages-')) return divided(limit);
  if (!pod?.spec?.nodeName) return told(undefined);
  const node = readNamed(lookup, { ...NODE, name: pod.spec.nodeName });
  return node.state === 'found'
    ? divided(node.object.status?.allocatable?.[name])
    : { unknown: node.why };
}
