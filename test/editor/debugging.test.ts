import { join } from 'node:path';
import { afterEach, beforeAll, beforeEach, describe, expect, test } from 'vitest';
import { ROOT } from '../../scripts/machine/paths';
import { helloObjects } from '../../scripts/sandbox/hello';
import { adminKubeconfig, deployment, onSandbox, useNamespace } from '../support';
import { useEditor } from '../support/editor';

describe.runIf(onSandbox)('debugging in a pod', () => {
  const shop = useNamespace('shop');
  beforeAll(async () => {
    const crashing = deployment('mailer', { script: 'exit 3' });
    await shop.kubectl.create([...helloObjects(shop.name), crashing]);
  });
  const staging = { kubeconfig: adminKubeconfig(), namespaces: [shop.name] };
  const editor = useEditor(() => ({
    copyOf: join(ROOT, 'examples'),
    env: { KUBECONFIG: undefined },
    settings: {
      'kubeops.clusters': { staging },
      'kubeops.showContexts': false,
      'debug.inlineValues': 'on',
      'debug.openDebug': 'neverOpen',
    },
  }));
  const row = (name) => ['staging', shop.name, 'Deployments', name];
  const hello = () => ({ cluster: 'staging', kind: 'deploy', namespace: shop.name, name: 'hello' });
  const copies = () => shop.kubectl.list('pods', '--selector=kubeops/helper');
  const isDebugging = () => editor.page.locator('.debug-toolbar').isVisible();
  const greet = (pod) =>
    shop.kubectl('exec', pod, '--', 'wget', '-qO-', 'http://127.0.0.1:3000/?name=Ada');
  const pausedLine = () => editor.page.locator('.debug-top-stack-frame-line');

  async function setBreakpoint() {
    await editor.documents.open('hello/greet.js');
    await editor.evaluate(({ debug, window, Location, Position, SourceBreakpoint }) => {
      const place = new Location(window.activeTextEditor.document.uri, new Position(6, 0));
      if (debug.breakpoints.length === 0) debug.addBreakpoints([new SourceBreakpoint(place)]);
    });
  }

  /** Sends a request, which must stop at the breakpoint in the workspace's own file. */
  async function pauseIn(pod) {
    let answer;
    // One that comes before the breakpoint is in place is simply answered.
    await expect
      .poll(
        () => {
          answer ??= greet(pod).finally(() => (answer = undefined));
          answer.catch(() => undefined);
          return pausedLine().count();
        },
        { timeout: 60_000 },
      )
      .toBe(1);
    const frame = await editor.evaluate(async ({ debug }) => {
      const { session, threadId } = debug.activeStackItem;
      return (await session.customRequest('stackTrace', { threadId })).stackFrames[0];
    });
    const path = expect.stringContaining(join(editor.workspace, 'hello/greet.js'));
    expect(frame).toMatchObject({ line: 7, source: { path, sourceReference: 0 } });
    return { answer };
  }

  async function detach() {
    await editor.evaluate(({ debug }) => debug.stopDebugging());
    await expect.poll(isDebugging).toBe(false);
  }

  beforeEach(async () => {
    await editor.dismissAll();
    await shop.kubectl.ready('deployment/hello');
  });
  afterEach(detach);

  test('stops at a breakpoint in a process that npm has started', async () => {
    const [{ metadata }] = await shop.kubectl.list('pods', '--selector=app=hello');
    await setBreakpoint();
    await editor.tree.menu(row('hello'), 'Develop', 'Attach Debugger');
    expect(await editor.notifications.waitFor(/liveness/)).toContain('A pause of 61 seconds');
    expect(await editor.notifications.texts()).not.toContainEqual(expect.stringMatching(/code/));
    await editor.screenshot('debugging liveness');
    await editor.notifications.clear();
    await editor.tree.expand(row('hello'));

    const { answer } = await pauseIn(metadata.name);
    await editor.command('workbench.debug.action.focusRepl');
    await editor.page.locator('.repl-input-wrapper').click();
    for (const expression of ['process.env.HOSTNAME', 'process.cwd()', 'message']) {
      await editor.page.keyboard.insertText(expression);
      await editor.command('repl.action.acceptInput');
    }
    const output = () => editor.page.locator('.repl').innerText();
    await expect.poll(output).toContain(`'${metadata.name}'`);
    await expect.poll(output).toContain("'Hello, Ada!'");
    await editor.screenshot('breakpoint');
    await detach();
    expect(await answer).toContain('Hello, Ada!');
  });

  test('the offered copy stops too, and goes with its session', async () => {
    await setBreakpoint();
    await editor.tree.menu(row('hello'), 'Develop', 'Attach Debugger');
    await editor.notifications.click(/liveness/, 'Debug a Copy Instead');
    await editor.dialog.box.waitFor();
    await editor.screenshot('debugging copy review');
    await editor.dialog.click('Start Copy');
    await expect
      .poll(() => editor.notifications.texts(), { timeout: 120_000 })
      .toContainEqual(expect.stringContaining('No Service sends traffic'));
    const [{ metadata }] = await copies();
    await pauseIn(metadata.name);
    await detach();
    await expect.poll(copies).toEqual([]);
  });

  test('names the extension that is missing', async () => {
    const attaching = editor.command('kubeops.attachDebugger', { ...hello(), runtime: 'python' });
    await expect(attaching).rejects.toThrow(/needs the extension .*ms-python\.debugpy/);
  });

  test('a container that crashes gets a shell in a copy, until the terminal closes', async () => {
    await editor.tree.menu(row('mailer'), 'Develop', 'Open Terminal in Debug Copy…');
    await editor.dialog.click('Start Copy');
    await expect.poll(() => editor.terminal.text(), { timeout: 90_000 }).toMatch(/# ?$/);
    await editor.terminal.run('hostname');
    await expect.poll(() => editor.terminal.text()).toMatch(/^mailer-.*-debug-\w+$/m);
    await editor.command('workbench.action.terminal.killAll');
    await expect.poll(copies).toEqual([]);
  });

  test('warns of code that differs, and lets go of a cluster that becomes read-only', async (context) => {
    const sh = (...args) => shop.kubectl('exec', 'deploy/hello', '--', 'sh', '-c', ...args);
    const original = await sh('cat server.js');
    context.onTestFinished(() => sh('printf %s "$0" > server.js', original));
    await sh('echo "// old" >> server.js');
    const { ref, port } = await editor.command('kubeops.attachDebugger', hello());
    expect(ref).toMatchObject({ kind: 'Pod', name: expect.stringMatching(/^hello-/) });
    await expect.poll(isDebugging).toBe(true);
    const version = () => fetch(`http://127.0.0.1:${port}/json/version`);
    expect((await version()).ok).toBe(true);
    await editor.notifications.click(/differs from yours in 1 file: server.js/, 'Compare');
    await expect.poll(async () => (await editor.documents.diff())?.original).toMatch(/\/\/ old\n$/);

    context.onTestFinished(() => editor.setSetting('kubeops.clusters', { staging }));
    await editor.setSetting('kubeops.clusters', {
      staging: { ...staging, protection: 'readOnly' },
    });
    await expect.poll(isDebugging).toBe(false);
    await expect(version()).rejects.toThrow();
    const refused = editor.command('kubeops.attachDebugger', hello());
    await expect(refused).rejects.toMatchObject({ code: 'Protected' });
  });
});
