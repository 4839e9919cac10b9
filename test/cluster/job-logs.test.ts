import { describe, expect, test } from 'vitest';
import { awaitRecordingJobs, CRON_JOB, JOB, logSubjectOf, planRunNow, refOf } from '../../src/ops';
import { eventually, job, useNamespace } from '../support';
import { clusterFor, commitOne, relayedClusterFor, signal } from '../support/ops';
import { recordLogs } from '../support/streams';

const ns = useNamespace('job-logs');

async function follow(context, cluster, type, name) {
  const ref = { cluster: cluster.alias, ...type, namespace: ns.name, name };
  return recordLogs(context, cluster, await logSubjectOf(cluster, ref, undefined, signal));
}

/** Creates the Job, and gives the error that the wait for it ends with. */
async function failureOf(cluster, manifest) {
  await ns.kubectl.create(manifest);
  const object = await ns.kubectl.get('job', manifest.metadata.name);
  const outcome = { action: 'created', ref: refOf(cluster.alias, object), object };
  return awaitRecordingJobs(cluster, [outcome], { signal }).catch((error) => error);
}

function cronJob(name, script, more = {}) {
  const jobTemplate = { spec: job(name, script).spec };
  return {
    ...CRON_JOB,
    metadata: { name },
    spec: { schedule: '0 0 29 2 *', jobTemplate, ...more },
  };
}

const podsOf = (name) => ns.kubectl.list('pods', `--selector=job-name=${name}`);

describe.concurrent('the logs of a Job', () => {
  test("follow a CronJob's latest run, name it, and do not go back to an older one", async (context) => {
    await ns.kubectl.create(cronJob('nightly', 'hostname'));
    await ns.kubectl('create', 'job', 'nightly-1', '--from=cronjob/nightly');
    const logs = await follow(context, await clusterFor(context), CRON_JOB, 'nightly');
    await eventually(() => expect(logs.job()?.ending).toBe('Job nightly-1 is complete.'));

    await ns.kubectl('create', 'job', 'nightly-2', '--from=cronjob/nightly');
    await eventually(() =>
      expect(logs.seen().slice(-2)).toEqual([
        expect.stringMatching(/^nightly-2-/),
        '[Exited with code 0]',
      ]),
    );
    expect(logs.job().name).toBe('nightly-2');

    await ns.kubectl('delete', 'job', 'nightly-2');
    await eventually(() => expect(logs.job().ending).toBe('Job nightly-2 has been deleted.'));
  });

  test('wait for the next run of a CronJob that has none', async (context) => {
    await ns.kubectl.create(cronJob('idle', 'echo at last'));
    const logs = await follow(context, await clusterFor(context), CRON_JOB, 'idle');
    await ns.kubectl('create', 'job', 'idle-1', '--from=cronjob/idle');
    await eventually(() => expect(logs.seen()).toContain('at last'));
  });

  test('outlive a run that its CronJob keeps no history of', async (context) => {
    const script = 'sleep 2; echo no database; exit 7';
    await ns.kubectl.create(cronJob('forgetful', script, { failedJobsHistoryLimit: 0 }));
    const cluster = await clusterFor(context);
    const ref = refOf(cluster.alias, await ns.kubectl.get('cronjob', 'forgetful'));
    const outcome = await commitOne(planRunNow(cluster, ref, signal));
    const error = await awaitRecordingJobs(cluster, [outcome], { signal }).catch((it) => it);
    context.expect.soft(error.message.match(/exit code 7/g)).toHaveLength(1);

    await eventually(async () => expect(await podsOf(outcome.ref.name)).toEqual([]));
    const logs = await follow(context, cluster, CRON_JOB, 'forgetful');
    await eventually(() => expect(logs.seen()).toContain('no database'));
    expect(logs.job().name).toBe(outcome.ref.name);
  });

  test('give the exit code of a Job that is cleaned up at once, and only once', async (context) => {
    const manifest = job('outlasted', 'sleep 2; echo no database; exit 7');
    manifest.spec.ttlSecondsAfterFinished = 0;
    const error = await failureOf(await clusterFor(context), manifest);
    expect(error.message.match(/exit code 7/g)).toHaveLength(1);
  });

  test.for([
    ['succeeded', 0, /^complete$/],
    ['failed', 7, /BackoffLimitExceeded/],
  ])(
    'say that it %s, though it was gone before anyone looked',
    async ([name, code, end], context) => {
      const history = { successfulJobsHistoryLimit: 0, failedJobsHistoryLimit: 0 };
      await ns.kubectl.create(cronJob(name, `sleep 3; exit ${code}`, history));
      const { relay, cluster } = await relayedClusterFor(context);
      const ref = refOf(cluster.alias, await ns.kubectl.get('cronjob', name));
      const outcome = await commitOne(planRunNow(cluster, ref, signal));
      let isWatching = false;
      const report = () => (isWatching = true);
      const waiting = awaitRecordingJobs(cluster, [outcome], { signal, report }).then(
        () => 'complete',
        (error) => error.message,
      );
      await eventually(() => isWatching);
      await relay.refuse();
      await ns.kubectl('wait', `job/${outcome.ref.name}`, '--for=delete', '--timeout=100s');
      await relay.heal();
      expect(await waiting).toMatch(end);
    },
  );

  test('say that no pod will come once it has ended', async (context) => {
    await ns.kubectl.create(job('tidied', 'exit 4'));
    await ns.kubectl('wait', 'job/tidied', '--for=condition=Failed', '--timeout=100s');
    await ns.kubectl('delete', 'pods', '--selector=job-name=tidied');
    const logs = await follow(context, await clusterFor(context), JOB, 'tidied');
    await eventually(() =>
      expect(logs.job()?.ending).toMatch(/^Job tidied has failed: BackoffLimitExceeded/),
    );
    expect(logs.sources()).toEqual([]);
  });

  test.for([
    ['runs out of restarts', 'restarted', { backoffLimit: 1 }],
    ['is cleaned up as it fails', 'cleaned', { backoffLimit: 1, ttlSecondsAfterFinished: 0 }],
  ])('outlive the pod of one that %s', async ([, name, spec], context) => {
    const manifest = job(name, 'echo starting; sleep 2; echo no database; exit 7');
    Object.assign(manifest.spec, spec).template.spec.restartPolicy = 'OnFailure';
    const cluster = await clusterFor(context);
    const error = await failureOf(cluster, manifest);
    expect(error.message).toContain('ended with exit code 7, and Kubernetes deleted its pod');
    expect(error.result.findings[0].evidence).toEqual(['Log: starting', 'Log: no database']);

    await eventually(async () => expect(await podsOf(name)).toEqual([]));
    const logs = await follow(context, cluster, JOB, name);
    await eventually(() =>
      expect(logs.seen().join('|')).toContain('starting|no database|[Exited with code 7]'),
    );
  });

  test('are not quoted twice while the failed pod is still there', async (context) => {
    const error = await failureOf(await clusterFor(context), job('kept', 'echo oh; exit 7'));
    expect(error.message.match(/exit code 7/g)).toHaveLength(1);
    expect(error.message).not.toContain('deleted');
  });
});
