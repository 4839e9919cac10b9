import { PodTerminals } from '../../editor/pods/terminal';
import {
  argvOf,
  CRON_JOB,
  findShell,
  hasCode,
  logPodOf,
  noShell,
  planDebugCopy,
  POD,
  readPodTemplate,
  sameKind,
  startShell,
  WORKLOAD_KINDS,
  type Cluster,
  type Ref,
} from '../../ops';
import {
  command,
  onRows,
  optional,
  performOne,
  reading,
  targetParam,
  text,
  writeOptions,
} from '../framework';
import { commandLine } from '../pods/exec';
import { startHelperPod } from '../pods/helper-pod';

const kinds = [POD, ...WORKLOAD_KINDS, CRON_JOB];

/** A workload's least healthy pod, or its template if it has none. */
function originalOf(cluster: Cluster, ref: Ref, signal: AbortSignal) {
  return logPodOf(cluster, ref, signal).catch((error: unknown) => {
    if (!hasCode(error, 'NotFound') || sameKind(ref, POD)) throw error;
    return readPodTemplate(cluster, ref, signal);
  });
}

export const debugCopy = command({
  id: 'debugCopy',
  title: 'Open Terminal in Debug Copy…',
  icon: 'debug-console',
  summary:
    'Starts a copy of a pod that has no probes, gets no traffic and stops after four hours. Interactively, it opens a terminal there. Closing the terminal deletes the copy.',
  returns: 'an Outcome for the copy',
  effect: 'write',
  menus: onRows({
    on: ['object', 'container'],
    kinds,
    needs: 'createPod',
    section: 'access',
    order: 4,
    develop: true,
  }),
  params: {
    target: targetParam({ kinds, defaultKind: POD }),
    container: optional(
      'container',
      text,
      'Default: a container that crashes, or else the one that kubectl would choose.',
    ),
    given: optional(
      'command',
      commandLine,
      'What the container runs. Default: its own command, or an idle shell if the container keeps crashing.',
    ),
    options: writeOptions,
  },
  run: async ({ target, container = target.container, given, options }, call) => {
    const command = given === undefined ? undefined : argvOf(given);
    const planned = await reading(call, target, async (cluster, ref, signal) =>
      planDebugCopy(
        cluster,
        await originalOf(cluster, ref, signal),
        { container, command },
        signal,
      ),
    );
    if (!call.interactive || options.dryRun) return performOne(call, planned.plan, options);

    const copy = await startHelperPod(call, planned, {
      action: 'Start Copy',
      timeout: options.timeout,
      hint: 'A copy of a container that crashes needs /bin/sh in its image.',
    });
    const start = async (signal: AbortSignal) => {
      const shell = await findShell(copy.entry, signal);
      if (!shell) throw noShell(copy.entry);
      return startShell(copy.entry, shell, signal);
    };
    await call.services.use(PodTerminals).open(copy.entry, { start, holds: copy });
    return copy.outcome;
  },
});
