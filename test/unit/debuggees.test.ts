import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { secondsUntilRestart } from '../../src/ops';
import { debuggeesIn, surveyOfSpec } from '../../src/ops/develop/debugger/debuggees';
import { matchBuildPaths } from '../../src/ops/develop/debugger/sources';
import { tempFolder } from '../support/files';

const NODE = { executable: '/usr/local/bin/node' };
const GO = { isGo: true };

/** Each row is the parent's number, the command, and what else is known. Process 1 comes first. */
function found(...rows) {
  const processes = rows.map(([parent, command, more], at) => {
    const argv = Array.isArray(command) ? command : command.split(' ');
    return { pid: at + 1, parent, started: at, argv, executable: argv[0], env: {}, ...more };
  });
  return debuggeesIn({ processes }).map(({ label, port }) => `${label}:${port ?? 'closed'}`);
}

describe('the program of a container', () => {
  test.each([
    ['npm', [0, ['npm start'], NODE], [1, 'sh -c x'], [2, 'node server.js']],
    ['yarn', [0, 'node /opt/yarn/bin/yarn.js start'], [1, 'node server.js']],
    ['nodemon', [0, 'node /app/node_modules/.bin/nodemon x'], [1, 'node server.js']],
    ['--watch', [0, 'node --watch server.js'], [1, 'node server.js']],
    ['a later --watch', [0, 'node --env-file=.env --watch server.js'], [1, 'node server.js']],
    ['--run', [0, 'node --run start'], [1, 'sh -c x'], [2, 'node server.js']],
    ['supervisord', [0, 'python3 /usr/bin/supervisord'], [1, 'node server.js']],
    ['a wrapper in Go', [0, 'vault-env', GO], [1, 'node -r ./tracing.js /app/server.js']],
    ['a helper in Go', [0, 'node server.js'], [1, 'esbuild --service', GO]],
    ['a probe', [0, 'tini'], [1, 'node server.js'], [0, 'node healthcheck.js']],
    ['a terminal in a copy', [0, 'sh'], [0, 'sh'], [2, 'node server.js']],
  ])('is found beside %s', (_name, ...rows) => {
    expect(found(...rows)).toEqual(['server.js:9229']);
  });

  test('may be any worker of Node, and is the first process of the others', () => {
    expect(found([0, 'node a.js'], [1, 'node a.js'])).toHaveLength(2);
    const gunicorn = 'python3.12 /usr/bin/gunicorn app:app';
    expect(found([0, gunicorn], [1, gunicorn], [1, gunicorn])).toEqual(['gunicorn:closed']);
  });

  test('is never named by an argument', () => {
    expect(found([0, 'node -e code hunter2'])).toEqual(['node:9229']);
    expect(found([0, 'node -pe hunter2'])).toEqual(['node:9229']);
    expect(found([0, 'python -uc hunter2'])).toEqual(['python:closed']);
    expect(found([0, ['worker --password hunter2'], NODE])).toEqual(['worker:9229']);
  });

  const jdwp = '-agentlib:jdwp=transport=dt_socket,server=y,address=*:8000';
  test.each([
    ['a.js:9300', [0, 'node --inspect=0.0.0.0:9300 a.js']],
    ['a.js:9229', [0, 'node --inspect=127.0.0.1 a.js']],
    ['a.js:0', [0, 'node a.js', { env: { NODE_OPTIONS: '--inspect=127.0.0.1:0' } }]],
    ['app:5679', [0, 'python -X dev -m debugpy --listen 5679 -m app --listen 0.0.0.0:80']],
    ['app.jar:8000', [0, `java ${jdwp} -jar /app.jar`]],
    ['a.Main:8000', [0, 'java -cp lib a.Main', { env: { JAVA_TOOL_OPTIONS: jdwp } }]],
    ['a.Main:closed', [0, `java ${jdwp.replace('=y', '=n')} a.Main`]],
    ['api:40000', [0, 'dlv --listen=:40000 exec /api -- -l :80'], [1, '/api -l :80', GO]],
    ['api:2345', [0, '/api', GO], [0, 'dlv attach 1 -l 127.0.0.1:2345']],
  ])('has its debug server at %s', (expected, ...rows) => {
    expect(found(...rows)).toEqual([expected]);
  });

  test('without a shell is what the spec suggests, or what the user names', () => {
    const runtimes = (container, wanted = undefined) =>
      debuggeesIn(surveyOfSpec(container, wanted), wanted).map(({ runtime }) => runtime);
    expect(runtimes({ image: 'shop/web', args: ['dist/main.js'] })).toEqual(['node']);
    expect(runtimes({ image: 'shop/node-api', command: ['/dlv', 'exec', '/api'] })).toEqual(['go']);
    expect(runtimes({ image: 'shop/web' })).toEqual([]);
    expect(runtimes({ image: 'shop/web' }, 'java')).toEqual(['java']);
  });
});

test('the shortest pause that restarts a container', () => {
  const seconds = (livenessProbe) => secondsUntilRestart({ name: 'main', livenessProbe });
  const httpGet = { port: 80 };
  expect(seconds({ httpGet })).toBe(21);
  expect(seconds({ httpGet, failureThreshold: 1, timeoutSeconds: 5 })).toBe(5);
  expect(seconds({ httpGet, periodSeconds: 1, timeoutSeconds: 5 })).toBe(15);
  expect(seconds({ tcpSocket: httpGet })).toBeUndefined();
  expect(seconds(undefined)).toBeUndefined();
});

test.each([
  ['/src', '/usr/local/go/src/'],
  ['example.com/api', ''],
])('a Go module that was built in %s is found among others', async (remoteRoot, standard) => {
  const folder = tempFolder({ 'api/go.mod': 'module example.com/api\n' });
  const [api, other] = [join(folder, 'api'), join(folder, 'other')];
  const own = ['main.go', 'store/db.go'];
  const library = ['runtime/proc.go', 'os/file.go', 'os/env.go', 'os/path.go'];
  const built = [...own.map((to) => `${remoteRoot}/${to}`), ...library.map((to) => standard + to)];
  const local = [
    ...['go.mod', 'main.go', 'file.go', 'env.go', 'path.go'].map((name) => join(other, name)),
    ...['go.mod', ...own].map((name) => join(api, name)),
  ];
  const { mapping } = await matchBuildPaths(built, local, undefined);
  expect(mapping).toEqual({ localRoot: api, remoteRoot });
});
