import { beforeAll, describe, expect, test } from 'vitest';
import { waitFor } from '../../src/ops';
import { configMap, deployment, limitedUser, secret, tempFile, useNamespace } from '../support';
import { created, signal, useClusters } from '../support/ops';

const ns = useNamespace('wait');
const open = useClusters();
let cluster, idle;

beforeAll(async () => {
  cluster = await open();
  idle = await created(
    ns.kubectl,
    deployment('idle', {
      replicas: 0,
      labels: { 'app.kubernetes.io/part-of': 'shop' },
      container: { ports: [{ containerPort: 80 }] },
    }),
  );
  await ns.kubectl('wait', 'deployment/idle', '--for=condition=Available');
});

const once = (expectation, ref = idle) =>
  waitFor(cluster, ref, expectation, { signal, timeout: 0 });
const verdict = (promise) =>
  promise.then(
    () => 'met',
    () => 'not met',
  );

describe.concurrent('waitFor', () => {
  test.for([
    ['{.spec.replicas}', '0', 'met'],
    ['.spec.replicas', '1', 'not met'],
    ['spec.replicas', undefined, 'met'],
    ['{.status.readyReplicas}', undefined, 'not met'],
    ['{.metadata.labels.app\\.kubernetes\\.io/part-of}', 'shop', 'met'],
    ['{.status.conditions[?(@.type=="Available")].status}', 'True', 'met'],
    ['{.status.conditions[?(@.type=="Available")].status}', 'true', 'not met'],
    ['{.spec.template.spec.containers[-1].name}', 'main', 'met'],
    ['{.spec.template.spec.containers[*].name}', 'main', 'met'],
    ['{.spec.template.spec.automountServiceAccountToken}', 'false', 'met'],
    ['{.status.conditions[*].type}', 'Available', 'not met'],
    ['{.spec.selector}', 'x', 'not met'],
    ['{.spec.template.spec.containers[].name}', 'main', 'met'],
    ['{.spec.template.spec.containers[].command[]}', 'sh', 'met'],
    ['{.spec.template.spec.containers[00].command[1:2]}', '-c', 'met'],
    ['{.spec.template.spec.containers[0].command[-2:-1]}', '-c', 'met'],
    ['{.spec.template.spec.containers[0].command[::3]}', 'sh', 'met'],
    ['{.spec.template.spec.containers[0].command[0,1]}', 'sh', 'not met'],
    ['{.spec.template.spec.containers[1].name}', undefined, 'not met'],
    ["{.spec['selector.matchLabels'].app}", 'idle', 'met'],
    ["{.spec['absent', 'replicas']}", '0', 'met'],
    ["{.metadata.labels['app\\.kubernetes\\.io/part-of']}", 'shop', 'met'],
    ['{.spec.selector.matchLabels.*}', 'idle', 'met'],
    ['{.spec..imagePullPolicy}', 'Never', 'met'],
    ['{..containers[0]..image}', undefined, 'met'],
    ['{.spec .replicas }', '0', 'met'],
    ['{.spec@.replicas}', '0', 'met'],
    ["{.status.conditions[?(@.type == 'Available')].status}", 'True', 'met'],
    ['{.status.conditions[?(.type=="Available")].status}', 'True', 'met'],
    ['{.status.conditions[?(@.type<"B")].type}', 'Available', 'met'],
    ['{.status.conditions[?(@.absent)]}', undefined, 'not met'],
    ['{.status.conditions[?(@.absent==@.missing)]}', undefined, 'not met'],
    ['{.status.conditions[?(@.type=="a)|b&c")]}', undefined, 'not met'],
    ['{.spec.template.spec.containers[?(@.command[]=="sh")].name}', 'main', 'met'],
    ['{.spec.template.spec.containers[?(@.command[:1]=="sh")].name}', 'main', 'met'],
    ['{.spec.template.spec.containers[0].command[?(@=="-c")]}', '-c', 'met'],
    ['{.spec.template.spec.containers[?(@.ports[].containerPort>+79)].name}', 'main', 'met'],
  ])('%s = %s is %s, as for kubectl', async ([jsonpath, value, expected]) => {
    const flag = `--for=jsonpath=${jsonpath}${value === undefined ? '' : `=${value}`}`;
    expect(await verdict(ns.kubectl('wait', 'deployment/idle', flag, '--timeout=0'))).toBe(
      expected,
    );
    expect(await verdict(once({ type: 'jsonpath', jsonpath, value }))).toBe(expected);
  });

  // `kubectl wait` splits its argument at the `=` of these, or does not know them.
  test.for([
    ['{.status.conditions[?(@.type!="Progressing")].type}', 'Available'],
    ['{.status.conditions[?(@.type=="Available" && @.status=="True")].type}', 'Available'],
    ["$.metadata.labels['app.kubernetes.io/part-of']", 'shop'],
  ])('%s = %s is met too', async ([jsonpath, value]) => {
    expect(await verdict(once({ type: 'jsonpath', jsonpath, value }))).toBe('met');
  });

  test('compares conditions without regard to case, and says what it saw', async () => {
    await once({ type: 'condition', condition: 'available', status: 'true' });
    await expect(
      once({ type: 'condition', condition: 'Available', status: 'False' }),
    ).rejects.toMatchObject({
      code: 'Timeout',
      message: expect.stringContaining('Last seen: Available is True (MinimumReplicasAvailable'),
    });
    await expect(once({ type: 'condition', condition: 'Ready', status: 'True' })).rejects.toThrow(
      /No condition Ready, only .*Available/,
    );
  });

  test('follows a value until it matches, and then a deletion', async () => {
    const ref = await created(ns.kubectl, configMap('job', { state: 'running' }));
    const act = (...args) => ({
      signal,
      timeout: 60,
      report: () => void ns.kubectl(...args),
    });
    const regex = { type: 'jsonpath', jsonpath: '{.data.state}', regex: '^done-\\d+$' };
    await waitFor(
      cluster,
      ref,
      regex,
      act('patch', 'configmap/job', '--patch={"data":{"state":"done-42"}}'),
    );
    expect((await ns.kubectl.get('configmap', 'job')).data.state).toBe('done-42');
    await waitFor(cluster, ref, { type: 'deleted' }, act('delete', 'configmap/job'));
    expect(await ns.kubectl.get('configmap', 'job')).toBeNull();
  });

  test('someone who may only get sees a new value, but not in a namesake', async () => {
    const user = await limitedUser(ns.name, [{ resources: ['configmaps'], verbs: ['get'] }]);
    const limited = await open({ kubeconfig: user.kubeconfig });
    const ref = await created(ns.kubectl, configMap('polled', { state: 'old' }));
    const until = (value, act) =>
      waitFor(
        limited,
        ref,
        { type: 'jsonpath', jsonpath: '.data.state', value },
        { signal, timeout: 60, report: act },
      );
    await until(
      'new',
      () => void ns.kubectl('patch', 'configmap/polled', '--patch={"data":{"state":"new"}}'),
    );
    expect((await ns.kubectl.get('configmap', 'polled')).data.state).toBe('new');

    const namesake = tempFile('map.json', JSON.stringify(configMap('polled', { state: 'other' })));
    let replacing;
    const replace = () =>
      (replacing ??= ns.kubectl('replace', '--force', `--filename=${namesake}`));
    await expect(until('other', replace)).rejects.toThrow('It was deleted');
    await replacing;
  });

  test('a missing object is deleted, and nothing else', async () => {
    await once({ type: 'deleted' }, { ...idle, name: 'absent' });
    await expect(once({ type: 'ready' }, { ...idle, name: 'absent' })).rejects.toMatchObject({
      code: 'NotFound',
    });
  });

  test("a time-out does not show a Secret's value", async () => {
    const ref = await created(ns.kubectl, secret('key', { key: 'hunter2' }));
    const error = await waitFor(
      cluster,
      ref,
      { type: 'jsonpath', jsonpath: '.data.key', value: 'x' },
      { signal, timeout: 2 },
    ).catch((each) => each);
    expect(error.code).toBe('Timeout');
    expect(JSON.stringify([error, error.message])).not.toContain(btoa('hunter2'));
  });

  test.for([
    [{ jsonpath: '{.status[}' }, /not a valid JSONPath/],
    [{ jsonpath: '{.spec[?(@.a.toString())]}' }, /not a valid JSONPath/],
    [{ jsonpath: '.kind', regex: '(' }, /"regex" is not valid/],
    [{ jsonpath: '.metadata.uid', regex: '(.*.*)*!' }, /"regex" takes more than the limit/],
    [{ jsonpath: '.spec', value: 'x' }, /is a list or a map/],
  ])('refuses %j', async ([fields, message]) => {
    await expect(once({ type: 'jsonpath', ...fields })).rejects.toMatchObject({
      code: 'InvalidArgument',
      message: expect.stringMatching(message),
    });
  });
});
