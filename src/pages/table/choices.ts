// What the buttons of a table's toolbar ask.
import { askAnyCluster } from '../../editor/connection/any-cluster';
import { namedNamespaces } from '../../editor/connection/namespaces';
import { pickMany, separator, withProgress } from '../../editor/ui/prompts';
import { PROTECTION_WORDS } from '../../editor/ui/text';
import type { Services } from '../../editor/window/services';
import { cancelled, groupBy, groupKind, listNamespaces, type TypeRef } from '../../ops';
import { chosenColumns, labelColumn, unionOfColumns } from './columns';
import { clustersOf, type TableRequest } from './request';
import type { TableSource } from './source';

const COLUMNS_KEY = 'tableColumns.v1';

function storedChoices({ context }: Services): Record<string, Record<string, boolean> | undefined> {
  return context.globalState.get(COLUMNS_KEY, {});
}

/** By title, the columns that the user has turned on or off. */
export function columnChoices(services: Services, type: TypeRef): Record<string, boolean> {
  return storedChoices(services)[groupKind(type)] ?? {};
}

export async function chooseColumns(
  services: Services,
  { type, plural }: TableRequest,
  sources: readonly TableSource[],
): Promise<void> {
  const own = unionOfColumns(sources.map(({ columns }) => columns));
  if (own.length === 0) return;
  const before = columnChoices(services, type);
  const shown = chosenColumns(own, before);
  const labels = new Set(
    sources
      .flatMap(({ rows }) => [...(rows?.byKey.values() ?? [])])
      .flatMap(({ metadata }) => Object.keys(metadata.labels ?? {})),
  );
  const offered = unionOfColumns([[...own, ...[...labels].sort().map(labelColumn), ...shown]]);
  const picked = await pickMany(
    [...groupBy(offered, ({ group }) => group)].flatMap(([group, members]) => [
      separator(group),
      ...members.map(({ title }) => ({
        label: title,
        value: title,
        picked: shown.some((each) => each.title === title),
      })),
    ]),
    { title: `Columns of ${plural}` },
  );
  const unusual = offered.filter(({ title, isUsual }) => picked.includes(title) !== isUsual);
  await services.context.globalState.update(COLUMNS_KEY, {
    ...storedChoices(services),
    [groupKind(type)]: Object.fromEntries(unusual.map(({ title, isUsual }) => [title, !isUsual])),
  });
}

export async function chooseNamespaces(services: Services, request: TableRequest) {
  const { namespaces: now } = request;
  const listed = await withProgress('Listing namespaces', (signal) =>
    askAnyCluster(
      clustersOf(request),
      (key) => services.clusters.reopen(key),
      async (cluster) =>
        (await listNamespaces(cluster, signal)) ?? namedNamespaces(services, cluster),
      signal,
    ),
  );
  return pickMany(
    [...new Set([...now, ...listed])].map((name) => ({
      label: name,
      value: name,
      picked: now.includes(name),
    })),
    { title: 'Namespaces', placeholder: 'Select none to show all namespaces' },
  );
}

export async function chooseClusters(services: Services, request: TableRequest) {
  const now = clustersOf(request);
  const aliases = await services.clusters.connections.aliases();
  const picked = await pickMany(
    aliases
      .filter(({ alias, sameAs }) => !sameAs || now.includes(alias))
      .map(({ alias, server, protection }) => ({
        label: alias,
        description: [PROTECTION_WORDS[protection], server].filter(Boolean).join(' · '),
        value: alias,
        picked: now.includes(alias),
      })),
    { title: `Clusters in the Table of ${request.plural}` },
  );
  if (picked.length === 0) throw cancelled();
  return picked;
}
