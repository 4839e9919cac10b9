import { namedKey, type Named, type Permit } from '../../cluster';
import { messageOf, refKey, throwIfAborted, type Ref } from '../../model';
import { PortForward } from '../../stream';
import type { HostAddress } from './addresses';
import type { LocalRunPlan } from './plan';

/** A forward, or why there is none. */
export type Opened = PortForward | string;

/** An address with no place for a port can only be served under the port that the program expects. */
export const keepsItsPort = ({ port, portAt, scheme }: HostAddress) =>
  port === undefined || (!portAt && !scheme);

export const forwardKey = (to: Named, port: number) => `${namedKey(to)} ${port}`;

/** The Services and pods that a run forwards to, each of which needs a permit. */
export function forwardedBy({ cluster, links }: LocalRunPlan): Ref[] {
  const refs = links.flatMap(({ destination }) =>
    destination.type === 'forward' ? { ...destination.to, cluster: cluster.alias } : [],
  );
  return [...new Map(refs.map((ref) => [refKey(ref), ref])).values()];
}

/**
 * Opens one forward for each port, side by side. Where the port can be rewritten it takes any free
 * one, as a port near the remote one may be the one on which the program itself is about to listen.
 */
export async function openForwards(
  { links }: LocalRunPlan,
  permits: readonly Permit[],
  signal: AbortSignal,
): Promise<Map<string, Opened>> {
  const permitFor = new Map(permits.map((permit) => [namedKey(permit.ref), permit]));
  const wanted = new Map<string, { permit: Permit; port: number; isFixed: boolean }>();
  for (const { address, destination } of links) {
    if (destination.type !== 'forward') continue;
    const permit = permitFor.get(namedKey(destination.to));
    if (!permit) continue;
    for (const port of destination.ports) {
      const key = forwardKey(destination.to, port);
      const isFixed = keepsItsPort(address) || wanted.get(key)?.isFixed === true;
      wanted.set(key, { permit, port, isFixed });
    }
  }
  const opening = [...wanted].map(async ([key, { permit, port, isFixed }]) => {
    const open = (localPort: number) => PortForward.open(permit, port, localPort, signal);
    // Other addresses of that port can still be served under another number.
    const forward = isFixed ? open(port).catch(() => open(0)) : open(0);
    return [key, await forward.catch(messageOf)] as const;
  });
  const opened = new Map<string, Opened>(await Promise.all(opening));
  if (signal.aborted) closeForwards(opened);
  throwIfAborted(signal);
  return opened;
}

export function closeForwards(opened: ReadonlyMap<string, Opened>): void {
  for (const each of opened.values()) if (typeof each !== 'string') each.dispose();
}
