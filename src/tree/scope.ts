import type { Services } from '../editor/window/services';
import type { Cluster, Protection, Resource } from '../ops';

/** What every row below one cluster knows. */
export interface TreeScope {
  readonly services: Services;
  readonly cluster: Cluster;
  readonly protection: Protection;
}

/** One kind in one namespace, or a cluster-scoped kind. */
export interface Listing {
  readonly resource: Resource;
  readonly namespace?: string;
  /** The row above names the workload, so its pods need not. */
  readonly isBelowOwner?: boolean;
}
