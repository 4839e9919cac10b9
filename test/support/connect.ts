import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Connections, Emitter } from '../../src/ops';

const NOWHERE = join(tmpdir(), 'kubeops-no-such-folder');

/** A host that knows nothing of this machine: not its variables, its home or its ServiceAccount. */
export function testHost(settings = {}, overrides = {}) {
  const changed = new Emitter();
  const host = {
    env: { PATH: process.env.PATH },
    home: NOWHERE,
    serviceAccountFolder: NOWHERE,
    user: settings,
    workspace: undefined,
    logged: [],
    logins: [],
    warnings: [],
    settings: () => ({ user: host.user, workspace: host.workspace }),
    workspaceFolder: () => undefined,
    editorProxy: () => ({}),
    storedSecret: async () => undefined,
    showLogin(login) {
      const shown = { ...login, text: '', ended: false };
      host.logins.push(shown);
      return { print: (text) => (shown.text += text), dispose: () => (shown.ended = true) };
    },
    warn: (message) => host.warnings.push(message),
    log: (line) => host.logged.push(line),
    onDidChange: changed.event,
    /** Replaces the user's settings, as saving settings.json does. */
    change(user) {
      host.user = user;
      changed.fire();
    },
    ...overrides,
  };
  return host;
}

/** `connect({ kubeconfig })`, or any other `kubeops.*` settings without the prefix. Dispose it. */
export function connect(settings, overrides = {}) {
  return new Connections(testHost(settings, overrides));
}
