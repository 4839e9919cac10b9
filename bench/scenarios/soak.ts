import { readdir, readlink } from 'node:fs/promises';
import { amount, whole } from '../report';
import { repeat, type Bench, type Scenario } from '../scenario';
import { Audit } from '../tools/audit';
import { collection, createNamespace, serverPod } from '../tools/fixtures';
import type { MeasuredEditor } from '../tools/host';

const POD = 'box';
/** How many rounds come before each census. A round opens and closes four things. */
const STAGES = [25, 50, 50];

/** The API server is the witness that each thing really opened. */
const OPENINGS = ['watch', 'log', 'exec', 'portforward'];

async function openAndClose({ editor, sandbox }: Bench, namespace: string): Promise<void> {
  const audit = new Audit(sandbox);
  const pod = { kind: 'Pod', name: POD, namespace };
  const [{ localPort }] = await Promise.all([
    editor.command<{ localPort: number }>('kubeops.portForward', { ...pod, port: 8080 }),
    editor.command('kubeops.reveal', pod),
    editor.command('kubeops.showLogs', pod),
    editor.command('kubeops.terminal', { ...pod, command: ['sh'] }),
  ]);
  await (await fetch(`http://127.0.0.1:${localPort}/`)).text();
  for (const opening of OPENINGS) {
    await audit.until(`a request for ${opening}`, ({ verb, objectRef }) =>
      [verb, objectRef?.subresource].includes(opening),
    );
  }
  await editor.evaluate(async ({ commands, window }, localPort) => {
    for (const terminal of window.terminals) terminal.dispose();
    await Promise.all([
      commands.executeCommand('kubeops.stopForward', { localPort }),
      commands.executeCommand('workbench.action.closeAllEditors'),
      commands.executeCommand('workbench.actions.treeView.kubeops.clusters.collapseAll'),
    ]);
    // A collapsed row would keep its watch for a while, and the next round would share it.
    await commands.executeCommand('kubeops.refresh', {});
  }, localPort);
}

async function openSockets(pid: number): Promise<number> {
  const folder = `/proc/${pid}/fd`;
  const targets = await Promise.all(
    (await readdir(folder)).map((name) => readlink(`${folder}/${name}`).catch(() => '')),
  );
  return targets.filter((target) => target.startsWith('socket:')).length;
}

async function census(editor: MeasuredEditor): Promise<string[]> {
  const { heap } = await editor.memory();
  const live = await editor.evaluate(() => {
    const { queryObjects } = process.getBuiltinModule('node:v8');
    return [Function, AbortSignal].map((type) => queryObjects(type, { format: 'count' }));
  });
  const sockets = await openSockets(await editor.hostPid());
  return [`${heap.toFixed(1)} MB`, ...[sockets, ...live].map(whole)];
}

export const soak: Scenario = async (bench) => {
  const { api, editor, peers } = bench;
  const namespace = await createNamespace(api);
  await api.create(collection(namespace, 'pods'), [serverPod(POD)]);
  await editor.freshWindow({ 'kubeops.namespaces': [namespace] });
  await peers.kubectl(['wait', '-n', namespace, `pod/${POD}`, '--for=condition=Ready']);
  const rows: string[][] = [];
  let opened = 0;
  for (const rounds of STAGES.map(bench.size)) {
    const { hold } = await editor.observe(async () => {
      await repeat(rounds, () => openAndClose(bench, namespace));
      return {};
    });
    opened += rounds * OPENINGS.length;
    rows.push([whole(opened), ...(await census(editor)), amount(hold, 'ms')]);
  }
  await editor.saveHeap();
  return [
    ['Opened and closed', 'Heap', 'Sockets', 'Functions', 'Abort signals', 'Longest hold'],
    ...rows,
  ];
};
