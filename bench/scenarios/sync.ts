import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { figureTable, timings, whole } from '../report';
import { expectCount, repeat, type Bench, type Scenario } from '../scenario';
import { collection, createNamespace, deployment, numbered, podSpec } from '../tools/fixtures';

const PODS = 3;
const SAVES_PER_RUN = 3;
/** Between the last keystroke and the save. */
const PAUSE_MS = 300;
const FILES_IN_A_FOLDER = 20;

/** Gives the time at which the editor was told to save. */
async function saveInEditor({ editor }: Bench, file: string, text: string): Promise<number> {
  await editor.replaceText(file, text);
  await sleep(PAUSE_MS);
  return editor.evaluate(async ({ commands }) => {
    const asked = Date.now();
    await commands.executeCommand('workbench.action.files.save');
    return asked;
  });
}

export const sync: Scenario = async (bench) => {
  const { api, editor, peers } = bench;
  const namespace = await createNamespace(api);
  await api.create(collection(namespace, 'deployments'), [
    deployment('web', PODS, podSpec('exec sleep 86400')),
  ]);
  await peers.kubectl(['rollout', 'status', '-n', namespace, 'deployment/web']);
  const pods = (await api.list(collection(namespace, 'pods'))).map(({ metadata }) => metadata.name);
  const source = await editor.freshWindow();
  const names = numbered('file', bench.size(1000));
  for (const [index, name] of names.entries()) {
    const folder = join(source, `folder-${Math.floor(index / FILES_IN_A_FOLDER)}`);
    await mkdir(folder, { recursive: true });
    await writeFile(join(folder, name), name.repeat(200));
  }
  const file = join(source, 'main.js');
  await writeFile(file, '');
  const target = { kind: 'Deployment', name: 'web', namespace };
  await editor.command('kubeops.get', target);

  const copyToEach = async (from: string, to: string) => {
    const started = performance.now();
    for (const pod of pods) await peers.kubectl(['cp', from, `${namespace}/${pod}:${to}`]);
    return performance.now() - started;
  };
  const firsts = await repeat(bench.runs, async (run) => {
    const kubectl = await copyToEach(source, `/theirs-${run}`);
    const args = { ...target, source, toDirectory: `/ours-${run}` };
    const timed = await editor.observe(async () => {
      const started = performance.now();
      const { id } = await editor.command<{ id: string }>('kubeops.sync', args);
      return { id, ms: performance.now() - started };
    });
    await editor.command('kubeops.stopSync', { id: timed.id });
    return { ...timed, kubectl };
  });

  /** A rename sets a file's status time, and pods share this machine's clock. */
  const arrival = async (pod: string, text: string) => {
    const command = 'cat /app/main.js; echo; stat -c %z /app/main.js';
    const { stdout } = await editor.command<{ stdout: string }>('kubeops.exec', {
      name: pod,
      namespace,
      command,
    });
    const [content, time = ''] = stdout.split('\n');
    expectCount('pod with the saved text', Number(content === text), 1);
    return Date.parse(time);
  };
  await editor.command('kubeops.sync', { ...target, source, toDirectory: '/app' });
  const saves = await repeat(bench.runs * SAVES_PER_RUN, async (run) => {
    const text = `version ${run}`;
    const asked = await saveInEditor(bench, file, text);
    await editor.page.getByText(`web: ${PODS} pods in sync`).waitFor();
    await sleep(PAUSE_MS);
    const times = await Promise.all(pods.map((pod) => arrival(pod, text)));
    return { ms: Math.max(...times) - asked, kubectl: await copyToEach(file, '/tmp/main.js') };
  });
  return figureTable([
    {
      what: `From a save until the file is in ${PODS} pods`,
      ours: saves.map(({ ms }) => ms),
      peers: { kubectl: saves.map(({ kubectl }) => kubectl) },
      target: { ratio: 0.5 },
    },
    {
      what: `The first copy of ${whole(names.length)} files into them`,
      ...timings(firsts),
      peers: { kubectl: firsts.map(({ kubectl }) => kubectl) },
      target: { ratio: 0.5 },
    },
  ]);
};
