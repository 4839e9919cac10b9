import type * as vscode from 'vscode';
import type { AliasInfo, FileTarget } from '../../ops';
import type { Services } from '../window/services';
import { clusterLabel, withoutIcons } from '../ui/text';
import { FileTargets } from './targets';

export interface ShownTarget extends FileTarget {
  /** Absent if no cluster has the alias. */
  readonly alias?: AliasInfo;
}

/** The target that lenses and the status bar name: the file's own, or else the alias `default`. */
export async function shownTarget(
  services: Services,
  uri: vscode.Uri,
): Promise<ShownTarget | undefined> {
  const own = services.use(FileTargets).of(uri);
  const target = own ?? { cluster: 'default', onSave: false };
  const aliases = await services.clusters.connections.aliases().catch(() => []);
  const alias = aliases.find((each) => each.alias === target.cluster);
  return own || alias ? { ...target, alias } : undefined;
}

/** Equal for two targets only if what is applied to either goes to the same place. */
export function placeOf(target: ShownTarget | undefined): string {
  return JSON.stringify([target?.cluster, target?.alias?.server, target?.namespace]);
}

export function labelOfTarget(
  { cluster, alias }: ShownTarget,
  namespace: string | undefined,
): string {
  const label = clusterLabel(cluster, alias?.protection ?? 'none');
  return withoutIcons(namespace ? `${label}/${namespace}` : label);
}

/** The same in full, for a CodeLens, which has more room than the status bar. */
export function describeTarget(target: ShownTarget, namespace: string | undefined): string {
  const cluster = `cluster ${labelOfTarget(target, undefined)}`;
  return namespace ? `namespace ${withoutIcons(namespace)} on ${cluster}` : cluster;
}
