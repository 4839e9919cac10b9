import { namedNamespaces } from '../../editor/connection/namespaces';
import type { Services } from '../../editor/window/services';
import { kubectlList } from '../../ops';
import type { PanelCommand } from '../panels/panel';
import { listingOf } from './listing';
import { clustersOf, type TableRequest } from './request';

export async function tableAsKubectl(
  services: Services,
  request: TableRequest,
  signal: AbortSignal,
): Promise<PanelCommand[]> {
  const commandsOn = async (key: string) => {
    const cluster = await services.clusters.reopen(key);
    const isLimited = cluster.connection.namespaces.length > 0;
    const reach = isLimited ? namedNamespaces(services, cluster) : undefined;
    const { resource, namespaces, selectors } = await listingOf(cluster, request, reach, signal);
    const named = namespaces.filter((name) => name !== undefined);
    return kubectlList(resource, named, selectors).map((call) => ({ ...call, cluster }));
  };
  return (await Promise.all(clustersOf(request).map(commandsOn))).flat();
}
