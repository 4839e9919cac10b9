import { describe, expect, test, vi } from 'vitest';
import {
  CRON_JOB,
  listAs,
  readFailedRevisions,
  readHistory,
  refOf,
  rowView,
  stateWord,
  summarise,
  Verdicts,
} from '../../src/ops';
import { awaitOutcomes, diagnose } from '../../src/ops/health';
import {
  configMap,
  deployment,
  eventually,
  IMAGE,
  job,
  pod,
  service,
  useNamespace,
  workload,
} from '../support';
import { openDescription } from '../support/descriptions';
import { created, signal, useCluster } from '../support/ops';

vi.setConfig({ maxConcurrency: 10 });

const { name: namespace, kubectl } = useNamespace('stalls');
const admin = useCluster();
const diagnosisOf = (ref) => diagnose(admin.cluster, ref, signal);

/** Creates the objects and follows them as the editor does, noting all that it is told. */
async function followed({ onTestFinished }, ...manifests) {
  const outcomes = [];
  for (const manifest of manifests) {
    const object = JSON.parse(await kubectl.create(manifest, '--output=json'));
    outcomes.push({ action: 'created', ref: refOf('default', object), object, warnings: [] });
  }
  const stop = new AbortController();
  onTestFinished(() => stop.abort());
  const told = { stalls: [], waits: [], ends: [] };
  const done = awaitOutcomes(admin.cluster, outcomes, {
    signal: stop.signal,
    following: true,
    report: ({ name }, message) => told.waits.push(`${name}: ${message}`),
    onMet: ({ name }, health) => told.ends.push(`${name} ${stateWord(health)}`),
    onStall: (stall) => told.stalls.push(stall?.message),
  });
  done.catch(() => {});
  return { ...told, done, ref: outcomes[0].ref };
}

describe.concurrent('following', () => {
  test('a Job that succeeds on its third try is never stuck, and ends complete', async (context) => {
    const manifest = job('third', 'mkdir /v/1 || mkdir /v/2 || exit 0; exit 1');
    const { spec } = manifest.spec.template;
    manifest.spec.backoffLimit = 6;
    Object.assign(spec, { restartPolicy: 'OnFailure', volumes: [{ name: 'v', emptyDir: {} }] });
    spec.containers[0].volumeMounts = [{ name: 'v', mountPath: '/v' }];
    const { done, stalls, ends } = await followed(context, manifest);
    await done;
    expect([stalls, ends]).toEqual([[], ['third complete']]);
  });

  test("a Job's failed pod is one of its tries", async () => {
    const manifest = job('tries', 'exit 4');
    manifest.spec.backoffLimit = 20;
    const ref = await created(kubectl, manifest);
    await eventually(async () =>
      expect((await diagnosisOf(ref)).findings).toMatchObject([
        { tentative: true, message: expect.stringMatching(/exit code 4\. The Job tries again/) },
      ]),
    );
  });

  test('it goes on after a stall, withdraws it, and names what it still waits for', async (context) => {
    const needy = pod('needy', {
      container: { envFrom: [{ configMapRef: { name: 'late' } }] },
      spec: { readinessGates: [{ conditionType: 'example.test/open' }] },
    });
    const { done, stalls, waits, ends } = await followed(context, needy, pod('quick'));
    await eventually(() =>
      expect(stalls).toEqual([expect.stringMatching(/stuck.*ConfigMap late/)]),
    );
    await kubectl.create(configMap('late'));
    await eventually(() => expect(stalls).toEqual([expect.any(String), undefined]));
    await eventually(() => expect(ends).toEqual(['quick ready']));
    expect(waits.at(-1)).toMatch(/^needy: /);

    const status = { conditions: [{ type: 'example.test/open', status: 'True' }] };
    await kubectl('patch', 'pod/needy', '--subresource=status', `-p=${JSON.stringify({ status })}`);
    await done;
    expect(ends).toEqual(['quick ready', 'needy ready']);
  });

  test('a pod waits for the autoscaler until that gives up', async () => {
    const container = { resources: { requests: { cpu: '4000' } } };
    const ref = await created(kubectl, pod('huge', { container }));
    const tell = (reason, name) =>
      kubectl.create({
        apiVersion: 'v1',
        kind: 'Event',
        metadata: { name },
        involvedObject: { kind: 'Pod', namespace, name: 'huge' },
        lastTimestamp: new Date().toISOString(),
        reason,
      });
    const finding = async () => (await diagnosisOf(ref)).findings[0];
    await tell('TriggeredScaleUp', 'huge.1');
    await eventually(async () =>
      expect(await finding()).toMatchObject({
        tentative: true,
        message: 'Pod huge waits for the node that the autoscaler is adding.',
      }),
    );
    await tell('NotTriggerScaleUp', 'huge.2');
    expect(await finding()).not.toHaveProperty('tentative');
  });
});

describe.concurrent('diagnosis', () => {
  test('names a target port that no container declares', async () => {
    const ports = [
      { name: 'good', port: 80, targetPort: 8080 },
      { name: 'typo', port: 81, targetPort: 8008 },
    ];
    const container = { ports: [{ containerPort: 8080 }] };
    const ref = await created(kubectl, service('door', { ports }), pod('door', { container }));
    await kubectl.ready('pod/door');
    expect((await diagnosisOf(ref)).findings).toMatchObject([
      {
        cause: 'MissingPort',
        message: expect.stringContaining('port 8008/TCP, which no container'),
        evidence: ['Its pods declare 8080/TCP'],
      },
    ]);
  });

  test('a CronJob stands at its failed manual run until a later one succeeds', async (context) => {
    const { cluster } = admin;
    const jobTemplate = { spec: job('nightly', 'exit 5').spec };
    const spec = { schedule: '0 0 29 2 *', jobTemplate };
    const ref = await created(kubectl, { ...CRON_JOB, metadata: { name: 'nightly' }, spec });
    const selection = { type: CRON_JOB, namespace };
    const rows = new Verdicts(cluster, () => {});
    const page = openDescription(cluster, ref);
    context.onTestFinished(() => {
      page.dispose();
      rows.dispose();
    });
    const summary = async () =>
      summarise(rows.of(CRON_JOB, (await listAs(rowView, cluster, selection, signal))[0]));

    await kubectl('create', 'job', 'first', '--from=cronjob/nightly');
    await eventually(async () => expect(await summary()).toMatch(/^last run failed · /));
    await eventually(() => expect(page.text()).toMatch(/Health: +failed: .*exit code 5/));
    expect(page.text()).toMatch(/Last run: +\d{4}-[^]*Runs\n.*\n +first /);
    expect(await diagnosisOf(ref)).toMatchObject({
      health: 'failed',
      reason: expect.stringContaining('exit code 5'),
    });

    const cure = { spec: { jobTemplate: { spec: job('nightly', 'true').spec } } };
    await kubectl('patch', 'cronjob/nightly', `--patch=${JSON.stringify(cure)}`);
    await kubectl('create', 'job', 'second', '--from=cronjob/nightly');
    await eventually(() => expect(page.text()).toMatch(/Health: +ready[^]* second .* complete: /));
    await eventually(async () => expect(await summary()).not.toContain('failed'));
    expect((await diagnosisOf(ref)).findings).toEqual([]);
  });
});

describe.concurrent('revisions that have failed', () => {
  const failuresOf = async (ref) => {
    const history = await readHistory(admin.cluster, ref, signal);
    return Object.fromEntries(await readFailedRevisions(admin.cluster, history, signal));
  };

  test("after a StatefulSet's rollback, the cure is to delete the pod of the failed revision", async () => {
    const ref = await created(kubectl, workload('StatefulSet', 'db'));
    await kubectl.ready('statefulset/db');
    await kubectl('set', 'image', 'statefulset/db', 'main=localhost/absent:1');
    await eventually(async () => (await diagnosisOf(ref)).findings[0]?.cause === 'MissingImage');
    await kubectl('rollout', 'undo', 'statefulset/db');
    await eventually(async () => {
      const [finding] = (await diagnosisOf(ref)).findings;
      expect(finding).toMatchObject({ cure: 'delete', ref: { name: 'db-0' } });
      expect(await failuresOf(ref)).toEqual({ 2: 'its pods are failing' });
    });
  });

  test("a Deployment's are known after their pods have gone", async () => {
    const ref = await created(kubectl, deployment('web'));
    const setImage = (image) => kubectl('set', 'image', 'deployment/web', `main=${image}`);
    const knows = (expected) =>
      eventually(async () => expect(await failuresOf(ref)).toEqual(expected));
    await kubectl.ready('deployment/web');
    await setImage('localhost/absent:1');
    await knows({ 2: 'its pods are failing' });
    await setImage('localhost/absent:2');
    await knows({ 2: 'never rolled out', 3: 'its pods are failing' });
    await setImage(IMAGE);
    await knows({ 3: 'was rolled back' });
  });
});
