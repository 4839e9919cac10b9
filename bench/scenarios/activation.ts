import { stat } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { retry } from '../../scripts/machine/processes';
import { figureTable, timings } from '../report';
import { repeat, type Bench, type Scenario } from '../scenario';
import { Audit } from '../tools/audit';

/** Long enough for a request that activation set off to reach the server. */
const LISTEN_MS = 500;
const WINDOWS_PER_RUN = 3;

async function activateOnce({ editor }: Bench) {
  await editor.freshWindow();
  const timed = await editor.observe(() =>
    editor.evaluate(async ({ extensions }) => {
      const extension = extensions.getExtension('kubeops.kubeops');
      if (!extension || extension.isActive) throw new Error('It is missing, or active already.');
      const started = performance.now();
      await extension.activate();
      return { ms: performance.now() - started };
    }),
  );
  await sleep(LISTEN_MS);
  return timed;
}

export const activation: Scenario = async (bench) => {
  // A profile's first windows open a JSON document of their own, which activates Kube Ops.
  await retry(() => activateOnce(bench));
  const audit = new Audit(bench.sandbox);
  const runs = await repeat(bench.runs * WINDOWS_PER_RUN, () => activateOnce(bench));
  return figureTable([
    { what: 'Load and activate', ...timings(runs), target: { atMost: 50 } },
    {
      what: 'Requests that it sends',
      unit: 'count',
      ours: [(await audit.events()).length],
      target: { atMost: 0 },
    },
    {
      what: 'Size of the .vsix',
      unit: 'MB',
      ours: [(await stat(bench.vsix)).size / 1e6],
      target: { atMost: 2.5 },
    },
  ]);
};
