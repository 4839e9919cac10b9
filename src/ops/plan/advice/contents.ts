import pLimit from 'p-limit';
import {
  METADATA_ONLY,
  requestJson,
  resourcePath,
  type Cluster,
  type Resource,
} from '../../cluster';
import {
  count,
  CRD,
  isKind,
  listSome,
  NAMESPACE,
  sameKind,
  throwIfAborted,
  type CustomResourceDefinition,
  type Notice,
} from '../../model';
import { deletedBy } from '../plan';
import { isNamespaceContent } from '../pruning';
import type { Adviser } from './adviser';

const COUNT_CONCURRENCY = 16;
const KINDS_NAMED = 12;

/** What a Namespace or a CRD takes with it, which costs a request for each kind. */
export const contents: Adviser = {
  isForReview: true,
  async notices(plan, signal) {
    const notices: Notice[] = [];
    for (const { ref, object } of deletedBy(plan)) {
      const message = isKind(object, CRD)
        ? await describeInstances(plan.cluster, object, signal)
        : sameKind(ref, NAMESPACE) && (await describeNamespace(plan.cluster, ref.name, signal));
      if (message) notices.push({ code: 'ContentsDeleted', ref, message });
    }
    return notices;
  },
};

async function describeNamespace(
  cluster: Cluster,
  namespace: string,
  signal: AbortSignal,
): Promise<string> {
  const kinds = (await cluster.discovery.resources(signal)).filter(isNamespaceContent);
  const amounts = await pLimit(COUNT_CONCURRENCY).map(kinds, (kind) =>
    countObjects(cluster, kind, namespace, signal),
  );
  const found = kinds.flatMap(({ kind, plural }, index) => {
    const amount = amounts[index];
    return amount ? [count(amount, kind.toLowerCase(), plural)] : [];
  });
  const silent = cluster.discovery.unavailable;
  const unread = amounts.filter((amount) => amount === undefined).length;
  return [
    `Everything in ${namespace} is deleted with it${found.length > 0 ? `: ${listSome(found, KINDS_NAMED)}` : ''}.`,
    ...(silent.length > 0 ? [`What is in ${listSome(silent)} could not be counted.`] : []),
    ...(unread > 0 ? [`${count(unread, 'kind')} could not be counted.`] : []),
  ].join(' ');
}

async function describeInstances(
  cluster: Cluster,
  { spec }: CustomResourceDefinition,
  signal: AbortSignal,
): Promise<string> {
  const { kind } = spec.names;
  const version = spec.versions.find(({ served }) => served)?.name ?? '';
  const resource = await cluster.discovery
    .find({ apiVersion: `${spec.group}/${version}`, kind }, signal)
    .catch(() => throwIfAborted(signal));
  const amount = resource ? await countObjects(cluster, resource, undefined, signal) : undefined;
  return `Every ${kind} in the cluster is deleted with it${amount === undefined ? '' : `: ${count(amount, 'object')}`}.`;
}

/** Undefined when the list is refused or fails, which is no reason to refuse the deletion. */
async function countObjects(
  cluster: Cluster,
  resource: Resource,
  namespace: string | undefined,
  signal: AbortSignal,
): Promise<number | undefined> {
  try {
    const { body } = await requestJson(cluster.connection.transport, {
      path: resourcePath(resource, { namespace }),
      query: { limit: 1 },
      headers: { accept: METADATA_ONLY },
      signal,
    });
    const { items, metadata } = body as {
      items?: unknown[] | null;
      metadata?: { remainingItemCount?: number };
    };
    return (items?.length ?? 0) + (metadata?.remainingItemCount ?? 0);
  } catch {
    throwIfAborted(signal);
    return undefined;
  }
}
