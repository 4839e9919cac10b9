import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { stringify } from 'yaml';
import { figureTable } from '../report';
import { repeat, type Bench, type Scenario } from '../scenario';
import { Audit } from '../tools/audit';
import { createNamespace } from '../tools/fixtures';

/** A save is quick and its time varies, so it is tried more often than the rest. */
const SAVES_PER_RUN = 5;
/** Between the last keystroke and the save. */
const PAUSE_MS = 300;

function manifest(name: string, version: number): string {
  const data = { version: String(version) };
  return stringify({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name }, data });
}

/** When the API server had stored the write. */
async function stored(audit: Audit): Promise<number> {
  const write = await audit.until(
    'the write',
    ({ verb, requestURI }) => verb === 'patch' && !requestURI.includes('dryRun'),
  );
  return Date.parse(write.stageTimestamp);
}

async function saveInEditor({ editor, sandbox }: Bench, file: string, text: string) {
  await editor.replaceText(file, text);
  await sleep(PAUSE_MS);
  const audit = new Audit(sandbox);
  return editor.observe(async () => {
    const { asked, saved } = await editor.evaluate(async ({ commands, workspace }) => {
      const asked = Date.now();
      const saved = await new Promise<number>((resolve) => {
        const listening = workspace.onDidSaveTextDocument(() => {
          listening.dispose();
          resolve(Date.now());
        });
        void commands.executeCommand('workbench.action.files.save');
      });
      return { asked, saved };
    });
    const at = await stored(audit);
    return { fromCommand: at - asked, fromFile: at - saved };
  });
}

async function applyWithKubectl({ peers, sandbox }: Bench, file: string, namespace: string) {
  const audit = new Audit(sandbox, 'kubectl');
  const started = Date.now();
  await peers.kubectl(['apply', '--server-side', '-n', namespace, '-f', file]);
  return (await stored(audit)) - started;
}

export const save: Scenario = async (bench) => {
  const namespace = await createNamespace(bench.api);
  const folder = await bench.editor.freshWindow({
    'kubeops.applyOnSave': [{ files: 'ours.yaml', cluster: 'default', namespace }],
  });
  const ours = join(folder, 'ours.yaml');
  const theirs = join(bench.editor.home, 'theirs.yaml');
  await writeFile(ours, manifest('ours', 0));
  await bench.editor.command('kubeops.listClusters', {});
  const runs = await repeat(bench.runs * SAVES_PER_RUN, async (run) => {
    await writeFile(theirs, manifest('theirs', run + 1));
    const kubectl = await applyWithKubectl(bench, theirs, namespace);
    return { kubectl, ...(await saveInEditor(bench, ours, manifest('ours', run + 1))) };
  });
  const peers = { kubectl: runs.map(({ kubectl }) => kubectl) };
  return figureTable([
    {
      what: 'From the saved file until the server has it',
      ours: runs.map(({ fromFile }) => fromFile),
      holds: runs.map(({ hold }) => hold),
      peers,
      target: { ratio: 0.4 },
    },
    {
      what: "The same from the Save command, with the editor's own write",
      ours: runs.map(({ fromCommand }) => fromCommand),
      peers,
    },
  ]);
};
