import * as z from 'zod';
import { answersTo } from '../../editor/ui/answers';
import { validatorFor } from '../../editor/ui/input-check';
import { ask, pick } from '../../editor/ui/prompts';
import { labelOf } from '../../editor/ui/text';
import {
  declaredPorts,
  describeRef,
  EXPOSABLE_KINDS,
  OpsError,
  parseServicePorts,
  requireObject,
  SERVICE,
  SERVICE_TYPES,
  serviceFor,
  type KubeObject,
} from '../../ops';
import {
  command,
  oneOf,
  onRows,
  optional,
  orAsk,
  reading,
  targetParam,
  text,
  writeOptions,
  type Call,
  type Param,
} from '../framework';
import { askForName, createOne, keepingAnswers } from './new-object';

const REACH = {
  ClusterIP: 'Inside the cluster',
  NodePort: 'Also on a port of every node',
  LoadBalancer: "Also through the provider's load balancer",
};

const port = z.union([z.string(), z.number()]);
const portList = z
  .union([port, z.array(port)])
  .transform((ports) => [ports].flat().join(','))
  .meta({ title: 'text such as "80, 443" or "80:8080", a number, or a list of those' });

const target = targetParam({ kinds: EXPOSABLE_KINDS, defaultKind: EXPOSABLE_KINDS[0] });
const workload: Param<KubeObject> = {
  args: [],
  resolve: async (call) => reading(call, await call.value(target), requireObject),
};

export const expose = command({
  id: 'expose',
  title: 'Expose as a Service…',
  icon: 'globe',
  summary: "Creates a Service for a workload's pods.",
  returns: 'an Outcome',
  effect: 'write',
  menus: onRows({
    kinds: EXPOSABLE_KINDS,
    needs: 'createService',
    section: 'edit',
    order: 4,
    more: true,
  }),
  params: {
    target,
    options: writeOptions,
    workload,
    ports: orAsk(
      optional(
        'ports',
        portList,
        'Such as `80, 443`, `80:8080` or `53/udp`. Default: those that its containers declare.',
      ),
      askForPorts,
    ),
    type: orAsk(
      optional(
        'type',
        oneOf(...SERVICE_TYPES),
        '`ClusterIP` (the default), `NodePort` or `LoadBalancer`.',
      ),
      pickType,
    ),
    name: orAsk(optional('serviceName', text, "Default: the workload's name."), async (call) =>
      askForName(await titleOf(call), SERVICE, (await call.value(target)).ref.name),
    ),
  },
  run: ({ target: { cluster, ref }, workload, options, ...given }, call) => {
    const { name = ref.name, type = 'ClusterIP', ports = declaredPorts(workload) } = given;
    if (!ports) {
      const message = `"ports" is required, because ${describeRef(ref)} declares no ports.`;
      throw new OpsError('InvalidArgument', message, { ref });
    }
    const service = serviceFor(ref, workload, { name, type, ports: parseServicePorts(ports) });
    return createOne(call, cluster, service, options);
  },
  interact: keepingAnswers(SERVICE),
});

async function titleOf(call: Call): Promise<string> {
  const { cluster, ref } = await call.value(target);
  return `Expose ${describeRef(ref)} on ${await labelOf(cluster)}`;
}

async function askForPorts(call: Call): Promise<string> {
  return ask({
    title: await titleOf(call),
    value: declaredPorts(await call.value(workload)),
    prompt:
      "Ports, such as 80, 443. Write 80:8080 for the Service's port 80 and the pod's 8080, and 53/udp for UDP.",
    check: validatorFor(parseServicePorts),
  });
}

async function pickType(call: Call) {
  const choices = SERVICE_TYPES.map((value) => ({
    label: value,
    description: REACH[value],
    value,
  }));
  return pick(choices, {
    title: await titleOf(call),
    placeholder: 'Choose the type of the Service',
    answers: answersTo(call.services, 'Service type'),
    sticky: true,
  });
}
