import { Connections } from '../../src/ops';
import { kubeconfigText, sandbox } from './cluster';
import { testHost } from './connect';
import { tempFile } from './files';
import { signal } from './ops';

/** Connections that end with the test whose context is given, and their host. */
export function connectFor({ onTestFinished }, settings = {}, overrides = {}) {
  const host = testHost(settings, overrides);
  const connections = new Connections(host);
  onTestFinished(() => connections.dispose());
  /** Who the server takes an alias for. */
  const whoAmI = async (alias = 'default', overlay = undefined, until = signal) => {
    const { transport } = await connections.open(alias, overlay);
    const { text } = await transport.request({
      method: 'POST',
      path: '/apis/authentication.k8s.io/v1/selfsubjectreviews',
      body: JSON.stringify({ apiVersion: 'authentication.k8s.io/v1', kind: 'SelfSubjectReview' }),
      signal: until,
    });
    return JSON.parse(text).status.userInfo;
  };
  return { host, connections, whoAmI };
}

/** A kubeconfig file for the sandbox with this user, and `cluster` laid over its cluster. */
export function kubeconfigFor(user: object, cluster: object = {}): string {
  const { server, caCert } = sandbox();
  return tempFile(
    'kubeconfig',
    kubeconfigText('test', { server, 'certificate-authority': caCert, ...cluster }, user),
  );
}

/** A kubeconfig's `exec` that runs `script` in Node, where `answer(status)` prints a credential. */
export function plugin(script: string, more: object = {}) {
  const apiVersion = 'client.authentication.k8s.io/v1';
  const prelude = `const fs = require('fs'); const answer = (status) => console.log(JSON.stringify({ apiVersion: '${apiVersion}', kind: 'ExecCredential', status }));`;
  const args = [tempFile('plugin.cjs', prelude + script)];
  return {
    exec: { apiVersion, command: process.execPath, args, interactiveMode: 'Never', ...more },
  };
}
