import type { ForwardPort } from '../metrics';
import { PortForward } from '../stream';
import type { Policy } from './review/policy';

/** Opens port-forwards on any free port, on those clusters where that takes no question. */
export function forwardUnasked(policy: Policy): ForwardPort {
  return async (cluster, ref, port, signal) => {
    const permit = await policy.permitUnasked(cluster, ref);
    return permit && PortForward.open(permit, port, 0, signal);
  };
}
