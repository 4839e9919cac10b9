import { execFileSync } from 'node:child_process';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { faultOfAction, fillAction, isActionFor, kubectlLine } from '../../src/ops';

const resourceOf = (group, kind, shortNames = []) => ({
  apiVersion: group ? `${group}/v1` : 'v1',
  group,
  kind,
  plural: `${kind.toLowerCase()}s`,
  shortNames,
});
const SERVED = [
  resourceOf('', 'Pod', ['po']),
  resourceOf('', 'Service'),
  resourceOf('', 'Secret'),
  resourceOf('apps', 'Deployment', ['deploy']),
  resourceOf('serving.knative.dev', 'Service'),
];
const [POD, SERVICE, SECRET, DEPLOYMENT, KNATIVE] = SERVED;
const CONNECTION = { alias: 'dev', server: 'https://dev', context: { name: 'kind-dev' } };

function subject(resource, metadata = {}, connection: object = CONNECTION) {
  const { apiVersion, kind } = resource;
  const object = { apiVersion, kind, metadata: { name: 'web', namespace: 'shop', ...metadata } };
  return { connection, resource, object };
}
const url = (url, rest = {}) => ({ name: 'A', body: { type: 'url', url }, ...rest });
const local = (...argv) => ({ name: 'A', body: { type: 'local', argv } });
const noted = (note) => subject(POD, { annotations: { 'a.io/note': note } });
const NOTE = '${annotations.a.io/note}';

describe('a value', () => {
  test('comes back whole from its parameter of a URL, and adds no other', () => {
    const action = url(`https://x/d?note=${NOTE}&ns=\${namespace}`);
    fc.assert(
      fc.property(fc.string({ unit: 'grapheme' }), (note) => {
        expect([...new URL(fillAction(action, noted(note)).url).searchParams]).toEqual([
          ['note', note],
          ['ns', 'shop'],
        ]);
      }),
      { seed: 1 },
    );
  });

  test('stays one argument, and is not filled in again', () => {
    const action = local('x', '--context=${context}', '${resource}/${name}', NOTE, '$${HOME}');
    const annotations = { 'a.io/note': 'a b; ${name} $&' };
    expect(fillAction(action, subject(DEPLOYMENT, { annotations })).argv).toEqual([
      ...['x', '--context=kind-dev', 'deployments.apps/web'],
      ...['a b; ${name} $&', '${HOME}'],
    ]);
  });

  test.for([
    ['would be an option', local('x', NOTE), noted('--all'), 'taken for an option'],
    ['ssh would give to a shell', local('ssh', 'host', 'echo', NOTE), noted('a; id'), 'a shell'],
    ['a wrapped ssh would', local('env', 'ssh', 'host', 'echo', NOTE), noted('$(id)'), 'a shell'],
    ['tmux would', local('tmux', 'new-window', `echo ${NOTE}`), noted('a b'), 'a shell'],
    ['is absent', local('x', '${labels.app}'), noted(''), 'Pod shop/web has none'],
    [
      'a terminal would expand',
      { ...local('x', NOTE), terminal: true },
      noted('${env:HOME}'),
      'a terminal would not pass',
    ],
    [
      'is the context of an alias that impersonates',
      local('x', '${context}'),
      subject(POD, {}, { ...CONNECTION, context: { name: 'a', impersonation: { user: 'b' } } }),
      'no context of a kubeconfig file',
    ],
  ])('is refused if it %s', ([, action, on, message]) => {
    expect(() => fillAction(action, on)).toThrow(message);
  });

  test('that is a plain word may go through ssh', () => {
    expect(fillAction(local('ssh', 'admin@${name}'), noted('')).argv).toEqual(['ssh', 'admin@web']);
  });

  test("is never kubectl's copy of a Secret", () => {
    const key = 'kubectl.kubernetes.io/last-applied-configuration';
    const secret = subject(SECRET, { annotations: { [key]: '{"data":{"a":"c2VjcmV0"}}' } });
    expect(() => fillAction(url(`https://x/\${annotations.${key}}`), secret)).toThrow('has none');
  });
});

test.for([
  [url('https://x/${namespce}'), 'unknown variable ${namespce}'],
  [url('command:workbench.action.quit'), 'not http'],
  [url('https://x', { labelSelector: 'app in db' }), 'labelSelector'],
  [local('${name}'), 'name of its program'],
  [local('/bin/sh', '-c', 'echo ${name}'), 'in a script'],
  [local('env', 'A=b', 'bash', '-lc', '--', 'echo ${name}'), 'in a script'],
  [local('C:\\Windows\\cmd.exe', '/c', 'echo', '${name}'), 'in a script'],
  [local('bash', '-Eeuc', 'echo ${name}'), 'in a script'],
  [local('bash', '-ceo', 'pipefail', 'echo ${name}'), 'in a script'],
  [local('bash', '-c', '+x', 'echo ${name}'), 'in a script'],
  [local('fish', '--command=echo ${name}'), 'in a script'],
  [local('su', 'postgres', '-c', 'psql ${name}'), 'in a script'],
  [local('python3.12', '-u', '-c', 'print("${name}")'), 'in a script'],
  [local('env', 'node', '--eval', 'f("${name}")'), 'in a script'],
  [local('perl', '-le', 'print "${name}"'), 'in a script'],
  [local('php', '-r', 'echo "${name}";'), 'in a script'],
  [local('python3', '-c', 'import sys; print(sys.argv)', '${name}'), undefined],
  [local('python3', 'tool.py', '-c', '${container}'), undefined],
  [local('kubectl', 'patch', 'node', '${name}', '-p', '${annotations.patch}'), undefined],
  [local('ssh', 'admin@${name}', 'uptime'), undefined],
  [local('sh', '-c', 'echo "$1"', 'sh', '${name}'), undefined],
  [local('stern', '-c', '${container}'), undefined],
])('the fault of %j is %s', ([action, fault]) => {
  expect(faultOfAction(action)).toEqual(fault && expect.stringContaining(fault));
});

test.for([
  [{ kinds: ['deploy', 'missing'] }, subject(DEPLOYMENT), true],
  [{ kinds: ['services'] }, subject(KNATIVE), false],
  [{ kinds: ['services.serving.knative.dev'] }, subject(KNATIVE), true],
  [{ labelSelector: 'app=db' }, subject(POD, { labels: { app: 'db' } }), true],
  [{ labelSelector: 'app=db' }, subject(POD), false],
  [{ labelSelector: 'app in (a, db),!old,v!=1' }, subject(POD, { labels: { app: 'db' } }), true],
  [{ labelSelector: 'app notin (db)' }, subject(POD, { labels: { app: 'db' } }), false],
  [{ body: { type: 'exec', argv: ['x'] } }, subject(SERVICE), false],
])('an action with %j', ([fields, on, isFor]) => {
  expect(isActionFor(url('https://x', fields), on, SERVED)).toBe(isFor);
});

describe('a kubectl line', () => {
  test('gives a shell back its words', () => {
    const args = ["it's", 'a b', '$(id)', 'tier in (a,b)', '{"a":1}', '~', '*', ''];
    const line = kubectlLine(CONNECTION, { args }, 'linux');
    const output = execFileSync('sh', ['-c', `kubectl() { printf '%s\\n' "$@"; }; ${line}`]);
    expect(String(output).split('\n')).toEqual(['--context=kind-dev', ...args, '']);
  });

  test('never leaves the cluster to the current context', () => {
    expect(kubectlLine({}, { args: ['get', "a'b"] }, 'win32')).toBe(
      "kubectl --context=YOUR-CONTEXT get 'a''b'",
    );
  });
});
