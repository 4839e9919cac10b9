// The real Node, debugpy, Delve and JVM, mounted into busybox pods.
import { spawn } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { CACHE } from '../../scripts/machine/paths';
import { output } from '../../scripts/machine/processes';
import { DEBUGGERS, installBundle, prefixOf, programOf } from '../../scripts/machine/programs';
import { hostMounts, NODE_PREFIX } from '../../scripts/sandbox/host-programs';
import {
  attachConfiguration,
  awaitRunning,
  awaitTargetInCopy,
  findDebugTargets,
  matchSources,
  openDebugPort,
  planCopyForDebugger,
  recipeForCopy,
} from '../../src/ops';
import { eventually, onSandbox, pod, secret, tempFolder, useNamespace } from '../support';
import { stopOverDap } from '../support/debuggers';
import { clusterFor, commitOne, failureOf, signal } from '../support/ops';
import { entryOf, podRef, policy } from '../support/streams';

const ns = useNamespace('debugger');
const SLOW = 300_000;

/** Runs `script` in /app, which is the folder `app`, until it prints "up". */
async function start(context, name, script, { app, prefixes = [NODE_PREFIX], env = [], ...more }) {
  const { volumes, volumeMounts } = hostMounts(...prefixes);
  const PATH = ['/bin', ...prefixes.map((prefix) => `${prefix}/bin`)].join(':');
  const container = {
    workingDir: '/app',
    env: [{ name: 'PATH', value: PATH }, ...env],
    volumeMounts: [...volumeMounts, { name: 'app', mountPath: '/app', readOnly: true }],
    ...more.container,
  };
  const spec = { volumes: [...volumes, { name: 'app', hostPath: { path: app } }], ...more.spec };
  const manifest = pod(name, { script, container, spec });
  manifest.spec.containers.push(...(more.beside?.(manifest.spec.containers[0]) ?? []));
  await ns.kubectl.create(manifest);
  await ns.kubectl.ready(`pod/${name}`);
  await eventually(async () => expect(await logOf(name)).toMatch(/^up$/m), 120);
  return entryOf(await clusterFor(context), podRef(ns.name, name));
}

const logOf = (name) => ns.kubectl('logs', name, '--all-containers');
const targetIn = async (entry) => (await findDebugTargets(entry, undefined, signal))[0];
const filesIn = (folder) => readdirSync(folder, { recursive: true }).map((to) => join(folder, to));

async function open({ onTestFinished }, target) {
  const forward = await openDebugPort(target, signal);
  onTestFinished(() => forward.dispose());
  return forward.port;
}

async function copyOf(original) {
  const recipe = await recipeForCopy(original, signal);
  const { plan, ref, container } = await planCopyForDebugger(original, recipe, signal);
  await commitOne(plan);
  const entry = { permit: await policy.permit(plan.cluster, 'exec', ref, signal), container };
  await awaitRunning(entry, 120, () => {}, signal);
  return awaitTargetInCopy(entry, original, recipe, 120, signal);
}

async function stopAt(context, target, workspace, file, line) {
  const { mapping } = await matchSources(target, filesIn(workspace), undefined, signal);
  const port = await open(context, target);
  const configuration = attachConfiguration(target.runtime, port, mapping);
  return stopOverDap(context, port, configuration, join(workspace, file), line);
}

async function inspectedScript(port) {
  const [{ url }] = await (await fetch(`http://127.0.0.1:${port}/json/list`)).json();
  return url;
}

describe.runIf(onSandbox).concurrent('Node', { timeout: SLOW }, () => {
  const server = "console.log('up'); setInterval(() => {}, 1000);\n";
  const files = {
    'package.json': JSON.stringify({ scripts: { start: 'node server.js' } }),
    'server.js': server,
    'lib/db.js': 'one\ntwo\n',
    'lib/bare.js': `require('fs').rmSync('/bin/sh'); ${server}`,
    'busy.js': `process.on('SIGUSR1', () => {}); ${server}`,
  };
  const app = () => tempFolder(files);

  test('is found below npm and a shell, and only it is signalled', async (context) => {
    const script = "trap 'echo signalled' USR1; npm start & wait; wait";
    // Its neighbour's Node is in sight too.
    const beside = (main) => [
      { ...main, name: 'other', command: ['node', '-e', 'setInterval(() => {}, 1000)'] },
    ];
    const spec = { shareProcessNamespace: true };
    const entry = await start(context, 'npm', script, { app: app(), spec, beside });
    const targets = await findDebugTargets(entry, undefined, signal);
    expect(targets.map(({ runtime, label }) => [runtime, label])).toEqual([['node', 'server.js']]);
    expect(await inspectedScript(await open(context, targets[0]))).toBe('file:///app/server.js');
    // The second time, it is open already.
    expect(await inspectedScript(await open(context, await targetIn(entry)))).toMatch(/server.js/);
    const log = await logOf('npm');
    expect(log.match(/Debugger listening/g)).toHaveLength(1);
    expect(log).not.toContain('signalled');

    const workspace = tempFolder({
      ...Object.fromEntries(Object.keys(files).map((name) => [`a/${name}`, 'another service'])),
      'web/package.json': files['package.json'],
      'web/server.js': `// new\n${server}`,
      'web/lib/db.js': 'one\r\ntwo\r\n',
    });
    expect(await matchSources(targets[0], filesIn(workspace), undefined, signal)).toEqual({
      remoteRoot: '/app',
      mapping: { localRoot: join(workspace, 'web'), remoteRoot: '/app' },
      differing: ['server.js'],
    });
    expect(await matchSources(targets[0], [], undefined, signal)).toEqual({ remoteRoot: '/app' });
  });

  test('a program that is only called node gets no signal', async (context) => {
    const loop = "trap 'echo signalled' USR1; echo up; while :; do sleep 1 & wait; done";
    const script = `cp /usr/bin/dash /tmp/node; exec /tmp/node -c "${loop}"`;
    const entry = await start(context, 'namesake', script, { app: app() });
    const error = await failureOf(openDebugPort(await targetIn(entry), signal));
    expect(error).toMatchObject({ code: 'Blocked', message: expect.stringContaining('not Node') });
    expect(await logOf('namesake')).toBe('up\n');
  });

  test('a process that has taken the number of the chosen one gets no signal', async (context) => {
    const target = await targetIn(await start(context, 'heir', 'node server.js', { app: app() }));
    const earlier = { ...target.process, started: target.process.started - 1 };
    const error = await failureOf(openDebugPort({ ...target, process: earlier }, signal));
    expect(error.code).toBe('Blocked');
    expect(await logOf('heir')).toBe('up\n');
  });

  test('one that keeps the signal for itself is debugged in a copy', async (context) => {
    const target = await targetIn(await start(context, 'busy', 'node busy.js', { app: app() }));
    expect(await failureOf(openDebugPort(target, signal))).toMatchObject({
      code: 'Blocked',
      message: expect.stringContaining('did not answer SIGUSR1'),
      hint: expect.stringContaining('--inspect=127.0.0.1:9229'),
    });
    const port = await open(context, await copyOf(target));
    expect(await inspectedScript(port)).toBe('file:///app/busy.js');
  });

  test('without a shell, the spec says what runs, and a copy opens the inspector', async (context) => {
    const container = { command: ['node', 'bare.js'], workingDir: '/app/lib' };
    const target = await targetIn(await start(context, 'bare', '', { app: app(), container }));
    expect((await failureOf(openDebugPort(target, signal))).message).toContain('has no shell');
    const copy = await copyOf(target);
    await eventually(async () => expect(await logOf(copy.pod.metadata.name)).toMatch(/^up$/m));
    const bare = await targetIn(copy.access);
    const forward = await openDebugPort(bare, signal);
    forward.dispose();
    expect(forward.script).toBe('/app/lib/bare.js');
    const workspace = app();
    expect(await matchSources(bare, filesIn(workspace), undefined, signal)).toEqual({
      remoteRoot: '/app/lib',
      mapping: { localRoot: join(workspace, 'lib'), remoteRoot: '/app/lib' },
    });
  });

  test('says so when npm has taken the port of the inspector', async (context) => {
    const env = [{ name: 'NODE_OPTIONS', value: '--inspect' }];
    const target = await targetIn(await start(context, 'taken', 'npm start', { app: app(), env }));
    expect((await failureOf(openDebugPort(target, signal))).message).toContain('9229, is in use');
    expect(await inspectedScript(await open(context, await copyOf(target)))).toMatch(/server.js/);
  });

  test('a worker of the second of two namesakes is found again in a copy', async (context) => {
    const app = tempFolder({
      'api/index.js': `require('fs').writeFileSync('/first', ''); setInterval(() => {}, 1000);`,
      'jobs/index.js': `const c = require('cluster'); if (c.isPrimary) c.fork(); else { ${server} }`,
    });
    const script =
      'cd api; node index.js & until [ -e /first ]; do sleep 0.1; done; cd ../jobs; node index.js; :';
    const entry = await start(context, 'twins', script, { app });
    const [, , worker] = await findDebugTargets(entry, undefined, signal);
    const copy = await copyOf(worker);
    expect(await inspectedScript(await open(context, copy))).toBe('file:///app/jobs/index.js');
    expect(copy.process.env).toHaveProperty('NODE_UNIQUE_ID');
  });

  test('a container with none of the runtimes says what it runs', async (context) => {
    const entry = await start(context, 'plain', 'echo up; exec httpd -f', { app: app() });
    expect((await failureOf(targetIn(entry))).message).toMatch(
      /runs no Node, Python, Go or Java process. It runs httpd\.$/,
    );
  });
});

describe.runIf(onSandbox).concurrent('the other runtimes', { timeout: SLOW }, () => {
  // One at a time, as micromamba locks its cache.
  let installing = Promise.resolve();
  const installed = async (bundle) => {
    await (installing = installing.then(() => installBundle(bundle)));
    return prefixOf(bundle);
  };

  test('Python stops in a copy, which is started with debugpy and the same arguments', async (context) => {
    const code = 'import os, sys, time\nprint("up")\nwhile True:\n    time.sleep(0.1)\n';
    const workspace = tempFolder({ 'api/main.py': code });
    await ns.kubectl.create(secret('db', { password: "it's $ecret" }));
    const env = [
      { name: 'PASSWORD', valueFrom: { secretKeyRef: { name: 'db', key: 'password' } } },
    ];
    const script = 'export MODE=wrapped; python -u main.py "$PASSWORD"; :';
    const prefixes = [await installed(DEBUGGERS.debugpy)];
    const app = tempFolder({ 'main.py': code });
    const original = await targetIn(await start(context, 'py', script, { app, prefixes, env }));
    expect(await failureOf(openDebugPort(original, signal))).toMatchObject({
      code: 'Blocked',
      hint: expect.stringMatching(/python -m debugpy --listen 127.0.0.1:5678 main.py$/),
    });

    const copy = await copyOf(original);
    const { path, line, evaluate } = await stopAt(context, copy, workspace, 'api/main.py', 4);
    expect([path, line]).toEqual([join(workspace, 'api/main.py'), 4]);
    expect(await evaluate('sys.argv[1] + os.environ["MODE"]')).toBe(`"it's $ecretwrapped"`);
    expect(JSON.stringify(copy.pod)).not.toContain('$ecret');
  });

  test('Python stops where the program itself has opened debugpy', async (context) => {
    const code =
      'import debugpy, time\ndebugpy.listen(6001)\nprint("up")\nwhile True:\n    time.sleep(0.1)\n';
    const [app, workspace] = [tempFolder({ 'main.py': code }), tempFolder({ 'main.py': code })];
    const prefixes = [await installed(DEBUGGERS.debugpy)];
    const entry = await start(context, 'py-open', 'exec python -u -m main', { app, prefixes });
    const stop = await stopAt(context, await targetIn(entry), workspace, 'main.py', 5);
    expect(stop).toMatchObject({ path: join(workspace, 'main.py'), line: 5 });
  });

  test('Go stops in a copy under Delve, though it was built in another folder', async (context) => {
    const module = {
      'go.mod': 'module example.com/api\ngo 1.22\n',
      'cmd/api/main.go':
        'package main\nimport "time"\nfunc main() {\n\tprintln("up")\n\tfor {\n\t\ttime.Sleep(1e8)\n\t}\n}\n',
    };
    const [build, app, workspace] = [tempFolder(module), tempFolder(), tempFolder(module)];
    await installed(DEBUGGERS.go);
    const go = [`GOCACHE=${join(CACHE, 'go-build')}`, 'CGO_ENABLED=0', 'GOTOOLCHAIN=local'];
    const compile = [programOf(DEBUGGERS.go, 'go'), 'build', '-gcflags=-N -l', '-o', app];
    await output('env', ['-u', 'GOROOT', ...go, ...compile, './cmd/api'], build);
    const prefixes = [await installed(DEBUGGERS.delve)];
    const original = await targetIn(await start(context, 'go', './api; :', { app, prefixes }));
    expect((await failureOf(openDebugPort(original, signal))).hint).toMatch(
      /dlv exec .* \/app\/api$/,
    );

    const stop = await stopAt(context, await copyOf(original), workspace, 'cmd/api/main.go', 6);
    expect(stop).toMatchObject({ path: join(workspace, 'cmd/api/main.go'), line: 6 });

    const bare = await targetIn(await start(context, 'go-bare', './api', { app, prefixes: [] }));
    expect(await recipeForCopy(bare, signal)).toBeUndefined();
  });

  test('Java stops in a copy with JDWP, which takes one debugger', async (context) => {
    const app = tempFolder({
      'Main.java':
        'class Main {\n static void tick() {}\n public static void main(String[] a) throws Exception {\n  System.out.println("up");\n  for (;;) { tick(); Thread.sleep(100); }\n }\n}\n',
    });
    const prefixes = [await installed(DEBUGGERS.java)];
    await output(programOf(DEBUGGERS.java, 'javac'), ['Main.java'], app);
    // What a wrapper puts into the usual variable is not lost, and not written into the copy.
    const script = 'export JAVA_TOOL_OPTIONS=-Xmx64m; exec java -cp /app Main';
    const original = await targetIn(await start(context, 'java', script, { app, prefixes }));
    expect((await failureOf(openDebugPort(original, signal))).hint).toContain('-agentlib:jdwp=');

    const copy = await copyOf(original);
    const { hostName, port } = attachConfiguration('java', await open(context, copy));
    const jdb = spawn(programOf(DEBUGGERS.java, 'jdb'), ['-attach', `${hostName}:${port}`]);
    context.onTestFinished(() => void jdb.kill());
    let screen = '';
    for (const stream of [jdb.stdout, jdb.stderr]) stream.on('data', (text) => (screen += text));
    jdb.stdin.write('stop in Main.tick\n');
    await eventually(() => expect(screen).toMatch(/Breakpoint hit:.*Main.tick\(\), line=2/s), 90);
    const second = await failureOf(openDebugPort(await targetIn(copy.access), signal));
    expect(second.hint).toContain('another debugger');
  });
});
