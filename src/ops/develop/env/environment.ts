import {
  namedKey,
  requireLive,
  requireObject,
  resolveContainer,
  sharingReads,
  type Cluster,
  type Lookup,
  type Named,
} from '../../cluster';
import {
  containerStatus,
  SECRET_MASK,
  type Container,
  type KubeObject,
  type Ref,
} from '../../model';
import { compareWithRunning, type ComparedVariable } from './compare';
import { readNamed } from './data';
import { dataWritesOf, keysWrittenSince } from './data-writes';
import { resolveVariables, type Resolved } from './resolve';
import type { RunningValues } from './running';
import { containerIn, podSubjectOf, type PodSubject } from './subject';
import { sourceName, type Variable } from './variable';

/** A container's variables, with the values of Secrets in them. */
export interface ContainerEnvironment extends PodSubject, Pick<Resolved, 'unread' | 'faults'> {
  readonly container: Container;
  readonly variables: readonly ComparedVariable[];
  /** Whether the container runs in `pod`, and if so, whether its values were read. */
  readonly running: 'no' | 'unread' | 'read';
}

/** `reading` counts only if it is of the container that runs now. */
export function containerEnvironmentOf(
  subject: PodSubject,
  asked: string | undefined,
  lookup: Lookup,
  reading?: RunningValues,
): ContainerEnvironment {
  const { declared, pod } = subject;
  const name = resolveContainer(lookup.cluster, declared, asked);
  const container = containerIn(declared, name) ?? { name };
  const resolved = resolveVariables(subject, container, lookup);
  const all = [...resolved.variables.values()];
  const known = { ...subject, container, unread: resolved.unread, faults: resolved.faults };

  const [started, status] = pod ? [containerIn(pod, name), containerStatus(pod, name)] : [];
  const startedAt = status?.state?.running?.startedAt;
  if (!pod || !started || !startedAt) return { ...known, variables: all, running: 'no' };
  const wasRewritten = rewrittenSince(startedAt, lookup);
  if (reading && reading.containerID === status.containerID) {
    const sides = { pod, started, declared: container };
    const variables = compareWithRunning(resolved, reading.values, sides, wasRewritten);
    return { ...known, variables, running: 'read' };
  }
  const variables = all.map((each) =>
    wasRewritten(each) ? { ...each, mayHaveChanged: true } : each,
  );
  return { ...known, variables, running: 'unread' };
}

function rewrittenSince(startedAt: string, lookup: Lookup): (variable: Variable) => boolean {
  const written = new Map<string, Set<string>>();
  const keysOf = (named: Named) => {
    const read = readNamed(lookup, named);
    const writes = read.state === 'found' ? dataWritesOf(read.object.metadata) : [];
    const keys = keysWrittenSince(startedAt, writes);
    written.set(namedKey(named), keys);
    return keys;
  };
  return ({ inputs }) =>
    inputs.some(({ object, key }) => (written.get(namedKey(object)) ?? keysOf(object)).has(key));
}

/** Gives a function that runs `find` on a pod or a workload. Whatever that needs is read once. */
export async function subjectReader(cluster: Cluster, ref: Ref, signal: AbortSignal) {
  const object = await requireObject<KubeObject>(cluster, ref, signal);
  const lookUp = sharingReads(cluster, signal);
  return async <T>(find: (subject: PodSubject, lookup: Lookup) => T): Promise<T> => {
    const { found } = await lookUp((lookup) => {
      const subject = podSubjectOf(object, lookup);
      // A container that a webhook adds is not known until the pods are.
      return lookup.isLoading ? undefined : find(subject, lookup);
    }).then(requireLive);
    return found as T;
  };
}

interface EnvironmentOptions {
  readonly container?: string;
  /** Reads the values that the declared ones are compared with. */
  readonly readRunning?: (declared: ContainerEnvironment) => Promise<RunningValues | undefined>;
}

export async function readContainerEnvironment(
  cluster: Cluster,
  ref: Ref,
  { container, readRunning }: EnvironmentOptions,
  signal: AbortSignal,
): Promise<ContainerEnvironment> {
  const lookUp = await subjectReader(cluster, ref, signal);
  const comparedWith = (running?: RunningValues) =>
    lookUp((subject, lookup) => containerEnvironmentOf(subject, container, lookup, running));
  const declared = await comparedWith();
  const running = await readRunning?.(declared);
  return running ? comparedWith(running) : declared;
}

/** A variable as a person or a caller sees it. */
export interface ShownVariable {
  readonly name: string;
  readonly value: string | null;
  readonly source: string;
  readonly running?: string | null;
  readonly mayHaveChanged?: boolean;
  readonly unknown?: string;
}

export function showVariable(variable: ComparedVariable, reveal: boolean): ShownVariable {
  const { name, value = null, running, mayHaveChanged, unknown } = variable;
  const masked = (text: string | null, isSecret = false) =>
    text !== null && isSecret && !reveal ? SECRET_MASK : text;
  return {
    name,
    value: masked(value, variable.isSecret),
    source: sourceName(variable.source),
    ...(running !== undefined && { running: masked(running, variable.isRunningSecret) }),
    ...(mayHaveChanged && { mayHaveChanged }),
    ...(unknown !== undefined && { unknown }),
  };
}

/** An `envFrom` whose keys are not known is one entry, whose name ends in `*`. */
export function showEnvironment(
  { variables, unread }: ContainerEnvironment,
  reveal: boolean,
): ShownVariable[] {
  const gaps = unread.map(({ object, prefix, why }) => ({
    name: `${prefix}*`,
    value: null,
    source: sourceName({ type: 'data', object, key: '' }),
    unknown: why,
  }));
  return [...gaps, ...variables.map((each) => showVariable(each, reveal))];
}
