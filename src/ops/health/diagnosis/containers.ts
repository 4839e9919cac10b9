import {
  age,
  CONFIG_MAP,
  count,
  isStarting,
  SECRET,
  type Container,
  type ContainerStatus,
  type KubeEvent,
  type Pod,
  type TypeRef,
} from '../../model';
import { lastSeenAt } from '../events';
import { reasonIn } from '../health';
import {
  graceMs,
  isWarning,
  tentative,
  timeAfter,
  type Cause,
  type Finding,
  type DiagnosisContext,
} from './finding';

/** The kubelet too forgets a crash after this long. */
const RECENT_MS = 10 * 60_000;
const SHORTEST_RECOVERY_MS = 30_000;

const EXIT_CODES: Record<number, string> = {
  126: 'the command cannot be run',
  127: 'the command was not found',
  137: 'it was killed',
  139: 'a segmentation fault',
  143: 'it received SIGTERM',
};

type Exit = NonNullable<NonNullable<ContainerStatus['state']>['terminated']>;

interface Suspect {
  readonly pod: Pod;
  readonly spec: Container | undefined;
  readonly status: ContainerStatus;
  /** Only the warnings and kills that concern this container. */
  readonly events: readonly KubeEvent[];
  /** `Container app of pod web-0` */
  readonly who: string;
}

export function statusesOf({ status }: Pod): ContainerStatus[] {
  return [...(status?.initContainerStatuses ?? []), ...(status?.containerStatuses ?? [])];
}

export function crashedLately({ lastState }: ContainerStatus, now: number): boolean {
  return now - Date.parse(lastState?.terminated?.finishedAt ?? '') < RECENT_MS;
}

/** Until when a container that keeps crashing counts as doing so: it must outlast its last run by far. */
function loopingUntil({ restartCount, lastState, state }: ContainerStatus): number {
  // The kubelet forgets the last run when it removes that container.
  const begun = state?.running?.startedAt ?? '';
  const { startedAt = '', finishedAt = '' } = lastState?.terminated ?? {
    startedAt: begun,
    finishedAt: begun,
  };
  const lastRunMs = Date.parse(finishedAt) - Date.parse(startedAt);
  if (restartCount < 2 || !(lastRunMs < RECENT_MS)) return 0;
  const since = Date.parse(state?.running?.startedAt ?? finishedAt);
  return Math.min(
    Date.parse(finishedAt) + RECENT_MS,
    since + Math.max(SHORTEST_RECOVERY_MS, 2 * lastRunMs),
  );
}

export function isLooping(status: ContainerStatus, now: number): boolean {
  return now < loopingUntil(status);
}

export function containerFindings(
  context: DiagnosisContext,
  pod: Pod,
  events: readonly KubeEvent[],
): Finding[] {
  const { containers = [], initContainers = [] } = pod.spec ?? {};
  const findings = statusesOf(pod).map((status) => {
    const init = initContainers.find(({ name }) => name === status.name);
    const suspect = {
      pod,
      status,
      spec: init ?? containers.find(({ name }) => name === status.name),
      events: events.filter(({ involvedObject }) =>
        involvedObject.fieldPath?.endsWith(`{${status.name}}`),
      ),
      who: `${init ? 'Init container' : 'Container'} ${status.name} of pod ${pod.metadata.name}`,
    };
    const isOneOff = init ? init.restartPolicy !== 'Always' : pod.spec?.restartPolicy !== 'Always';
    if (isOneOff && status.state?.terminated?.exitCode === 0) return undefined;
    const loops = isLooping(status, context.now);
    if (status.ready && !loops) return recovery(context, suspect);
    const finding =
      cannotStart(context, suspect) ??
      failingProbe(context, suspect) ??
      crash(context, suspect) ??
      (init && isOneOff ? unfinishedInit(context, suspect) : undefined);
    // Its pod's conditions change with each restart, and would start the grace anew.
    return finding && loops && !finding.tentative
      ? { ...finding, due: undefined, since: undefined }
      : finding;
  });
  return findings.filter((finding) => finding !== undefined);
}

function cannotStart(
  context: DiagnosisContext,
  { pod, spec, status, events, who }: Suspect,
): Finding | undefined {
  const { waiting } = status.state ?? {};
  if (!waiting?.reason || isStarting(waiting.reason) || waiting.reason === 'CrashLoopBackOff')
    return undefined;
  const evidence = [
    `Waiting: ${reasonIn(waiting, '')}`,
    ...events.filter(isWarning).slice(0, 3).map(context.quote),
  ];
  const finding = (cause: Cause, predicate: string, detail = ''): Finding => ({
    ...context.finding(cause, pod, `${who} ${predicate}${detail}`, evidence),
    gist: `${status.name} ${predicate}`,
  });
  if (/Image|Registry/.test(waiting.reason)) {
    const problem =
      {
        ErrImageNeverPull: 'is not on its node, and the pull policy is Never',
        InvalidImageName: 'is not a valid image name',
      }[waiting.reason] ?? 'cannot be pulled';
    const image = spec?.image ?? status.image;
    return finding(
      'MissingImage',
      `needs the image ${image}, which ${problem}`,
      ` (${waiting.reason})`,
    );
  }
  const absent = missingConfig(waiting.message ?? '');
  return absent
    ? finding('MissingConfig', `needs ${absent}`)
    : finding('ContainerFailed', `cannot start: ${reasonIn(waiting, '')}`);
}

export function notFoundIn(complaint: string): { type: TypeRef; name: string } | undefined {
  const [, kind, name] = /\b(configmap|secret)s? "([^"]+)" not found/.exec(complaint) ?? [];
  return name ? { type: kind === 'secret' ? SECRET : CONFIG_MAP, name } : undefined;
}

/** Reads the kubelet's error message, so that no Secret has to be fetched. */
export function missingConfig(complaint: string): string | undefined {
  const absent = notFoundIn(complaint);
  if (absent) return `the ${absent.type.kind} ${absent.name}, which does not exist`;
  const [, key, holder, holderName] =
    /couldn't find key (\S+) in (ConfigMap|Secret) [^/]+\/(\S+)/.exec(complaint) ?? [];
  if (key && holder && holderName)
    return `the key ${key}, which the ${holder} ${holderName} does not have`;
  const [, sort, item] = /references non-existent (config|secret) key: (\S+)/.exec(complaint) ?? [];
  return (
    item && `the key ${item}, which its ${sort === 'secret' ? 'Secret' : 'ConfigMap'} does not have`
  );
}

function failingProbe(
  context: DiagnosisContext,
  { pod, spec, status, events, who }: Suspect,
): Finding | undefined {
  const { running, terminated = status.lastState?.terminated } = status.state ?? {};
  if (terminated?.reason === 'OOMKilled') return undefined;
  const since = (time: string | undefined) =>
    events.filter((event) => Date.parse(lastSeenAt(event)) >= Date.parse(time ?? ''));
  // A probe also fails while a container crashes by itself. It is the cause only if it did the killing.
  const kill = since(terminated?.startedAt).find(
    ({ reason, message = '' }) => reason === 'Killing' && message.includes(' probe'),
  );
  const failure =
    running && !status.ready
      ? since(running.startedAt).find(({ reason }) => reason === 'Unhealthy')
      : undefined;
  const [, sort] =
    /(liveness|readiness|startup) probe/.exec((kill ?? failure)?.message?.toLowerCase() ?? '') ??
    [];
  if (!sort) return undefined;

  const probe = {
    liveness: spec?.livenessProbe,
    readiness: spec?.readinessProbe,
    startup: spec?.startupProbe,
  }[sort];
  // Until the probe has failed as often as it allows, the container is only slow to start.
  const isStartingUp = sort === 'startup' && !kill;
  const effect = kill
    ? 'is being restarted because it fails'
    : isStartingUp
      ? 'is still starting, within the time allowed by'
      : 'is running but fails';
  const evidence = events
    .filter(({ reason }) => reason === 'Unhealthy' || reason === 'Killing')
    .slice(0, 3)
    .map(context.quote);
  return {
    ...context.finding(
      'FailingProbe',
      pod,
      `${who} ${effect} its ${sort} probe (${probeTarget(probe)})`,
      evidence,
    ),
    ...(isStartingUp && { tentative: true, due: undefined }),
    logs: { container: status.name, previous: Boolean(kill && !status.state?.terminated) },
  };
}

/** A command is not quoted, as it may hold a password. */
export function probeTarget(probe: Container['livenessProbe']): string {
  const { httpGet, tcpSocket, grpc } = probe ?? {};
  if (httpGet) return `GET ${httpGet.path ?? '/'} on port ${httpGet.port}`;
  if (tcpSocket) return `TCP port ${tcpSocket.port}`;
  return grpc ? `gRPC on port ${grpc.port}` : 'a command';
}

function crash(context: DiagnosisContext, suspect: Suspect): Finding | undefined {
  const { pod, status, events } = suspect;
  const exit = status.state?.terminated ?? status.lastState?.terminated;
  if (!exit) {
    const message = `${suspect.who} is in a crash loop, after ${count(status.restartCount, 'restart')}`;
    if (!isLooping(status, context.now)) return undefined;
    return {
      ...context.finding('CrashLoop', pod, message),
      gist: `${status.name} ${status.restartCount}`,
    };
  }
  if (status.state?.running && !crashedLately(status, context.now)) return undefined;
  const logs = { container: status.name, previous: !status.state?.terminated };
  const [cause, message] = crashCause(suspect, exit);
  const evidence = [
    lastExit(exit, context.now),
    ...events.filter(isWarning).slice(0, 2).map(context.quote),
  ];
  const finding = { ...context.finding(cause, pod, message, evidence), logs };
  // Only the last of several crashes has a time, and a first one may be the only one.
  if (status.restartCount > 0) return { ...finding, since: undefined };
  if (cause !== 'CrashLoop') return finding;
  return { ...finding, due: timeAfter(exit.finishedAt, graceMs(cause)) };
}

function recovery(context: DiagnosisContext, { pod, status, who }: Suspect): Finding | undefined {
  const { now } = context;
  const [exit, since] = [status.lastState?.terminated, status.state?.running?.startedAt];
  if (!exit || !since || !crashedLately(status, now)) return undefined;
  const how =
    exit.reason === 'OOMKilled' ? 'ran out of memory' : `ended with exit code ${exit.exitCode}`;
  const isSteady = now - Date.parse(since) >= SHORTEST_RECOVERY_MS;
  const message = `${who} ${isSteady ? 'has recovered' : 'is running again'}, after it ${how}`;
  const evidence = [`Running for ${age(since, now)}`, lastExit(exit, now)];
  const logs = { container: status.name, previous: true };
  return {
    ...tentative(context.finding('RecentCrash', pod, message, evidence, exit.finishedAt)),
    logs,
  };
}

function lastExit(exit: Exit, now: number): string {
  const when = exit.finishedAt ? `, ${age(exit.finishedAt, now)} ago` : '';
  return `Last exit${when}: code ${exit.exitCode}, ${reasonIn(exit, 'no reason given')}`;
}

/** Often it waits for something else, such as a database, and only its log says what. */
function unfinishedInit(
  context: DiagnosisContext,
  { pod, status, who }: Suspect,
): Finding | undefined {
  const since = status.state?.running?.startedAt;
  if (!since) return undefined;
  const logs = { container: status.name, previous: false };
  const evidence = [`Running for ${age(since, context.now)}`];
  const message = `${who} has not finished, and the containers after it wait until it has`;
  return { ...context.finding('Initialising', pod, message, evidence), logs };
}

function crashCause({ pod, spec, status, who }: Suspect, exit: Exit): [Cause, string] {
  const restarts =
    status.restartCount > 0 ? `, after ${count(status.restartCount, 'restart')}` : '';
  if (exit.reason === 'OOMKilled') {
    const limit = spec?.resources?.limits?.memory;
    return [
      'OutOfMemory',
      `${who} ran out of memory and was killed (OOMKilled)${restarts}. ${limit ? `Its limit is ${limit}` : 'It has no limit, so its node ran out of memory'}`,
    ];
  }
  if (exit.reason === 'StartError' || exit.reason === 'ContainerCannotRun') {
    return ['ContainerFailed', `${who} cannot start: ${reasonIn(exit, '')}`];
  }
  const meaning = EXIT_CODES[exit.exitCode];
  const code = `exit code ${exit.exitCode}${meaning ? ` (${meaning})` : ''}`;
  if (pod.spec?.restartPolicy === 'Never') return ['ContainerFailed', `${who} failed with ${code}`];
  return status.restartCount === 0
    ? ['CrashLoop', `${who} has crashed with ${code}, and will be restarted`]
    : ['CrashLoop', `${who} is in a crash loop: it ends with ${code}${restarts}`];
}
