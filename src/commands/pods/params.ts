import { runOn } from '../../editor/health/remedies';
import { answersTo } from '../../editor/ui/answers';
import { healthIcon } from '../../editor/ui/health-icon';
import { offering } from '../../editor/ui/notify';
import { pick } from '../../editor/ui/prompts';
import {
  accessContainer,
  containersOf,
  CRON_JOB,
  hasCode,
  logPodOf,
  POD,
  POD_SELECTING_KINDS,
  resolveContainer,
  runningPodOf,
  WORKLOAD_KINDS,
  type Access,
  type ContainerAccess,
  type ContainerSummary,
} from '../../ops';
import {
  argsOf,
  optional,
  orAsk,
  reading,
  targetParam,
  text,
  type Param,
  type Target,
} from '../framework';

const LOG_KINDS = [POD, ...POD_SELECTING_KINDS, CRON_JOB];

export const podParam = targetParam({ kinds: [POD] });
export const logTargetParam = targetParam({ kinds: LOG_KINDS, defaultKind: POD });

export const containerArg = optional(
  'container',
  text,
  'Default: the container that kubectl would choose.',
);

export const podOrWorkload = targetParam({ kinds: [POD, ...WORKLOAD_KINDS], defaultKind: POD });

/** A pod, or the one that stands for a workload. */
export const runningPodParam: Param<Target> = {
  args: podOrWorkload.args,
  resolve: async (call) => {
    const target = await call.value(podOrWorkload);
    const ref = await reading(call, target, runningPodOf);
    return { ...target, ref, resource: await target.cluster.discovery.require(POD, call.signal) };
  },
};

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
    const answers = answersTo(call.services, 'container');
    return pick(choices, { title: call.title, placeholder: `Container of ${ref.name}`, answers });
  });
}

export const containerParam = containerAmong(({ running }) => running);
export const runningContainerParam = containerAmong(({ running }) => running, runningPodParam);
export const logContainerParam = containerAmong(() => true, logTargetParam);
export const debugTargetParam = containerAmong(
  ({ role }) => role !== 'init' && role !== 'ephemeral',
);

/** Asks the policy for access to the call's container, and checks that it runs. */
export function containerAccessParam(
  access: Access,
  pod = podParam,
  named = containerParam,
): Param<ContainerAccess> {
  return {
    args: [],
    resolve: async (call) => {
      const { cluster, ref } = await call.value(pod);
      const container = await call.value(named);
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
