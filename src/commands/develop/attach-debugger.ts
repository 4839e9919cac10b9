import { stat } from 'node:fs/promises';
import { PodDebugSessions, requireDebugger } from '../../editor/develop/debug-sessions';
import { findSources, warnOfSources } from '../../editor/develop/debug-sources';
import { runOn } from '../../editor/health/remedies';
import { notify, offering } from '../../editor/ui/notify';
import { pick } from '../../editor/ui/prompts';
import { workspacePath } from '../../editor/window/local-paths';
import {
  awaitTargetInCopy,
  count,
  DEFAULT_TIMEOUT_SECONDS,
  findDebugTargets,
  hasCode,
  openDebugPort,
  OpsError,
  planCopyForDebugger,
  POD,
  recipeForCopy,
  RUNTIMES,
  secondsUntilRestart,
  whyNoDebugServer,
  WORKLOAD_KINDS,
  type ContainerAccess,
  type DebugTarget,
  type Runtime,
} from '../../ops';
import { command, flag, oneOf, onRows, optional, text, type Call } from '../framework';
import { startHelperPod, type HelperPod } from '../pods/helper-pod';
import { containerAccessParam, runningContainerParam, runningPodParam } from '../pods/params';

/** Runs the command anew on the same container. */
type Again = (changes: { copy?: boolean; localRoot?: string }) => Promise<void>;

const kinds = [POD, ...WORKLOAD_KINDS];

export const attachDebugger = command({
  id: 'attachDebugger',
  title: 'Attach Debugger',
  icon: 'debug-alt',
  summary:
    'Attaches the debugger to the Node, Python, Go or Java program in a pod, or in one pod of a workload.',
  returns: '`{ ref, port }`, the pod and the local port, once the session has started',
  effect: 'access',
  menus: onRows({
    on: ['object', 'container'],
    kinds,
    needs: 'exec',
    section: 'access',
    order: 3,
    develop: true,
  }),
  params: {
    target: runningPodParam,
    container: runningContainerParam,
    runtime: optional(
      'runtime',
      oneOf('node', 'python', 'go', 'java'),
      "The program's runtime. By default, it is detected.",
    ),
    given: optional(
      'localRoot',
      text,
      "The folder with the program's code. Default: the one in the workspace that has the same files.",
    ),
    copy: flag(
      'copy',
      'Attach to a debug copy of the pod, which is deleted when the session ends.',
    ),
    entry: containerAccessParam('debugger', runningPodParam, runningContainerParam),
  },
  run: async ({ target: { cluster, ref }, entry, runtime, given, copy }, call) => {
    const localRoot = given && (await requireFolder(given));
    if (runtime) requireDebugger(runtime);
    const original = await chooseProgram(call, entry, runtime);
    requireDebugger(original.runtime);
    const again: Again = (changes) =>
      runOn('attachDebugger', cluster, ref, {
        ...{ container: entry.container, runtime: original.runtime, localRoot, copy },
        ...changes,
      })();

    const { target, holds } = copy ? await startCopy(call, original) : { target: original };
    const { ref: pod } = target.access.permit;
    const way = await call
      .work(`Attaching to ${target.label} in ${pod.name}`, (signal) =>
        openWay(target, localRoot, signal),
      )
      .catch(async (error: unknown) => {
        holds?.dispose();
        if (copy || !call.interactive || !hasCode(error, 'Blocked')) throw error;
        if (!(await recipeForCopy(original, call.signal))) throw error;
        throw offering(error, { 'Debug a Copy That Has It': () => again({ copy: true }) });
      });
    const stop = await call.services.use(PodDebugSessions).start({ target, holds, ...way });

    // A session is for a person, whoever has started it.
    const restart: Again = (changes) => stop().then(() => again(changes));
    warnOfSources(target, way.sources, (folder) => restart({ localRoot: folder }));
    warnOfLiveness(target, () => restart({ copy: true }));
    if (copy) offerForward(target);
    return { ref: pod, port: way.forward.port };
  },
});

async function openWay(target: DebugTarget, localRoot: string | undefined, signal: AbortSignal) {
  const forward = await openDebugPort(target, signal);
  const entry = forward.script ?? target.entry;
  try {
    return { forward, sources: await findSources({ ...target, entry }, localRoot, signal) };
  } catch (error) {
    forward.dispose();
    throw error;
  }
}

function warnOfLiveness({ container, pod }: DebugTarget, useCopy: () => unknown): void {
  const seconds = secondsUntilRestart(container);
  if (seconds === undefined) return;
  notify(
    'warning',
    `A pause of ${count(seconds, 'second')} can fail the liveness probe of ${pod.metadata.name}, which restarts its container. A debug copy has no probes.`,
    { 'Debug a Copy Instead': useCopy },
  );
}

function offerForward({ access }: DebugTarget): void {
  const { cluster, ref } = access.permit;
  const message = `No Service sends traffic to the copy ${ref.name}. Forward a port to send it your own requests.`;
  notify('info', message, { 'Forward Port…': runOn('portForward', cluster, ref) });
}

async function requireFolder(given: string): Promise<string> {
  const path = workspacePath(given);
  if ((await stat(path).catch(() => undefined))?.isDirectory()) return path;
  throw new OpsError('InvalidArgument', `"localRoot" must be a folder, and ${path} is none.`);
}

/** A person chooses among several. A caller gets the likeliest. */
async function chooseProgram(
  call: Call,
  access: ContainerAccess,
  runtime: Runtime | undefined,
): Promise<DebugTarget> {
  const { name } = access.permit.ref;
  const targets = await call.work(`Listing the processes of ${name}`, (signal) =>
    findDebugTargets(access, runtime, signal),
  );
  if (targets.length === 1 || !call.interactive) return targets[0];
  const choices = targets.map((each) => ({
    label: each.label,
    description: `${RUNTIMES[each.runtime].title} · process ${each.process.pid}`,
    value: each,
  }));
  return pick(choices, { title: call.title, placeholder: `Process in ${name}` });
}

async function startCopy(
  call: Call,
  original: DebugTarget,
): Promise<{ target: DebugTarget; holds?: HelperPod }> {
  const { name } = original.pod.metadata;
  const { recipe, planned } = await call.work(`Reading ${name}`, async (signal) => {
    const recipe = await recipeForCopy(original, signal);
    if (!recipe) throw whyNoDebugServer(original);
    return { recipe, planned: await planCopyForDebugger(original, recipe, signal) };
  });
  const timeout = DEFAULT_TIMEOUT_SECONDS;
  const holds = await startHelperPod(call, planned, { action: 'Start Copy', timeout });
  try {
    const target = await call.work(
      `Waiting for ${original.label} in ${planned.ref.name}`,
      (signal) => awaitTargetInCopy(holds.entry, original, recipe, timeout, signal),
    );
    return { target, holds };
  } catch (error) {
    holds.dispose();
    throw error;
  }
}
