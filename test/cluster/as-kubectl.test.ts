// The copied commands, run by the real kubectl.
import { beforeAll, expect, test } from 'vitest';
import { output } from '../../scripts/machine/processes';
import { kubectlLine, kubectlList, kubectlLogs, kubectlVerbs } from '../../src/ops';
import {
  deployment,
  KUBECTL,
  NODES,
  tempFolder,
  podTemplate,
  service,
  useNamespace,
} from '../support';
import { signal, useClusters } from '../support/ops';

const ns = useNamespace('as-kubectl');
const open = useClusters();
let cluster;

const nightly = {
  apiVersion: 'batch/v1',
  kind: 'CronJob',
  metadata: { name: 'nightly' },
  spec: {
    schedule: '0 0 1 1 *',
    jobTemplate: { spec: { template: podTemplate('n', { spec: { restartPolicy: 'Never' } }) } },
  },
};

beforeAll(async () => {
  cluster = await open();
  const web = deployment('web', { replicas: 2, script: 'seq 12; exec sleep 86400' });
  await ns.kubectl.create([web, service('web'), nightly]);
  await ns.kubectl.ready('deployment/web');
});

/** Without a kubeconfig of its own, so that the line alone must lead to the cluster. */
const prelude = `kubectl() { HOME=${tempFolder()} KUBECONFIG=/dev/null ${KUBECTL} "$@"; }`;
const run = (call) => output('sh', ['-c', `${prelude}; ${kubectlLine(cluster.connection, call)}`]);
const resolve = (kind) => cluster.discovery.resolve(kind, undefined, signal);

const READS = ['get', 'describe', 'events', 'rollout status', 'rollout history'];
const DRY_RUNS = ['scale', 'set image', 'create job', 'suspend', 'cordon', 'delete'];

test.for([
  ['deployment', 'web', 8],
  ['cronjob', 'nightly', 6],
  ['node', NODES[0], 4],
])('kubectl takes the verbs of a %s', async ([kind, name, expected]) => {
  const verbs = kubectlVerbs(await resolve(kind), await ns.kubectl.get(kind, name)).filter(
    ({ verb }) => [...READS, ...DRY_RUNS].includes(verb) && !(kind === 'node' && verb === 'delete'),
  );
  expect(verbs).toHaveLength(expected);
  for (const { verb, args, namespace } of verbs) {
    const dryRun = DRY_RUNS.includes(verb) ? ['--dry-run=server'] : [];
    const printed = await run({ namespace, args: [...args, ...dryRun] });
    if (!['events', 'set image'].includes(verb)) expect(printed).toContain(name);
  }
});

test("a workload's log has every line of every pod", async () => {
  const { namespace, args } = kubectlLogs({ whose: await ns.kubectl.get('deployment', 'web') });
  const printed = await run({ namespace, args: [...args, '--follow=false'] });
  expect(printed.trim().split('\n')).toHaveLength(24);
});

test('a list keeps its selectors', async () => {
  const listed = async (labelSelector) =>
    run(
      kubectlList(await resolve('svc'), [ns.name], {
        labelSelector,
        fieldSelector: 'metadata.name=web',
      })[0],
    );
  expect(await listed('tier notin (a,b)')).toContain('web');
  expect(await listed('tier in (a,b)')).not.toContain('web');
});
