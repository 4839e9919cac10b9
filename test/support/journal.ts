import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import {
  Committer,
  Journal,
  latestEntry,
  planDelete,
  planMetadata,
  planPatch,
  planScale,
  recall,
  requireEntry,
} from '../../src/ops';
import { parseManifests, resolveManifests } from '../../src/ops/manifest';
import { planApply, planUndo } from '../../src/ops/plan';
import { tempFolder } from './files';
import { signal } from './ops';
import { policyThat } from './policy';

export function journalIn(folder: string, settings = {}) {
  return new Journal(folder, () => ({
    enabled: true,
    maxDays: 30,
    maxMegabytes: 100,
    ...settings,
  }));
}

/** The verbs, on objects of one namespace, with a journal of their own. */
export function journalled(
  cluster,
  namespace: string,
  { folder = join(tempFolder(), 'journal'), settings = {}, approve = async () => true } = {},
) {
  const journal = journalIn(folder, settings);
  const committer = new Committer(policyThat(approve), journal);
  const commit = async (plan, options = {}) =>
    committer.commit(await plan, { origin: 'call', signal, ...options });
  /** Runs `before` and `after` around the writes, while the journal has the commit in progress. */
  const commitBetween = (plan, { before = async () => {}, after = async () => {} }) => {
    const record = (id, admitted, author, run) =>
      journal.record(id, admitted, author, async (onAttempt) => {
        await before();
        return run(onAttempt).finally(after);
      });
    return new Committer(policyThat(approve), { record }).commit(plan, { origin: 'call', signal });
  };
  const refTo = ({ apiVersion, kind, metadata: { name } }) => ({
    cluster: cluster.alias,
    apiVersion,
    kind,
    name,
    ...(!['Namespace', 'CustomResourceDefinition'].includes(kind) && { namespace }),
  });
  const undoPlan = async (id?: string) => {
    const entry = await (id ? requireEntry(journal, id) : latestEntry(journal, cluster));
    return planUndo(cluster, await recall(journal, entry, cluster), signal);
  };
  return {
    folder,
    journal,
    commit,
    commitBetween,
    refTo,
    undoPlan,
    async apply(objects, options = {}, commitOptions = {}) {
      const { manifests } = parseManifests(
        [objects]
          .flat()
          .map((each) => JSON.stringify(each))
          .join('\n'),
      );
      return commit(
        planApply(
          cluster,
          await resolveManifests(cluster, manifests, { namespace }, signal),
          options,
          signal,
        ),
        commitOptions,
      );
    },
    patch: (object, patch, patchType?) =>
      commit(planPatch(cluster, refTo(object), { patch, patchType }, signal)),
    label: (object, edit) => commit(planMetadata(cluster, [refTo(object)], 'labels', edit, signal)),
    scale: (object, replicas) => commit(planScale(cluster, refTo(object), replicas, signal)),
    delete: (...objects) =>
      commit(planDelete(cluster, objects.map(refTo), { propagationPolicy: 'Background' }, signal), {
        wait: true,
      }),
    undo: (id?: string) => commit(undoPlan(id), { origin: 'undo' }),
  };
}

/** Another process that applies ConfigMaps until it is killed. `made` has the ids that it reports. */
export function otherWindow(
  { onTestFinished },
  { folder, kubeconfig, namespace, prefix, batch = 1, isDiskFull = false },
) {
  const script = join(import.meta.dirname, 'journal-window.ts');
  const node = [process.execPath, '--import=tsx', script];
  const shell = `${isDiskFull ? 'ulimit -f 0; export TSX_DISABLE_CACHE=1;' : ''} exec "$@"`;
  const child = spawn(
    'sh',
    ['-c', shell, 'sh', ...node, folder, kubeconfig, namespace, prefix, String(batch)],
    { stdio: ['ignore', 'pipe', 'inherit'] },
  );
  const closed = once(child, 'close');
  const made = [];
  createInterface({ input: child.stdout }).on('line', (id) => made.push(id));
  const kill = async () => {
    child.kill('SIGKILL');
    await closed;
  };
  onTestFinished(kill);
  return { made, kill };
}
