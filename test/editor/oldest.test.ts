// A short working day in the oldest editor, on a sandbox of its own with the oldest server.
import { beforeAll, describe, expect, test, vi } from 'vitest';
import { installBundle, OLDEST } from '../../scripts/machine/programs';
import { startSandbox } from '../../scripts/sandbox/index';
import {
  configMap,
  deployment,
  eventually,
  NODES,
  onSandbox,
  recordRequests,
  useNamespace,
} from '../support';
import { useEditor } from '../support/editor';

const INSTALL_AND_START_MS = 600_000;
const script = 'echo served >/tmp/index.html; echo started; exec httpd -f -p 8080 -h /tmp';

describe.runIf(onSandbox)('the oldest editor and server', () => {
  beforeAll(async () => {
    await installBundle(OLDEST.codeServer);
    // Before 1.30, the kubelets of one machine share a folder of logs, and clear away each other's.
    const { folder, stop } = await startSandbox(OLDEST.kubernetes, NODES.slice(0, 1));
    vi.stubEnv('KUBEOPS_SANDBOX', folder);
    return () => {
      vi.unstubAllEnvs();
      return stop();
    };
  }, INSTALL_AND_START_MS);

  const { name: namespace, kubectl } = useNamespace('oldest');
  const editor = useEditor({
    bundle: OLDEST.codeServer,
    settings: { 'kubeops.namespaces': [namespace] },
    files: {
      'typo.yaml': 'apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: typo\ndtaa: {}\n',
    },
  });
  const run = (id, args = {}) => editor.command(`kubeops.${id}`, { namespace, ...args });

  test('are what they should be, and discovery takes no request for each group', async () => {
    expect(await editor.evaluate(({ version }) => version)).toMatch(/^1\.99\./);
    expect((await kubectl.json('version')).serverVersion.minor).toMatch(/^29/);
    const requests = recordRequests();
    await run('list', { kind: 'Lease', namespace });
    const paths = (await requests()).map(({ requestURI }) => requestURI);
    expect(paths).toContainEqual(expect.stringContaining('/leases'));
    expect(paths.filter((path) => /^\/apis\/[^/]+\/[^/]+$/.test(path))).toEqual([]);
  });

  test('a workload is applied and shown, and its logs, shell and port are reached', async () => {
    await run('apply', { manifest: deployment('web', { script }), wait: true });
    const row = ['default', namespace, 'Deployments', 'web'];
    await expect.poll(() => editor.tree.read(row)).toMatchObject({ description: '1/1' });

    const [{ metadata }] = await kubectl.list('pods');
    const pod = { kind: 'Pod', name: metadata.name };
    await run('showLogs', pod);
    await editor.webview().getByText('started').waitFor();
    expect(
      await run('exec', { name: pod.name, command: 'cat /tmp/index.html; exit 3' }),
    ).toMatchObject({
      stdout: 'served\n',
      exitCode: 3,
    });
    const { localPort } = await run('portForward', { ...pod, port: 8080 });
    expect(
      await eventually(async () => (await fetch(`http://127.0.0.1:${localPort}`)).text()),
    ).toBe('served\n');
    const copy = { name: pod.name, from: 'typo.yaml', toDirectory: '/tmp' };
    expect(await run('copyTo', copy)).toMatchObject({ files: 1 });
    expect(await kubectl('exec', pod.name, '--', 'ls', '/tmp')).toContain('typo.yaml');
    await editor.screenshot('oldest');
  });

  test("kubectl's object is taken over, and that is undone", async () => {
    const live = async () => (await kubectl.get('configmap', 'settings')).data;
    await kubectl.apply(configMap('settings', { level: 'info', old: 'yes' }));
    await run('apply', { manifest: configMap('settings', { level: 'debug' }) });
    expect(await live()).toEqual({ level: 'debug' });
    await run('undo');
    expect(await live()).toEqual({ level: 'info', old: 'yes' });
  });

  test('a misspelt field is marked', async () => {
    await editor.documents.open('typo.yaml');
    await expect
      .poll(() => editor.problems())
      .toContainEqual(
        expect.objectContaining({ line: 5, message: expect.stringContaining('dtaa') }),
      );
  });
});
