import { answersTo } from '../../editor/ui/answers';
import { healthIcon } from '../../editor/ui/health-icon';
import { namedNamespaces } from '../../editor/connection/namespaces';
import { pick, separator, type Choice, type Choices } from '../../editor/ui/prompts';
import { labelOf } from '../../editor/ui/text';
import {
  findKinds,
  groupKind,
  hasCode,
  listAs,
  listSome,
  OpsError,
  pluralTitle,
  qualifiedName,
  rowView,
  sortKinds,
  summarise,
  toOpsError,
  type Cluster,
  type Resource,
  type Row,
} from '../../ops';
import { kindIcon } from '../../tree/icons';
import { acceptsKind, type KindFilter } from '../../tree/traits';
import type { Call } from './call';

/** Up to this many kinds share one list of objects, which saves asking for the kind. */
const KINDS_IN_ONE_LIST = 8;

export interface Picked {
  readonly resource: Resource;
  readonly namespace?: string;
  readonly name: string;
}

export function kindsFor(call: Call, cluster: Cluster, filter: KindFilter): Promise<Resource[]> {
  return call.work(`Connecting to ${cluster.alias}`, (signal) =>
    readKinds(cluster, filter, signal),
  );
}

export async function readKinds(
  { discovery }: Cluster,
  filter: KindFilter,
  signal: AbortSignal,
): Promise<Resource[]> {
  // Someone may just have installed a CRD.
  await discovery.refresh(signal);
  return sortKinds(
    discovery.known.filter((each) => each.verbs.includes('list') && acceptsKind(filter, each)),
  );
}

export function pickKind(call: Call, kinds: readonly Resource[]): Promise<Resource> {
  const choices = kinds.map((resource) => ({
    id: groupKind(resource),
    label: resource.kind,
    description: [resource.plural, ...resource.shortNames, resource.apiVersion].join(' · '),
    iconPath: kindIcon(resource),
    value: resource,
  }));
  const best = (text: string) => findKinds(kinds, text)[0];
  const answers = answersTo(call.services, 'kind');
  return pick(choices, { title: call.title, placeholder: 'Kind', best, answers });
}

export async function pickObject(
  call: Call,
  cluster: Cluster,
  among: readonly Resource[],
  namespace?: string,
): Promise<Picked> {
  const kinds = among.length > KINDS_IN_ONE_LIST ? [await pickKind(call, among)] : among;
  const load = async (signal: AbortSignal) => {
    const choices = await objectChoices(call, cluster, kinds, namespace, signal);
    if (choices.length > 0) return choices;
    const where = namespace ? `in ${namespace} on ${cluster.alias}` : `on ${cluster.alias}`;
    throw new OpsError('NotFound', `There are no ${listSome(kinds.map(pluralTitle))} ${where}.`);
  };
  return pick(load, {
    title: `${call.title} on ${await labelOf(cluster)}`,
    placeholder: 'Type part of a name',
    answers: answersTo(call.services, 'object', cluster.alias),
  });
}

/** The objects of several kinds. A kind that is forbidden is left out, unless all are. */
export async function objectChoices(
  call: Call,
  cluster: Cluster,
  kinds: readonly Resource[],
  namespace: string | undefined,
  signal: AbortSignal,
): Promise<Choices<Picked>> {
  const lists = await allowedOf(
    kinds.map(async (resource) => {
      const rows = await visibleRows(call, cluster, resource, namespace, signal);
      const heading = rows.length > 0 ? [separator(pluralTitle(resource))] : [];
      return [...heading, ...rows.map((row) => toChoice(resource, row))];
    }),
  );
  return lists.flat();
}

function toChoice(resource: Resource, row: Row): Choice<Picked> {
  return {
    id: `${groupKind(resource)} ${qualifiedName(row.metadata)}`,
    label: qualifiedName(row.metadata),
    description: [resource.kind, summarise(row)].filter(Boolean).join(' · '),
    iconPath:
      row.health && row.health.state !== 'unknown'
        ? healthIcon(row.health.state)
        : kindIcon(resource),
    value: { resource, ...row.metadata },
  };
}

/** In all namespaces, or for a user who may not see those, in the ones known by name. */
async function visibleRows(
  call: Call,
  cluster: Cluster,
  type: Resource,
  namespace: string | undefined,
  signal: AbortSignal,
): Promise<Row[]> {
  const listIn = (namespace?: string) => listAs(rowView, cluster, { type, namespace }, signal);
  if (namespace || !type.namespaced) return listIn(namespace);
  const named = namedNamespaces(call.services, cluster);
  const inNamed = async () => (await allowedOf(named.map(listIn))).flat();
  if (cluster.connection.namespaces.length > 0) return inNamed();
  return listIn().catch((error: unknown) => {
    if (hasCode(error, 'Forbidden')) return inNamed();
    throw error;
  });
}

async function allowedOf<T>(reads: readonly Promise<T>[]): Promise<T[]> {
  const results = await Promise.allSettled(reads);
  const errors = results.flatMap((each) =>
    each.status === 'rejected' ? [toOpsError(each.reason)] : [],
  );
  const fatal =
    errors.length === results.length ? errors[0] : errors.find(({ code }) => code !== 'Forbidden');
  if (fatal) throw fatal;
  return results.flatMap((each) => (each.status === 'fulfilled' ? [each.value] : []));
}
