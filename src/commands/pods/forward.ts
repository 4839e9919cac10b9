import * as vscode from 'vscode';
import * as z from 'zod';
import { answersTo } from '../../editor/ui/answers';
import { announce, notify, offering, runInteractively } from '../../editor/ui/notify';
import { externalAddress, Forwards, openInBrowser } from '../../editor/pods/forwards';
import { ask, pick } from '../../editor/ui/prompts';
import {
  describeRef,
  describeRefOn,
  freePortNear,
  hasCode,
  OpsError,
  POD,
  PortForward,
  requireObject,
  SERVICE,
  tcpPortsOf,
  valueAt,
  WORKLOAD_KINDS,
  type Port,
} from '../../ops';
import { AWAITED_TRAIT, FORWARD_TRAIT, ForwardsView, HAS_FORWARDS } from '../../tree/forwards';
import { FORWARDS_VIEW } from '../../tree/view-ids';
import {
  askable,
  command,
  expectedOf,
  onRows,
  onViewTitle,
  optional,
  orAsk,
  reading,
  required,
  ROW_MENU,
  targetParam,
  typedNumber,
  wholeNumber,
  type Call,
  type Menu,
  type Param,
} from '../framework';

const LAST_PORT = 65_535;
const portNumber = wholeNumber(1, LAST_PORT);
const typedPort = (typed: string) => typedNumber(portNumber, typed);

const numberOrName = z
  .union([portNumber, z.string().regex(/[a-z]/), z.string().transform(typedPort).pipe(portNumber)])
  .meta({ title: `a number from 1 to ${LAST_PORT}, or a port's name` });

const target = targetParam({
  kinds: [SERVICE, POD, ...WORKLOAD_KINDS],
  defaultKind: POD,
});

const port = required(
  'port',
  numberOrName,
  "A number or a name. For a Service, one of the Service's own ports.",
  async (call) => {
    const { cluster, ref } = await call.value(target);
    const declared = tcpPortsOf(await reading(call, { cluster, ref }, requireObject));
    const choices = declared.map(({ port, name, detail }) => ({
      label: String(port),
      description: [name, detail].filter(Boolean).join(' · '),
      value: port,
    }));
    const [only] = choices;
    if (only && choices.length === 1 && ref.kind === SERVICE.kind) return only.value;
    const typed = (label: string) => {
      const value = typedPort(label);
      return value === undefined ? undefined : { label, value };
    };
    return pick<Port>(choices, {
      title: call.title,
      placeholder: `Port of ${describeRef(ref)}: choose or type a number`,
      answers: answersTo(call.services, 'port', ref.kind, ref.name),
      typed,
    });
  },
);

const localPort = orAsk(
  optional(
    'localPort',
    wholeNumber(0, LAST_PORT),
    "0 means any free port. Default: the remote port's number, or a free one near it.",
  ),
  async (call) => {
    const remote = await call.value(port);
    if (typeof remote === 'string') return undefined;
    const answer = await ask({
      title: call.title,
      prompt: `Local port for port ${remote}`,
      value: String(await freePortNear(remote)),
      check: (typed) => (typedPort(typed) ? undefined : `Type ${expectedOf(portNumber)}.`),
    });
    return typedPort(answer);
  },
);

export const portForward = command({
  id: 'portForward',
  title: 'Forward Port…',
  icon: 'plug',
  summary: 'Forwards a local port to a pod, or to a ready pod of a Service or a workload.',
  returns: '`{ localPort }`',
  effect: 'access',
  rowKeys: ['f', 'shift+f'],
  menus: [
    ...onRows({ kinds: [SERVICE], needs: 'forward', section: 'access', order: 3, inline: true }),
    ...onRows({
      kinds: [POD, ...WORKLOAD_KINDS],
      needs: 'forward',
      section: 'access',
      order: 3,
    }),
    ...onViewTitle(FORWARDS_VIEW, 1),
  ],
  params: { target, port, localPort },
  run: async ({ target: { cluster, ref }, port, localPort }, call) => {
    const permit = await call.services.policy.permit(cluster, 'portForward', ref, call.signal);
    try {
      const forward = await call.work(`Forwarding to ${describeRef(ref)}`, (signal) =>
        PortForward.open(permit, port, localPort, signal),
      );
      await call.services.use(ForwardsView).add(forward);
      return { localPort: forward.localPort };
    } catch (error) {
      if (!hasCode(error, 'Conflict')) throw error;
      const freePort = Number(valueAt(error.result, ['freePort']));
      const again = { ...ref, cluster: cluster.key, port, localPort: freePort };
      throw offering(error.with({ hint: undefined }), {
        [`Use Port ${freePort}`]: () => runInteractively('portForward', again),
      });
    }
  },
  show: ({ localPort }, _values, { services }) =>
    present(services.use(Forwards).require(localPort)),
});

function present(forward: PortForward): void {
  const {
    localPort,
    port,
    state,
    permit: { ref },
  } = forward;
  const caveat = state.type === 'active' ? '' : ` ${state.reason}.`;
  notify(
    'info',
    `127.0.0.1:${localPort} leads to port ${port} of ${describeRefOn(ref)}.${caveat}`,
    {
      'Open in Browser': () => openInBrowser(forward),
      'Copy Address': () => copyAddress(forward),
    },
  );
}

async function copyAddress(forward: PortForward): Promise<void> {
  const address = await externalAddress(forward);
  await vscode.env.clipboard.writeText(address);
  announce(`Copied ${address}`);
}

const forwardArg = optional('localPort', portNumber, "The forward's local port.");

/** Those of the selected rows, the one that the arguments name, or one that the user picks. */
const localPorts = askable({
  args: forwardArg.args,
  given: (call) => {
    const given = call.given(forwardArg);
    const ports = given === undefined ? call.rows.map(({ node }) => Number(node.key)) : [given];
    return ports.length > 0 ? ports : undefined;
  },
  ask: async (call) => [await pickForward(call)],
});

const forwards: Param<PortForward[]> = {
  args: localPorts.args,
  resolve: async (call) =>
    (await call.value(localPorts)).map((each) => call.services.use(Forwards).require(each)),
};

function pickForward(call: Call): Promise<number> {
  const { all, awaited } = call.services.use(Forwards);
  const running = all.map(({ localPort, port, permit: { ref } }) => ({ localPort, port, ref }));
  const choices = [...running, ...awaited].map(({ localPort, port, ref }) => ({
    label: String(localPort),
    description: `${describeRefOn(ref)}, port ${port}`,
    value: localPort,
  }));
  if (choices.length === 0) throw new OpsError('NotFound', 'No port is being forwarded.');
  return pick(choices, { title: call.title });
}

function onForwards(order: number, traits = [FORWARD_TRAIT]): Menu[] {
  const when = `view == ${FORWARDS_VIEW} && viewItem =~ /^(${traits.join('|')})$/`;
  return [`inline@${order}`, `forward@${order}`].map((group) => ({ menu: ROW_MENU, when, group }));
}

export const openForward = command({
  id: 'openForward',
  title: 'Open in Browser',
  icon: 'globe',
  effect: 'read',
  palette: false,
  menus: onForwards(1),
  params: { forwards },
  run: ({ forwards }) => Promise.all(forwards.map(openInBrowser)),
});

export const copyForwardAddress = command({
  id: 'copyForwardAddress',
  title: 'Copy Address',
  icon: 'copy',
  effect: 'read',
  palette: false,
  menus: onForwards(2),
  params: { forwards },
  run: ({ forwards: [first] }) => first && copyAddress(first),
});

export const stopForward = command({
  id: 'stopForward',
  title: 'Stop Port Forward',
  icon: 'debug-stop',
  summary: 'Closes a forwarded port and its connections.',
  returns: '`{ localPort }`',
  effect: 'read',
  palette: HAS_FORWARDS,
  menus: onForwards(3, [FORWARD_TRAIT, AWAITED_TRAIT]),
  params: { localPorts },
  run: ({ localPorts }, { services }) => {
    const known = services.use(Forwards);
    for (const port of localPorts) {
      if (!known.awaited.some(({ localPort }) => localPort === port)) known.require(port);
      known.stop(port);
    }
    return { localPort: localPorts[0] };
  },
});
