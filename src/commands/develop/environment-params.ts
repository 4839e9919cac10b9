import { pick } from '../../editor/ui/prompts';
import { CRON_JOB, POD, podSpecOf, requireObject, WORKLOAD_KINDS } from '../../ops';
import { argsOf, askable, reading, targetParam } from '../framework';
import { containerArg } from '../pods/params';

const kinds = [...WORKLOAD_KINDS, CRON_JOB, POD];

/** The rows that have an environment, and where their menu offers it. */
export const ENVIRONMENT_ROWS = { kinds, section: 'inspect', develop: true } as const;

export const environmentTarget = targetParam({ kinds, defaultKind: POD });

/** The one named or clicked. A person chooses among several, also of a workload that has no pod. */
export const environmentContainer = askable<string | undefined>({
  args: argsOf(environmentTarget, containerArg),
  given: async (call) =>
    call.given(containerArg) ?? (await call.value(environmentTarget)).container,
  ask: async (call) => {
    const target = await call.value(environmentTarget);
    const { containers = [] } = podSpecOf(await reading(call, target, requireObject)) ?? {};
    if (containers.length < 2) return undefined;
    return pick(
      containers.map(({ name, image }) => ({ label: name, description: image, value: name })),
      { title: call.title, placeholder: `Container of ${target.ref.name}` },
    );
  },
  otherwise: () => undefined,
});
