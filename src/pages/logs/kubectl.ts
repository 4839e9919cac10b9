import type { Services } from '../../editor/window/services';
import { CRON_JOB, kubectlLogs, latestRunOf, requireObject, sameKind, type Ref } from '../../ops';
import type { PanelCommand } from '../panels/panel';
import type { LogRequest } from './request';

export async function logsAsKubectl(
  { clusters }: Services,
  { cluster: key, whose, container, window, timestamps }: LogRequest,
  signal: AbortSignal,
): Promise<PanelCommand[]> {
  const cluster = await clusters.reopen(key);
  const read = async (ref: Ref) => {
    const object = await requireObject(cluster, ref, signal);
    return sameKind(ref, CRON_JOB) ? latestRunOf(cluster, object, signal) : object;
  };
  const all =
    'workloads' in whose
      ? await Promise.all(whose.workloads.map(read))
      : ['name' in whose ? await read(whose) : whose];
  return all.map((whose) => ({
    cluster,
    ...kubectlLogs({ whose, container, timestamps, ...window }),
  }));
}
