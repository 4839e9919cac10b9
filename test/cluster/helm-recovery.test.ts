import { spawn } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { planReleaseRollback, planUninstall, planUpgrade } from '../../src/ops';
import { adminKubeconfig, configMap, deployment, eventually, pod } from '../support';
import { helms } from '../support/helm';
import { failureOf, signal, useCluster } from '../support/ops';
import { asHook, chartOf, releaseFor } from '../support/releases';
import { reviewed } from '../support/reviewed';

const held = useCluster();
const [, helm4] = helms;
const setUp = (context, helm = helm4) => releaseFor(context, held.cluster, helm);
const coloured = (colour, ...more) => ({
  chart: chartOf([configMap('look', { colour }), ...more]),
});
const failingAt = (event) => asHook(configMap('hook', { 'bad key': 'x' }), event);
const endlessAt = (events) => asHook(pod('endless', { unscheduled: true }), events);

async function helmsRunningIn(namespace) {
  const commands = readdirSync('/proc').map((pid) =>
    readFile(`/proc/${pid}/cmdline`, 'utf8').catch(() => ''),
  );
  return (await Promise.all(commands)).filter(
    (each) => /^\S*\/helm\0/.test(each) && each.includes(namespace),
  );
}

describe.concurrent.for(helms)('helm $version', (helm) => {
  test('undo skips a revision that failed, and takes back one that failed in a hook', async (context) => {
    const { kubectl, upgrade, undo, look, history } = await setUp(context, helm);
    await upgrade(coloured('red', configMap('dropped')));
    await failureOf(upgrade(coloured('blue', configMap('dropped'), failingAt('post-upgrade'))));
    await undo(await upgrade(coloured('green', configMap('dropped'))));
    expect(await look()).toEqual({ colour: 'red' });

    await undo((await failureOf(upgrade(coloured('grey', failingAt('pre-upgrade'))))).outcomes);
    expect((await history()).at(-1)).toBe('deployed');
    expect(await kubectl.get('configmap', 'dropped')).not.toBeNull();
  });

  test('undo puts back a count that the upgrade wrote over', async (context) => {
    const { kubectl, upgrade, undo, look } = await setUp(context, helm);
    const web = deployment('web', { unscheduled: true });
    const replicas = async () => (await kubectl.get('deployment', 'web')).spec.replicas;
    await upgrade(coloured('red', web));
    await kubectl('scale', 'deployment/web', '--replicas=3');
    const outcomes = await upgrade({ ...coloured('blue', web), forceConflicts: true });
    expect(await replicas()).toBe(1);
    await undo(outcomes);
    expect([await replicas(), await look()]).toEqual([3, { colour: 'red' }]);
  });

  test('a cancelled rollback or uninstall leaves no helm and nothing pending', async (context) => {
    const { namespace, kubectl, window, target, upgrade, history } = await setUp(context, helm);
    const options = coloured('red', endlessAt('pre-rollback,pre-delete'));
    await upgrade(options);
    await upgrade(options);
    const cancel = async (plan) => {
      const stop = new AbortController();
      const ending = failureOf(window.commit(await plan, { signal: stop.signal }));
      await kubectl('wait', 'pod/endless', '--for=create');
      expect(await helmsRunningIn(namespace)).toHaveLength(1);
      stop.abort();
      expect(await ending).toMatchObject({
        code: 'Cancelled',
        hint: expect.stringMatching(/Pod \S*endless.*may still be running/),
      });
      expect(await helmsRunningIn(namespace)).toEqual([]);
      await kubectl('delete', 'pod/endless');
    };
    await cancel(planUninstall(target, {}, signal));
    expect(await history()).toEqual(['superseded', 'deployed']);
    await cancel(planReleaseRollback(target, {}, signal));
    expect(await history()).toEqual(['superseded', 'deployed', 'failed']);
  });

  test('a release whose newest record is damaged can be rolled back', async (context) => {
    const { namespace, kubectl, window, target, upgrade, look } = await setUp(context, helm);
    await upgrade(coloured('red'));
    await upgrade(coloured('blue'));
    await kubectl(
      'patch',
      'secret/sh.helm.release.v1.notes.v2',
      '--patch={"stringData":{"release":"x"}}',
    );
    expect(await failureOf(upgrade(coloured('green')))).toMatchObject({ code: 'Blocked' });
    await window.commit(planReleaseRollback(target, {}, signal));
    expect(await look()).toEqual({ colour: 'red' });
    expect(await helm.json(namespace, 'status', 'notes')).toMatchObject({
      version: 3,
      info: { status: 'deployed' },
    });
    await upgrade(coloured('green'));
  });
});

test.concurrent('a conflict that stops helm from starting has changed nothing', async (context) => {
  const { kubectl, upgrade } = await setUp(context);
  const options = coloured('red', deployment('web', { unscheduled: true }));
  await upgrade(options);
  await kubectl('scale', 'deployment/web', '--replicas=3');
  expect((await failureOf(upgrade(options))).message).toMatch(/^Nothing was changed\. Deployment/);
});

test.concurrent('undo does not bring back a release that had been uninstalled', async (context) => {
  const { namespace, kubectl, upgrade, undo } = await setUp(context);
  await upgrade(coloured('red'));
  await helm4.run(namespace, 'uninstall', 'notes', '--keep-history');
  await failureOf(upgrade(coloured('blue', failingAt('pre-install'))));
  await undo(await upgrade(coloured('green')));
  expect(await kubectl.get('configmap', 'look')).toBeNull();
});

test.concurrent(
  'undo leaves alone an object that the failed upgrade never reached',
  async (context) => {
    const { kubectl, upgrade, undo } = await setUp(context);
    const web = deployment('web', { unscheduled: true });
    await upgrade(coloured('red', web));
    await kubectl('scale', 'deployment/web', '--replicas=3');
    await failureOf(
      upgrade({ ...coloured('blue', web, failingAt('pre-upgrade')), forceConflicts: true }),
    );
    await undo();
    expect((await kubectl.get('deployment', 'web')).spec.replicas).toBe(3);
  },
);

test.concurrent(
  "with helm 4, the review offers to take over a scale's field or to leave it",
  async (context) => {
    const { kubectl, window, target, upgrade, undo, look, history } = await setUp(context);
    const web = deployment('web', { unscheduled: true });
    const replicas = async () => (await kubectl.get('deployment', 'web')).spec.replicas;
    const planning = (colour) => planUpgrade(target, coloured(colour, web), signal);
    await upgrade(coloured('red', web));
    await window.scale(web, 3);
    expect(await failureOf(window.commit(planning('blue')))).toMatchObject({ code: 'Conflict' });
    expect(await history()).toEqual(['deployed']);

    await reviewed(await planning('blue'), ['leave', 'proceed']).outcomes;
    expect([await replicas(), await look()]).toEqual([3, { colour: 'blue' }]);
    await reviewed(await planReleaseRollback(target, {}, signal), ['take']).outcomes;
    expect([await replicas(), await look()]).toEqual([1, { colour: 'red' }]);

    const outcomes = await upgrade(coloured('green', web));
    await window.scale(web, 2);
    expect(await failureOf(undo(outcomes))).toMatchObject({ code: 'Conflict' });
    await undo(outcomes, { forceConflicts: true });
    expect(await look()).toEqual({ colour: 'red' });
  },
);

test.concurrent(
  'a killed editor leaves no helm and nothing pending, and its upgrade can be undone',
  async (context) => {
    const { namespace, kubectl, window, upgrade, undo, look, history } = await setUp(context);
    await upgrade(coloured('red'));
    const { chart } = coloured('blue', configMap('added'), endlessAt('post-upgrade'));
    const script = join(import.meta.dirname, '../support/helm-window.ts');
    const args = [window.folder, adminKubeconfig(), helm4.program, namespace, chart];
    const editor = spawn(process.execPath, ['--import=tsx', script, ...args], { stdio: 'inherit' });
    context.onTestFinished(() => void editor.kill('SIGKILL'));
    await kubectl('wait', 'pod/endless', '--for=create', '--timeout=100s');
    expect(await history()).toEqual(['deployed', 'pending-upgrade']);
    editor.kill('SIGKILL');
    await eventually(async () => (await history()).at(-1) === 'failed');
    expect(await helmsRunningIn(namespace)).toEqual([]);

    await undo();
    expect(await look()).toEqual({ colour: 'red' });
    expect(await kubectl.get('configmap', 'added')).toBeNull();
  },
);
