import { runOn } from '../../editor/health/remedies';
import { healthIcon } from '../../editor/ui/health-icon';
import { offering } from '../../editor/ui/notify';
import { pick } from '../../editor/ui/prompts';
import {
  resolveContainer,
  containersOf,
  CRON_JOB,
  accessContainer,
  hasCode,
  logPodOf,
  POD,
  POD_SELECTING_KINDS,
  type Access,
  type ContainerSummary,
  type ContainerAccess,
} from '../../ops';
import { argsOf, optional, orAsk, targetParam, text, type Param } from '../framework';

export const LOG_KINDS = [POD, ...POD_SELECTING_KINDS, CRON_JOB];

export const podParam = targetParam({ kinds: [POD] });
export const logTargetParam = targetParam({ kinds: LOG_KINDS, defaultKind: POD });

const containerArg = optional('container', text, 'Default: as kubectl chooses it.');

/** The one named or clicked. Otherwise a person chooses among those that are `fit`. */
function containerAmong(
  fit: (container: ContainerSummary) => boolean,
  target = podParam,
): Param<string | undefined> {
  const named: Param<string | undefined> = {
    args: argsOf(target, containerArg),
    resolve: async (call) => {
      const { container } = await call.value(target);
      return call.given(containerArg) ?? container;
    },
  };
  return orAsk(named, async (call) => {
    const { cluster, ref } = await call.value(target);
    const pod = await call.work(`Reading ${ref.name}`, (signal) => logPodOf(cluster, ref, signal));
    const usual = resolveContainer(cluster, pod);
    const candidates = containersOf(pod).filter(fit);
    if (candidates.length < 2) return candidates[0]?.name;
    const choices = candidates
      .toSorted((a, b) => Number(b.name === usual) - Number(a.name === usual))
      .map(({ name, role, image, health }) => ({
        label: name,
        description: [name === usual && 'default', role, image].filter(Boolean).join(' · '),
        iconPath: healthIcon(health.state),
        value: name,
      }));
    return pick(choices, { title: call.title, placeholder: `Container of ${ref.name}` });
  });
}

export const containerParam = containerAmong(({ running }) => running);
export const logContainerParam = containerAmong(() => true, logTargetParam);
export const debugTargetParam = containerAmong(
  ({ role }) => role !== 'init' && role !== 'ephemeral',
);

/** Asks the policy for access to the call's container, and checks that it runs. */
export function containerAccessParam(access: Access): Param<ContainerAccess> {
  return {
    args: [],
    resolve: async (call) => {
      const { cluster, ref } = await call.value(podParam);
      const container = await call.value(containerParam);
      const permit = await call.services.policy.permit(cluster, access, ref, call.signal);
      return call.work(`Reading ${ref.name}`, (signal) =>
        accessContainer(permit, container, signal).catch((error: unknown) => {
          // A failure that is not the server's means that the container does not run.
          if (!hasCode(error, 'Failed') || error.status) throw error;
          const copy = runOn('debugCopy', cluster, ref, { container });
          throw offering(error, { 'Open Terminal in Debug Copy…': copy });
        }),
      );
    },
  };
}
