import { join } from 'node:path';
import { figureTable, timings, whole } from '../report';
import { expectCount, repeat, type Scenario } from '../scenario';
import { application, createNamespace, numbered, writeEach } from '../tools/fixtures';

export const validate: Scenario = async ({ api, editor, peers, runs: times, size }) => {
  const namespace = await createNamespace(api);
  const count = size(1000);
  const [first, ...others] = numbered('checked', Math.ceil(count / 3)).flatMap(application);
  const source = join(await editor.freshWindow(), 'manifests');
  await writeEach(source, [{ ...first, misspelt: 1 }, ...others]);
  await editor.command('kubeops.list', { kind: 'ConfigMap', namespace });

  const dryRun = ['apply', '--server-side', '--dry-run=server', '-n', namespace, '-f', source];
  const ask = async () => {
    const timed = await editor.timeCommand('validateManifest', { source, namespace });
    expectCount('findings', timed.length, 1);
    return timed;
  };
  const cold = await ask();
  const runs = await repeat(times, async () => ({
    kubectl: await peers.kubectl(dryRun, 1),
    ours: await ask(),
  }));
  return figureTable([
    {
      what: `\`validateManifest\` on ${whole(others.length + 1)} files`,
      ...timings(runs.map(({ ours }) => ours)),
      peers: { kubectl: runs.map(({ kubectl }) => kubectl.ms) },
      target: { ratio: 0.1 },
    },
    { what: "The window's first, with the index of the workspace", ...timings([cold]) },
  ]);
};
