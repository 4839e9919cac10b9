import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, beforeEach, describe, expect, test } from 'vitest';
import {
  container,
  deployment,
  IMAGE,
  pod,
  service,
  startRelay,
  useNamespace,
  writeFiles,
} from '../support';
import { useEditor } from '../support/editor';
import { story } from '../support/story';

const shop = useNamespace('shop');
const STAY = 'exec sleep 86400';
const CHECKOUT = String.raw`
echo "INFO  starting checkout on $(hostname)"
printf '\033[32mGET\033[0m /cart \033[1;36m200\033[0m 12ms\n'; sleep 0.3
echo '{"level":"info","ts":1,"msg":"order placed","order":9007199254740993,"paid":true,"items":["tea","cup"]}'; sleep 0.3
echo 'DEBUG cache hit <img src=x onerror=alert(1)>'
echo 'WARN  payment provider is slow: 2.4 s'; sleep 0.3
printf '%s\n' '{"level":"error","msg":"charge failed","status":502,"stack":"Error: bad gateway\n  at charge (pay.js:7)"}'
printf 'ERROR java.lang.IllegalStateException: no stock\n\tat shop.Cart.reserve(Cart.java:41)\n'
${STAY}`;
const OBEDIENT = 'mkfifo /tmp/orders; echo listening; while :; do . /tmp/orders; done';
const say = (script) =>
  shop.kubectl('exec', 'chatty', '--', 'sh', '-c', 'echo "$0" > /tmp/orders', script);

const SITE = 'mkdir /www; echo hello > /www/index.html; exec httpd -f -p 8080 -h /www';
const site = pod('site', {
  script: SITE,
  container: { ports: [{ name: 'http', containerPort: 8080 }] },
});

beforeAll(async () => {
  const spec = { initContainers: [container('migrate', 'echo schema is current')] };
  await shop.kubectl.create([
    deployment('checkout', { script: CHECKOUT, replicas: 2, spec }),
    pod('chatty', { script: OBEDIENT }),
    site,
    pod('guarded'),
    pod('bare', { script: `rm /bin/sh; ${STAY}` }),
  ]);
});
const editor = useEditor(() => ({
  settings: {
    'kubeops.namespaces': [shop.name],
    'kubeops.logs.maxLines': 10_000,
    'kubeops.showContexts': false,
    'kubeops.debug.image': IMAGE,
    'files.autoSave': 'off',
    'files.autoSaveDelay': 100,
  },
}));
beforeAll(async () => {
  for (const name of ['chatty', 'site', 'bare', 'guarded']) await shop.kubectl.ready(`pod/${name}`);
});

const screen = () => editor.terminal.text();
const podRow = (name) => ['default', shop.name, 'Pods', name];

async function useTheme(name) {
  const themes = {
    dark: 'Dark Modern',
    light: 'Light Modern',
    'high-contrast': 'Default High Contrast',
  };
  await editor.setSetting('workbench.colorTheme', themes[name]);
  await editor.page
    .locator(`.monaco-workbench.${{ dark: 'vs-dark', light: 'vs' }[name] ?? 'hc-black'}`)
    .waitFor();
}

describe('the log view', () => {
  const view = () => editor.webview();
  const list = () => view().getByRole('listbox', { name: 'Log lines' });
  const lines = () => list().locator('.row:not(.mark) .message').allTextContents();
  const last = async () => (await lines()).at(-1);
  const status = () => view().locator('.status').innerText();
  const press = (name) => view().getByRole('button', { name, exact: true }).click();
  const filter = (text) => view().getByRole('textbox', { name: 'Filter' }).fill(text);
  const clipboard = () => editor.evaluate((vscode) => vscode.env.clipboard.readText());

  async function choose(dropdown, option) {
    await view().getByRole('combobox', { name: dropdown }).click();
    await view().getByRole('option', { name: option, exact: true }).click();
  }

  describe('of a workload', () => {
    const step = story();

    step("merges a workload's pods by time, and draws colours and JSON but no markup", async () => {
      await editor.documents.closeAll();
      await shop.kubectl.ready('deployment/checkout');
      await editor.tree.inline(['default', shop.name, 'Deployments', 'checkout'], 'Show Logs');
      await expect.poll(lines).toHaveLength(18);
      expect(await editor.documents.tabs()).toEqual(['Logs: checkout · default']);

      await press('Timestamps');
      const times = await list().locator('.time').allTextContents();
      expect(times).toEqual(times.toSorted());
      const colours = (locator) =>
        locator.evaluateAll((all) => all.map((each) => getComputedStyle(each).color));
      expect(new Set(await colours(list().locator('.origin'))).size).toBe(2);
      expect(await colours(list().getByText('GET', { exact: true }).first())).toEqual([
        'rgb(13, 188, 121)',
      ]);
      expect(await lines()).toContain('DEBUG cache hit <img src=x onerror=alert(1)>');
      expect(await list().locator('img').count()).toBe(0);
      expect(await lines()).toContain(
        'INFO  order placed  order=9007199254740993 paid=true items=["tea","cup"] ',
      );

      await list()
        .getByRole('option')
        .filter({ hasText: 'charge failed' })
        .last()
        .locator('.twistie')
        .click();
      await expect.poll(lines).toContainEqual(expect.stringContaining('\n  "status": 502,\n'));
      for (const name of ['light', 'high-contrast', 'dark']) {
        await useTheme(name);
        await view().locator(`body.vscode-${name}`).waitFor();
        await editor.screenshot(`logs ${name}`);
      }
      await press('Timestamps');
    });

    step('filters by text, expression, level and pod', async () => {
      await filter('SLOW');
      await expect.poll(() => list().locator('mark').allTextContents()).toEqual(['slow', 'slow']);
      await filter('!slow');
      await expect.poll(status).toContain('18 of 20 lines');
      await press('Use Regular Expression');
      await filter('status=5\\d+|(');
      await view().getByRole('alert').filter({ hasText: 'Unterminated group' }).waitFor();
      await filter('status=5\\d+|no st.ck');
      await expect.poll(status).toContain('8 of 20 lines');
      await filter('');

      await choose('Level', 'Errors');
      await expect.poll(lines).toHaveLength(6);
      const [{ metadata }] = await shop.kubectl.list('pods', '--selector=app=checkout');
      await press(`Show pod ${metadata.name}`);
      await expect.poll(lines).toHaveLength(3);

      await press('Copy');
      await expect
        .poll(clipboard)
        .toContain(`[${metadata.name}/main] \tat shop.Cart.reserve(Cart.java:41)\n`);
      await press('Save…');
      await expect.poll(() => editor.quickInput.input.inputValue()).toMatch(/checkout\.log$/);
      await editor.quickInput.input.press('Enter');
      await expect
        .poll(() => readFileSync(join(editor.workspace, 'checkout.log'), 'utf8'))
        .toBe(await clipboard());
      await press('Open as Text Document');
      await expect
        .poll(async () => (await editor.documents.active())?.text)
        .toBe(await clipboard());
      await editor.documents.closeAll();
    });
  });

  describe('of a pod that goes on writing', () => {
    const step = story();

    step('follows, pauses when scrolled up, and works by keyboard', async () => {
      await editor.documents.closeAll();
      await editor.command('kubeops.showLogs', {
        namespace: shop.name,
        labelSelector: 'app=chatty',
      });
      await expect.poll(lines).toEqual(['listening']);
      await say('seq 500');
      await expect.poll(last).toBe('500');

      await list().hover();
      await editor.page.mouse.wheel(0, -600);
      await expect.poll(status).toContain('Paused');
      const [reading] = await lines();
      await say('seq 501 600');
      await expect.poll(status).toContain('601 lines');
      expect((await lines())[0]).toBe(reading);

      for (const key of ['Home', 'ArrowDown', 'Shift+ArrowDown', 'ControlOrMeta+c'])
        await list().press(key);
      await expect.poll(clipboard).toBe('1\n2\n');
      await list().press('End');
      await expect.poll(last).toBe('600');
      expect(await status()).toContain('Following');

      await choose('Tail', 'Last 100 lines');
      await expect.poll(status).toContain('100 lines');
    });

    step('reads all of a time range, and says what a filter has not seen', async () => {
      await filter('listening');
      await expect
        .poll(() => view().locator('.empty').innerText())
        .toContain('Only the last 100 lines');
      await press('Save…');
      await editor.notifications.waitFor(/no lines to save/);
      await editor.notifications.clear();
      await choose('Since', 'Past 1 hour');
      await expect.poll(lines).toEqual(['listening']);
      await view().getByText('All lines').filter({ visible: true }).waitFor();
      await filter('');
      await choose('Tail', 'Last 100 lines');
      await expect.poll(status).toContain('100 lines');
    });

    step(
      'stays bounded in a flood, and survives a huge line and an endless expression',
      async () => {
        await say('seq 30000');
        await expect.poll(last).toBe('30000');
        expect(await status()).toMatch(/10,000 lines\s+20,100 older lines dropped/);
        expect((await lines()).length).toBeLessThan(100);

        await list().press('Home');
        await expect.poll(async () => (await lines())[0]).toBe('20001');
        await list().hover();
        await expect
          .poll(async () => {
            await editor.page.mouse.wheel(0, 4000);
            return Number((await lines())[0]);
          })
          .toBeGreaterThan(20_800);
        for (const key of ['ControlOrMeta+a', 'ControlOrMeta+c', 'End']) await list().press(key);
        await expect.poll(async () => (await clipboard()).split('\n').length).toBe(10_001);

        await press('Wrap Lines');
        await say(`head -c 1000000 /dev/zero | tr '\\0' a; echo !`);
        await expect.poll(last).toMatch(/^a{2000}Open 998,001 more characters$/);
        await press('Use Regular Expression');
        await filter('(a+)+$');
        await view().getByRole('alert').filter({ hasText: 'takes too long' }).waitFor();
        await filter('^29999$');
        await expect.poll(lines).toEqual(['29999']);
        await filter('');
      },
    );

    step('marks a restart, and shows the previous instance', async () => {
      await say('echo last words; sleep 0.5; exit 3');
      await expect
        .poll(() => list().locator('.mark .message').allTextContents())
        .toEqual(['Exited with code 3', 'Restarted']);
      await press('Previous Instance');
      await expect.poll(last).toBe('last words');
      await expect.poll(status).toContain('Ended');
    });

    step('says when it is reconnecting, and releases its requests when closed', async (context) => {
      const relay = await startRelay(context);
      await editor.documents.closeAll();
      const connection = { kubeconfig: relay.kubeconfig };
      await editor.command('kubeops.showLogs', {
        namespace: shop.name,
        name: 'chatty',
        connection,
      });
      await expect.poll(lines).toEqual(['listening']);
      await relay.refuse();
      await say('echo meanwhile');
      await expect.poll(status).toContain('Reconnecting');
      await relay.heal();
      await expect.poll(lines).toEqual(['listening', 'meanwhile']);
      await view().locator('.banner').waitFor({ state: 'hidden' });
      await editor.documents.closeAll();
      await expect.poll(() => relay.openRequests()).toEqual([]);
    });
  });

  test('keeps a crash that the node has forgotten when the range changes', async () => {
    await editor.documents.closeAll();
    await shop.kubectl.create(pod('fragile', { script: OBEDIENT }));
    await shop.kubectl.ready('pod/fragile');
    await editor.command('kubeops.showLogs', { name: `${shop.name}/fragile` });
    await expect.poll(lines).toEqual(['listening']);
    const crash = 'echo out of disk; sleep 0.5; exit 3';
    await shop.kubectl('exec', 'fragile', '--', 'sh', '-c', 'echo "$0" > /tmp/orders', crash);
    const rows = () => list().locator('.row .message').allTextContents();
    const collected = ['listening', 'out of disk', 'Exited with code 3', 'Restarted', 'listening'];
    await expect.poll(rows).toEqual(collected);

    await choose('Since', 'Past 1 hour');
    await shop.kubectl('exec', 'fragile', '--', 'sh', '-c', 'echo echo after > /tmp/orders');
    await expect.poll(rows).toEqual([...collected, 'after']);

    // The node removes the first run at the second crash, while the pod still names it as previous.
    await shop.kubectl('exec', 'fragile', '--', 'sh', '-c', 'echo "$0" > /tmp/orders', crash);
    await expect.poll(async () => (await rows()).at(-1)).toBe('Exited with code 3');
    await press('Previous Instance');
    await expect.poll(status).toContain('Ended');
    expect((await rows()).slice(-2)).toEqual(['out of disk', 'Exited with code 3']);
    await editor.documents.closeAll();
  });
});

describe('a terminal', () => {
  const title = () => editor.evaluate(({ window }) => window.activeTerminal?.name);

  test('passes Unicode, resizes and Ctrl-C, and shows the exit code', async () => {
    await editor.documents.closeAll();
    await editor.tree.inline(podRow('site'), 'Open Terminal');
    await expect.poll(screen).toMatch(/# ?$/);
    expect(await title()).toBe('default · site · main');
    expect(await screen()).toContain('cannot be undone');
    await editor.terminal.run('echo é世 | wc -c; stty size');
    await expect.poll(screen).toMatch(/^6\n\d+ \d+$/m);
    const [size] = /^\d+ \d+$/m.exec(await screen());

    await editor.command('workbench.action.toggleMaximizedPanel');
    await expect
      .poll(async () => {
        await editor.terminal.run('clear; stty size');
        await expect.poll(screen).toMatch(/^\d+ \d+\n.*# ?$/);
        return screen();
      })
      .not.toContain(size);
    await editor.command('workbench.action.toggleMaximizedPanel');

    await editor.terminal.run("clear; sh -c 'echo $((6 * 7))é世; exec sleep 600'");
    await expect.poll(screen).toContain('42é世');
    await editor.page.keyboard.press('Control+c');
    await expect.poll(screen).toMatch(/\^C\n.*#/);
    await editor.terminal.run('exit 7');
    await expect.poll(screen).toContain('Exited with code 7.');
    await editor.screenshot('terminal dark');
    await editor.command('workbench.action.terminal.killAll');
  });

  test('offers Debug where there is no shell, and closing it ends the container', async () => {
    await editor.tree.inline(podRow('bare'), 'Open Terminal');
    await editor.notifications.click(/has no shell/, 'Debug');
    await editor.dialog.click('Add Container');
    await expect.poll(title).toMatch(/^default · bare · debugger-/);
    await expect.poll(screen).toMatch(/# ?$/);
    await editor.terminal.run('ps');
    await expect.poll(screen).toContain('sleep 86400');
    await useTheme('light');
    await editor.screenshot('terminal light');
    await useTheme('dark');
    await editor.command('workbench.action.terminal.killAll');
    await expect
      .poll(
        async () =>
          (await shop.kubectl.get('pod', 'bare')).status.ephemeralContainerStatuses[0].state,
      )
      .toHaveProperty('terminated');
  });
});

test('a file of a container opens, only an explicit save writes it back, and it copies out', async (context) => {
  context.onTestFinished(() => editor.setSetting('files.autoSave', 'off'));
  rmSync(join(editor.workspace, 'www'), { recursive: true, force: true });
  await shop.kubectl('exec', 'site', '--', 'sh', '-c', 'echo hello > /www/index.html');
  const onPod = () => shop.kubectl('exec', 'site', '--', 'cat', '/www/index.html');
  await editor.tree.click([...podRow('site'), 'main', 'Files', 'www', 'index.html']);
  await expect.poll(async () => (await editor.documents.active())?.text).toBe('hello\n');

  await editor.setSetting('files.autoSave', 'afterDelay');
  await editor.documents.replace('hello', 'goodbye');
  const refusal = await editor.notifications.waitFor(/Auto Save does not write/);
  expect(refusal).toContain("Failed to save 'index.html': Auto Save does not write");
  await editor.screenshot('refused save');
  expect((await editor.documents.active()).dirty).toBe(true);
  expect(await onPod()).toBe('hello\n');
  await editor.documents.save();
  await expect.poll(onPod).toBe('goodbye\n');
  await expect.poll(async () => (await editor.documents.active()).dirty).toBe(false);
  await editor.documents.closeAll();

  await editor.tree.menu([...podRow('site'), 'main', 'Files', 'www'], 'Copy from Container…');
  await editor.quickInput.waitFor('Copy from Container');
  await expect.poll(() => editor.quickInput.input.inputValue()).toContain('workspace');
  await editor.quickInput.box.getByRole('button', { name: 'Copy Here' }).click();
  await expect
    .poll(() => readFileSync(join(editor.workspace, 'www/index.html'), 'utf8'))
    .toBe('goodbye\n');
  await editor.tree.collapse([...podRow('site'), 'main']);
});

test('a save loses neither a change made in the container nor a byte that is not UTF-8', async () => {
  const sh = (script) => shop.kubectl('exec', 'site', '--', 'sh', '-c', script);
  const open = (name) => editor.tree.click([...podRow('site'), 'main', 'Files', 'tmp', name]);
  const text = async () => (await editor.documents.active())?.text;
  await sh(String.raw`echo a=1 > /tmp/conf; printf 'caf\351 a=1' > /tmp/latin`);
  await open('conf');
  await expect.poll(text).toBe('a=1\n');
  await editor.documents.replace('a=1', 'a=3');
  await sh('echo a=2 > /tmp/conf');
  await editor.page.keyboard.press('ControlOrMeta+s');
  expect(await editor.dialog.text()).toContain('/tmp/conf has changed in the container');
  expect(await sh('cat /tmp/conf')).toBe('a=2\n');
  await editor.dialog.click('Overwrite');
  await expect.poll(async () => (await editor.documents.active()).dirty).toBe(false);
  expect(await sh('cat /tmp/conf')).toBe('a=3\n');

  await sh('echo a=4 > /tmp/conf');
  await editor.command('workbench.action.files.revert');
  await expect.poll(text).toBe('a=4\n');
  await editor.documents.replace('a=4', 'a=5');
  await editor.documents.save();
  await expect.poll(() => sh('cat /tmp/conf')).toBe('a=5\n');

  await open('latin');
  await expect.poll(text).toContain('caf');
  await editor.documents.replace('a=1', 'a=2');
  await editor.page.keyboard.press('ControlOrMeta+s');
  expect(await editor.notifications.waitFor(/is not UTF-8/)).not.toContain('kubeops-file:');
  expect((await editor.documents.active()).dirty).toBe(true);
  expect(await sh('base64 /tmp/latin')).toBe(`${btoa('café a=1')}\n`);
  await editor.command('workbench.action.revertAndCloseActiveEditor');
  await editor.documents.closeAll();
  await editor.notifications.clear();
  await editor.tree.collapse([...podRow('site'), 'main']);
});

test("a container's file that another extension saves is written only after a question", async () => {
  const sh = (script) => shop.kubectl('exec', 'site', '--', 'sh', '-c', script);
  const saveAll = () => editor.evaluate(({ workspace }) => void workspace.saveAll());
  const whole = await sh('cat /www/index.html');
  await editor.tree.click([...podRow('site'), 'main', 'Files', 'www', 'index.html']);
  await expect.poll(async () => (await editor.documents.active())?.text).toBe(whole);
  await editor.documents.replace(whole.trim(), 'half');
  await saveAll();
  expect(await editor.dialog.text()).toContain(`Write /www/index.html into Pod ${shop.name}/site`);
  await editor.dialog.click('Cancel');
  await editor.notifications.waitFor(/Failed to save 'index.html'/);
  expect(await sh('cat /www/index.html')).toBe(whole);
  await saveAll();
  await editor.dialog.click('Write');
  await expect.poll(async () => (await editor.documents.active()).dirty).toBe(false);
  expect(await sh('cat /www/index.html')).toBe('half\n');
  await sh(`echo ${whole.trim()} > /www/index.html`);
  await editor.documents.closeAll();
  await editor.tree.collapse([...podRow('site'), 'main']);
});

test('a copy from the Files row asks for a path, and calls a merge a merge', async () => {
  writeFiles(editor.workspace, { 'www/mine': 'stays' });
  await editor.tree.menu([...podRow('site'), 'main', 'Files'], 'Copy from Container…');
  await editor.quickInput.waitFor(/in the container|below/);
  await editor.quickInput.answer('/www');
  await expect.poll(() => editor.quickInput.input.inputValue()).toContain('workspace');
  await editor.quickInput.box.getByRole('button', { name: 'Copy Here' }).click();
  expect(await editor.dialog.text()).toMatch(/Merge into .*www\?/);
  await editor.dialog.click('Merge');
  await expect.poll(() => editor.statusBar()).toContain('Copied 1 file');
  await editor.tree.collapse([...podRow('site'), 'main']);
});

test("the pods under a Service's row follow its selector", async () => {
  await shop.kubectl.create(service('front', { selector: { app: 'site' } }));
  const row = ['default', shop.name, 'Services', 'front'];
  await expect.poll(() => editor.tree.children(row)).toEqual(['site', 'Related']);
  await shop.kubectl('patch', 'service/front', '--patch={"spec":{"selector":{"app":"bare"}}}');
  await expect.poll(() => editor.tree.children(row)).toEqual(['bare', 'Related']);
  await editor.tree.collapse(row.slice(0, -1));
});

test('a log view and a forward come back after a reload, and read-only closes what is open', async () => {
  await editor.documents.closeAll();
  const target = { name: 'site', namespace: shop.name };
  const { localPort } = await editor.command('kubeops.portForward', {
    ...target,
    port: 'http',
    localPort: 0,
  });
  const page = async () => (await fetch(`http://127.0.0.1:${localPort}`)).status;
  const logged = () => editor.webview().locator('.row .message').allTextContents();
  await editor.command('kubeops.showLogs', { ...target, name: 'chatty' });
  await expect.poll(logged).toContain('listening');
  await editor.reloadWindow();
  await expect.poll(logged).toContain('listening');
  await expect
    .poll(() => editor.view('Port Forwards').children())
    .toEqual([`${localPort} → site:8080`]);
  expect(await page()).toBe(200);

  await editor.command('kubeops.terminal', target);
  await expect.poll(screen).toMatch(/# ?$/);
  await editor.terminal.run('sleep 4321');
  const processes = () => shop.kubectl('exec', 'site', '--', 'ps');
  await expect.poll(processes).toContain('sleep 4321');
  await editor.tree.menu(['default'], 'Protect Cluster…');
  await editor.quickInput.pick('Read-Only');
  expect(await editor.dialog.text()).toContain('This closes 1 port-forward and 1 terminal.');
  await editor.dialog.click('Cancel');
  expect(await page()).toBe(200);

  await editor.setSetting('kubeops.protection', 'readOnly');
  await editor.notifications.waitFor(/now read-only. Closing 1 port-forward and 1 terminal/);
  await expect(page()).rejects.toThrow();
  await expect.poll(processes).not.toContain('sleep 4321');
  await expect.poll(() => editor.evaluate(({ window }) => window.terminals.length)).toBe(0);
  await expect.poll(() => editor.documents.tabs()).toEqual(['Logs: chatty · 🔒 default']);
  await editor.setSetting('kubeops.protection', undefined);
  await expect.poll(() => editor.documents.tabs()).toEqual(['Logs: chatty · default']);
  await editor.documents.closeAll();
  await editor.notifications.clear();
});

test('a forward comes back by itself behind the Explorer, once its cluster does', async (context) => {
  const relay = await startRelay(context);
  await editor.setSetting('kubeops.clusters', { far: { kubeconfig: relay.kubeconfig } });
  context.onTestFinished(() => editor.setSetting('kubeops.clusters', undefined));
  const request = { cluster: 'far', namespace: shop.name, name: 'site', port: 8080, localPort: 0 };
  const [kept, stopped] = [
    await editor.command('kubeops.portForward', request),
    await editor.command('kubeops.portForward', request),
  ];
  const page = async ({ localPort }) => (await fetch(`http://127.0.0.1:${localPort}`)).status;
  await editor.command('workbench.view.explorer');
  relay.inject('reset');
  await editor.reloadWindow();
  const before = relay.requests().length;
  await expect.poll(() => relay.requests().length).toBeGreaterThan(before);

  const forwards = editor.view('Port Forwards');
  const row = [`${stopped.localPort} → site:8080`];
  await expect.poll(async () => (await forwards.read(row)).description).toMatch(/^Reconnecting/);
  await forwards.inline(row, 'Stop Port Forward');
  await relay.heal();
  await expect.poll(() => page(kept)).toBe(200);
  expect(await forwards.children()).toEqual([`${kept.localPort} → site:8080`]);
  await editor.command('kubeops.stopForward', kept);
});

test('a local file is copied into a folder of the tree, and replaces only after a question', async () => {
  writeFiles(editor.workspace, { 'index.html': 'from here\n' });
  await editor.tree.menu([...podRow('site'), 'main', 'Files', 'www'], 'Copy to Container…');
  await editor.quickInput.pick('A File…');
  await editor.quickInput.pick('index.html');
  expect(await editor.dialog.text()).toContain('Replace /www/index.html in site on default?');
  await editor.dialog.click('Replace');
  await expect
    .poll(() => shop.kubectl('exec', 'site', '--', 'cat', '/www/index.html'))
    .toBe('from here\n');
  await editor.tree.collapse([...podRow('site'), 'main']);
});

test('a forward offers a free port, shows its state and stops', async () => {
  const target = { name: 'site', namespace: shop.name, port: 8080 };
  const { localPort: taken } = await editor.command('kubeops.portForward', {
    ...target,
    localPort: 0,
  });
  await editor.tree.menu(podRow('site'), 'Forward Port…');
  await editor.quickInput.pick('8080');
  await editor.quickInput.waitFor(/Local port/);
  await editor.quickInput.answer(String(taken));
  await editor.notifications.click(new RegExp(`Local port ${taken} is in use`), /Use Port/);

  const forwards = editor.view('Port Forwards');
  await expect.poll(() => forwards.children()).toHaveLength(2);
  await forwards.inline([`${taken} → site:8080`], 'Stop Port Forward');
  await expect.poll(() => forwards.children()).toHaveLength(1);
  await expect(fetch(`http://127.0.0.1:${taken}`)).rejects.toThrow();
  const [row] = await forwards.children();
  expect((await fetch(`http://127.0.0.1:${parseInt(row)}`)).status).toBe(200);
  await forwards.inline([row], 'Copy Address');
  await expect
    .poll(() => editor.evaluate(({ env }) => env.clipboard.readText()))
    .toContain(String(parseInt(row)));
  const [browsed] = await Promise.all([
    editor.page.context().waitForEvent('request', (request) => request.isNavigationRequest()),
    forwards.inline([row], 'Open in Browser'),
  ]);
  expect(browsed.url()).toContain(String(parseInt(row)));
  for (const page of editor.page.context().pages()) if (page !== editor.page) await page.close();
  await editor.screenshot('port forwards');

  await shop.kubectl('delete', 'pod', 'site');
  await expect
    .poll(async () => (await forwards.read([row])).description)
    .toContain('Waiting: No pod is ready');
  await editor.command('kubeops.stopForward', { localPort: parseInt(row) });
  await shop.kubectl.create(site);
  await shop.kubectl.ready('pod/site');
});

describe('a protected cluster', () => {
  beforeEach(async () => {
    await editor.documents.closeAll();
    await editor.setSetting('kubeops.protection', 'confirm');
  });
  afterAll(async () => {
    await editor.command('workbench.action.terminal.killAll');
    await editor.setSetting('kubeops.protection', undefined);
  });

  test('stands out in the titles of terminals and log views, and asks again when a terminal starts again', async () => {
    const target = { name: 'chatty', namespace: shop.name };
    await editor.command('kubeops.showLogs', target);
    await expect.poll(() => editor.documents.tabs()).toEqual(['Logs: chatty · 🔒 default']);
    const opening = editor.command('kubeops.terminal', target);
    await editor.quickInput.waitFor(/cannot be undone/);
    expect(await editor.quickInput.items()).toHaveLength(2);
    await editor.screenshot('confirm access');
    await editor.quickInput.pick('Confirm on default');
    await opening;
    await expect
      .poll(() => editor.evaluate(({ window }) => window.activeTerminal?.name))
      .toBe('🔒 default · chatty · main');
    await editor.screenshot('protected pod views');

    await expect.poll(screen).toMatch(/# ?$/);
    await editor.terminal.run('exit');
    await expect.poll(screen).toContain('Enter starts again');
    await editor.terminal.run('');
    await editor.quickInput.pick('Confirm on default');
    await expect.poll(screen).toMatch(/Enter starts again[^]*# ?$/);
  });

  test('asks once for Debug', async () => {
    const debugging = editor.command('kubeops.debug', { name: 'guarded', namespace: shop.name });
    await editor.review.click('Confirm on default');
    const { container } = await debugging;
    await expect
      .poll(() => editor.evaluate(({ window }) => window.activeTerminal?.name))
      .toBe(`🔒 default · guarded · ${container}`);
  });
});
