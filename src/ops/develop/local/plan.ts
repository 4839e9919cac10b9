import type { Cluster } from '../../cluster';
import { LOOPBACK, type Ref } from '../../model';
import { containerEnvironmentOf, subjectReader } from '../env/environment';
import type { PodSubject } from '../env/subject';
import { findAddresses, type HostAddress } from './addresses';
import { destinationFinder, type AddressTarget } from './destinations';
import { mountsOf, type Mounts } from './mounts';

/** All that a local program is to get of a container. It holds the values of Secrets. */
export interface LocalRunPlan {
  readonly cluster: Cluster;
  readonly ref: Ref;
  readonly container: string;
  readonly values: ReadonlyMap<string, string>;
  readonly links: readonly { readonly address: HostAddress; readonly destination: AddressTarget }[];
  readonly mounts: Mounts;
  /** The names that the caller sets itself, and that are therefore not in `values`. */
  readonly own: ReadonlySet<string>;
  readonly overridden: readonly string[];
  /** The names that describe the container's own machine. */
  readonly leftOut: readonly string[];
  /** The names whose values cannot be told. */
  readonly unknown: readonly string[];
  /** The names that hold the pod's IP address in the cluster. */
  readonly ofPodAddress: readonly string[];
  /** What the program will lack, as sentences. */
  readonly faults: readonly string[];
}

/** They name the image's files, load code into a program or a shell, or make a library believe it is in a pod. */
const OF_THE_CONTAINER =
  /^(PATH|HOME|HOSTNAME|USER|PWD|SHELL|TMPDIR|BASH_ENV|ZDOTDIR|PROMPT_COMMAND|(LD|DYLD)_.*|NODE_(OPTIONS|PATH)|PYTHON(PATH|HOME)|JAVA_(HOME|TOOL_OPTIONS)|JDK_JAVA_OPTIONS|KUBERNETES_(SERVICE_.*|PORT.*))$/i;

export async function planLocalRun(
  cluster: Cluster,
  ref: Ref,
  options: { readonly container?: string; readonly own?: readonly string[] },
  signal: AbortSignal,
): Promise<LocalRunPlan> {
  const own = new Set(options.own);
  const lookUp = await subjectReader(cluster, ref, signal);
  return lookUp((subject, lookup) => {
    const environment = containerEnvironmentOf(onLoopback(subject), options.container, lookup);
    const { container, unread } = environment;
    const declared = environment.variables.filter(({ source }) => source.type !== 'service');
    const names = declared.map(({ name }) => name);
    const wanted = declared.filter(({ name }) => !own.has(name) && !OF_THE_CONTAINER.test(name));
    const values = new Map(
      wanted.flatMap(({ name, value }) => (value === undefined ? [] : [[name, value] as const])),
    );
    const destinationOf = destinationFinder(ref.namespace ?? '', lookup);
    const links = findAddresses(values).flatMap((address) => {
      const destination = destinationOf(address);
      return destination ? { address, destination } : [];
    });
    const valueOf = (name: string) => declared.find((each) => each.name === name)?.value;
    const mounts = mountsOf(subject.declared, container, valueOf, lookup);
    const unknown = wanted.filter((each) => each.unknown !== undefined);
    const faults = [
      ...environment.faults,
      ...unread.map(({ why }) => why),
      ...mounts.faults,
      ...unknown.flatMap((each) => (each.source.type === 'data' && each.unknown) || []),
    ];
    return {
      ...{ cluster, ref, container: container.name, values, links, mounts, own },
      overridden: names.filter((name) => own.has(name)),
      leftOut: names.filter((name) => !own.has(name) && OF_THE_CONTAINER.test(name)),
      unknown: unknown.map(({ name }) => name),
      ofPodAddress: wanted.flatMap(({ name, source, value }) =>
        source.type === 'field' && value === LOOPBACK ? name : [],
      ),
      faults: [...new Set(faults)],
    };
  });
}

/** A program that listens on its pod's address could not do so here. */
function onLoopback({ pod, ...subject }: PodSubject): PodSubject {
  const status = { ...pod?.status, podIP: LOOPBACK, podIPs: [{ ip: LOOPBACK }] };
  return { ...subject, pod: pod && { ...pod, status } };
}
