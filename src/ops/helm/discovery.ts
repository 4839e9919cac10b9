// A dry run stores no CRD, and helm must still find the kinds that a chart's `crds/` defines.
import { requestJson } from '../cluster';
import type { Request, Transport } from '../connection';
import { groupBy, type CustomResourceDefinition } from '../model';
import { jsonResponse, type RelayResponse } from './relay';

const VERBS = ['create', 'delete', 'get', 'list', 'patch', 'update', 'watch'];

interface Group {
  metadata?: { name?: string };
  versions?: { version: string; freshness?: string; resources?: unknown[] }[];
}

/** Answers a read as if the server served `crds` too. */
export async function readWithCrds(
  transport: Transport,
  request: Request,
  crds: readonly CustomResourceDefinition[],
): Promise<RelayResponse> {
  const { path } = request;
  // A template may look their objects up.
  const isTheirList = crds.some(
    ({ spec }) => path.startsWith(`/apis/${spec.group}/`) && path.endsWith(`/${spec.names.plural}`),
  );
  if (isTheirList) return jsonResponse(200, { apiVersion: 'v1', kind: 'List', items: [] });
  if (path !== '/apis' || crds.length === 0) return transport.raw(request);
  const { body, headers } = await requestJson(transport, request);
  const served = body as { items?: Group[] };
  return {
    ...jsonResponse(200, { ...served, items: added(served.items ?? [], crds) }),
    headers,
  };
}

/** In the form of aggregated discovery. */
function added(groups: readonly Group[], crds: readonly CustomResourceDefinition[]): Group[] {
  const more = crds.map(({ spec: { group, names, scope, versions } }) => ({
    metadata: { name: group },
    versions: versions
      .filter(({ served }) => served)
      .map(({ name: version }) => ({
        version,
        freshness: 'Current',
        resources: [
          {
            resource: names.plural,
            singularResource: names.kind.toLowerCase(),
            responseKind: { group, version, kind: names.kind },
            scope,
            verbs: VERBS,
          },
        ],
      })),
  }));
  return [
    ...groupBy<Group, unknown>([...groups, ...more], (each) => each.metadata?.name).values(),
  ].map((parts) => {
    const versions = groupBy(
      parts.flatMap((part) => part.versions ?? []),
      ({ version }) => version,
    );
    return {
      ...parts[0],
      versions: [...versions.values()].map((same) => ({
        ...same[0],
        resources: same.flatMap(({ resources = [] }) => resources),
      })),
    };
  });
}
