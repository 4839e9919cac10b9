// Makes a container's variables true for this machine, and says how. No sentence quotes a value.
import { join } from 'node:path';
import { namedAs, namedKey } from '../../cluster';
import { groupBy, LOOPBACK, type Service } from '../../model';
import { variablesOfService } from '../env/service-variables';
import { redirect, withReplacements, type HostAddress, type Replacement } from './addresses';
import type { AddressTarget } from './destinations';
import { forwardKey, keepsItsPort, type Opened } from './forwards';
import { mountedPathsIn } from './mounts';
import type { LocalRunPlan } from './plan';

/** For a program that has the paths of its files built in. */
export const MOUNTS_VARIABLE = 'KUBEOPS_MOUNTS';

interface Rewriting {
  readonly replacements?: readonly Replacement[];
  readonly rewritten?: readonly string[];
  readonly faults?: readonly string[];
  /** What may fail although it was rewritten. */
  readonly caveats?: readonly string[];
}

export interface LocalEnvironment extends Required<Omit<Rewriting, 'replacements'>> {
  readonly variables: Readonly<Record<string, string>>;
}

const TLS_SCHEMES = /^(https|wss|rediss|amqps|ldaps|tls)$/;
const VERIFIES_HOST = /sslmode=verify[-_](full|identity)/i;
const NAMES_ITS_PEERS = /kafka|sentinel|replicaSet=/i;

export function localEnvironmentOf(
  plan: LocalRunPlan,
  forwards: ReadonlyMap<string, Opened>,
  folder: string | undefined,
): LocalEnvironment {
  const { values, links, own } = plan;
  const withPortVariable = links.filter(
    ({ address: { hostAt, portAt } }) => portAt && portAt.variable !== hostAt.variable,
  );
  const all: Rewriting[] = [
    { faults: plan.faults },
    ...links.map(({ address, destination }) => ({
      ...(sharedPortFault(address, destination, withPortVariable) ??
        rewriteAddress(address, destination, forwards)),
      caveats: caveatsOf(address, destination, values),
    })),
    ...plan.ofPodAddress.map((name) => ({
      rewritten: [`${name} is ${LOOPBACK} in place of the pod's address.`],
    })),
    ...(folder ? [...values].map(([name, value]) => rewritePaths(name, value, plan, folder)) : []),
  ];
  const replacements = groupBy(
    all.flatMap((each) => each.replacements ?? []),
    ({ variable }) => variable,
  );
  const added = [
    ...serviceVariables(plan, forwards),
    ...(folder ? [[MOUNTS_VARIABLE, folder] as const] : []),
  ].filter(([name]) => !own.has(name));
  const local = [...values].map(
    ([name, value]) => [name, withReplacements(value, replacements.get(name) ?? [])] as const,
  );
  const said = (what: 'rewritten' | 'faults' | 'caveats') => [
    ...new Set(all.flatMap((each) => each[what] ?? [])),
  ];
  return {
    variables: Object.fromEntries([...added, ...local]),
    rewritten: said('rewritten'),
    faults: said('faults'),
    caveats: said('caveats'),
  };
}

/**
 * Forwards differ only in their ports. So with `DB_HOST` and `DB_PORT` rewritten, a `DB_READ_HOST`
 * that is used with the same port would lead to the Service of `DB_HOST`.
 */
function sharedPortFault(
  { hostAt, portAt, scheme }: HostAddress,
  destination: AddressTarget,
  withPortVariable: LocalRunPlan['links'],
): Rewriting | undefined {
  if (destination.type !== 'forward' || scheme) return undefined;
  const isUsed = (variable = '') =>
    portAt
      ? portAt.variable === variable
      : hostAt.variable.startsWith(variable.replace(/(?<=.)port$/i, ''));
  const first = withPortVariable.find(
    ({ address, destination: { type } }) =>
      type === 'forward' &&
      isUsed(address.portAt?.variable) &&
      destination.ports.includes(address.port ?? 0),
  );
  if (first?.destination.type !== 'forward') return undefined;
  if (namedKey(first.destination.to) === namedKey(destination.to)) return undefined;
  const shared = `${first.address.portAt?.variable ?? ''} with ${first.address.hostAt.variable}`;
  const why = `It seems to share ${shared}, which leads elsewhere.`;
  return { faults: [`${hostAt.variable} is not rewritten. ${why}`] };
}

function rewriteAddress(
  address: HostAddress,
  destination: AddressTarget,
  forwards: ReadonlyMap<string, Opened>,
): Rewriting {
  const { hostAt, portAt } = address;
  const fault = (why: string) => ({ faults: [`${hostAt.variable} is not rewritten. ${why}`] });
  if (destination.type === 'unreachable') return fault(destination.why);
  if (destination.type === 'external') {
    const { service, host } = destination;
    return {
      replacements: [{ ...hostAt, text: host }],
      rewritten: [`${hostAt.variable} names ${host}, as Service ${service.metadata.name} does.`],
    };
  }
  const { to, ports } = destination;
  const subject =
    portAt && portAt.variable !== hostAt.variable
      ? `${hostAt.variable} and ${portAt.variable} lead`
      : `${hostAt.variable} leads`;
  const each = ports.map((port): Rewriting => {
    const forward = forwards.get(forwardKey(to, port)) ?? 'It was not forwarded.';
    if (typeof forward === 'string') return fault(forward);
    const { localPort, state } = forward;
    // Otherwise the program would reach whatever else listens there.
    if (keepsItsPort(address) && localPort !== port)
      return fault(`It has no port to rewrite, and local port ${port} cannot be used.`);
    const where = `port ${port} of ${to.kind} ${to.name}`;
    return {
      replacements: keepsItsPort(address)
        ? [{ ...hostAt, text: LOOPBACK }]
        : redirect(address, LOOPBACK, localPort),
      rewritten: [`${subject} to ${where}, through ${LOOPBACK}:${localPort}.`],
      faults: state.type === 'active' ? [] : [`Nothing answers on ${where}. ${state.reason}.`],
    };
  });
  const failed = each.find(({ replacements }) => !replacements);
  return (
    failed ?? {
      replacements: each[0]?.replacements,
      rewritten: each.flatMap(({ rewritten = [] }) => rewritten),
      faults: each.flatMap(({ faults = [] }) => faults),
    }
  );
}

function caveatsOf(
  { scheme = '', hostAt: { variable } }: HostAddress,
  destination: AddressTarget,
  values: ReadonlyMap<string, string>,
): string[] {
  if (destination.type !== 'forward') return [];
  const value = values.get(variable) ?? '';
  const hasTls = TLS_SCHEMES.test(scheme) || VERIFIES_HOST.test(value);
  return [
    ...(hasTls ? [`${variable} uses TLS, and the certificate may not name ${LOOPBACK}.`] : []),
    ...(NAMES_ITS_PEERS.test(`${variable} ${value}`)
      ? [`The server of ${variable} may answer with addresses that work only in the cluster.`]
      : []),
  ];
}

function rewritePaths(
  name: string,
  value: string,
  { mounts }: LocalRunPlan,
  folder: string,
): Rewriting {
  const replacements = mountedPathsIn(name, value, mounts).map((span) => ({
    ...span,
    text: join(folder, value.slice(span.start, span.end)),
  }));
  if (replacements.length === 0) return {};
  return { replacements, rewritten: [`${name} leads into the folder of mounted files.`] };
}

/** A namespace may have hundreds of Services, so only those that are forwarded anyway get theirs. */
function serviceVariables({ links }: LocalRunPlan, forwards: ReadonlyMap<string, Opened>) {
  const services = new Set<Service>(
    links.flatMap(({ destination }) => (destination.type === 'forward' ? destination.service : [])),
  );
  return [...services].flatMap((service) => {
    const reachedAt = (port: number) => {
      const forward = forwards.get(forwardKey(namedAs(service), port));
      return typeof forward === 'object' ? forward.localPort : undefined;
    };
    const isReached = service.spec?.ports?.some(({ port }) => reachedAt(port));
    return isReached && service.spec?.clusterIP !== 'None'
      ? variablesOfService(service, LOOPBACK, reachedAt).map(
          ({ name, value = '' }) => [name, value] as const,
        )
      : [];
  });
}
