import { requireObject, type Cluster } from '../../cluster';
import {
  describeRef,
  exceeds,
  KINDS_WITH_RESOURCES,
  OpsError,
  parseQuantity,
  withoutNulls,
  withValueAt,
  type KubeObject,
  type Ref,
} from '../../model';
import type { Plan } from '../plan';
import { planOne } from '../single';
import { placedContainers, type PlacedContainer } from './containers';
import { chooseContainer } from './image';
import { requireKind } from './kinds';
import { templateNotices } from './template';

const BOUND_NAMES = { requests: 'request', limits: 'limit' } as const;
const QUANTITY = /^\+?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d+)?$/;

export type Bound = keyof typeof BOUND_NAMES;

/** Quantities by the name of their resource. `null` removes one. */
export type ResourceEdit = Partial<Record<Bound, Readonly<Record<string, string | null>>>>;

export interface ResourceSetting {
  readonly bound: Bound;
  readonly resource: string;
  readonly quantity: string | null;
}

export function settingsOf(edit: ResourceEdit): ResourceSetting[] {
  return (['requests', 'limits'] as const).flatMap((bound) =>
    Object.entries(edit[bound] ?? {}).map(([resource, quantity]) => ({
      bound,
      resource,
      quantity,
    })),
  );
}

/** `memory limit` */
export function describeBound({ bound, resource }: Omit<ResourceSetting, 'quantity'>): string {
  return `${resource === 'cpu' ? 'CPU' : resource} ${BOUND_NAMES[bound]}`;
}

export function quantityFault(resource: string, quantity: string): string | undefined {
  const examples = resource === 'cpu' ? '250m or 2' : '512Mi or 2Gi';
  if (!QUANTITY.test(quantity))
    return `${JSON.stringify(quantity)} is not a quantity. Write it like ${examples}.`;
  // The server takes these, and no container can start with them.
  if (resource === 'memory' && quantity.endsWith('m') && parseQuantity(quantity) > 0)
    return `${quantity} is in thousandths of a byte. Write ${quantity.slice(0, -1)}Mi for mebibytes.`;
  if (resource === 'cpu' && /[kKMGTPE]i?$/.test(quantity))
    return `${quantity} is not an amount of CPU. Write it like ${examples}.`;
  return undefined;
}

/** Why a container cannot have its resources edited so. */
export function resourceFault(container: PlacedContainer, edit: ResourceEdit): string | undefined {
  const { resources } = container;
  const after = (bound: Bound) =>
    withoutNulls({ ...resources?.[bound], ...edit[bound] }) as Record<string, string | undefined>;
  const malformed = settingsOf(edit).map(
    ({ resource, quantity }) => quantity !== null && quantityFault(resource, quantity),
  );
  const excessive = Object.entries(after('requests')).map(([resource, request]) => {
    const limit = after('limits')[resource];
    const subject = describeBound({ bound: 'requests', resource });
    return (
      limit !== undefined &&
      exceeds(parseQuantity(request), parseQuantity(limit)) &&
      `The ${subject} of container ${container.name}, ${request ?? ''}, would be above its limit, ${limit}.`
    );
  });
  return [...malformed, ...excessive].find((fault): fault is string => Boolean(fault));
}

export async function readContainers(
  cluster: Cluster,
  ref: Ref,
  signal: AbortSignal,
): Promise<PlacedContainer[]> {
  return placedContainers(await readWorkload(cluster, ref, signal));
}

/** `container` may be left out when there is only one, init containers aside. */
export async function planSetResources(
  cluster: Cluster,
  ref: Ref,
  { container, requests, limits }: ResourceEdit & { readonly container?: string },
  signal: AbortSignal,
): Promise<Plan> {
  const edit = { requests, limits };
  const settings = settingsOf(edit);
  if (settings.length === 0)
    throw new OpsError('InvalidArgument', '"requests" or "limits" must name a resource.');
  const before = await readWorkload(cluster, ref, signal);
  const chosen = chooseContainer(ref, placedContainers(before), container);
  const fault = resourceFault(chosen, edit);
  if (fault) throw new OpsError('InvalidArgument', fault, { cluster: ref.cluster, ref });

  const { name, path } = chosen;
  const steps = settings.map((each) =>
    each.quantity === null
      ? `remove the ${describeBound(each)}`
      : `set the ${describeBound(each)} to ${each.quantity}`,
  );
  return planOne(cluster, 'setResources', `Set the resources of ${describeRef(ref)}`, {
    type: 'patch',
    ref,
    before,
    summary: `${steps.join(', ')} in container ${name}`,
    notices: templateNotices(ref, before),
    patchType: 'strategic',
    patch: withValueAt({}, path.slice(0, -1), [{ name, resources: edit }]),
  });
}

function readWorkload(cluster: Cluster, ref: Ref, signal: AbortSignal): Promise<KubeObject> {
  requireKind(ref, KINDS_WITH_RESOURCES, 'has resources that can be set');
  return requireObject(cluster, ref, signal);
}
