import { homedir } from 'node:os';
import * as vscode from 'vscode';
import {
  CONNECTION_SETTINGS,
  type ConnectionHost,
  type EditorProxy,
  type LoginDisplay,
  type Settings,
} from '../../ops';
import { notify } from '../ui/notify';
import { settingIn, type SettingScope } from '../window/setting-scopes';
import { showLogin } from './login-display';
import { readSecret } from './stored-secrets';

/** Gives connections the editor's settings, secret storage and notifications. */
export class EditorConnectionHost implements ConnectionHost, vscode.Disposable {
  readonly env = process.env;
  readonly home = homedir();
  readonly serviceAccountFolder = '/var/run/secrets/kubernetes.io/serviceaccount';
  readonly #changed = new vscode.EventEmitter<void>();
  readonly #listening: vscode.Disposable;
  /** Every command asks several times, and VS Code copies all settings for each key that is read. */
  #read?: { user: Settings; workspace: Settings };

  readonly onDidChange = this.#changed.event;

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly channel: vscode.LogOutputChannel,
  ) {
    const fire = () => this.#changed.fire();
    this.#listening = vscode.Disposable.from(
      vscode.workspace.onDidChangeConfiguration((event) => {
        // One scope can change while the value that takes effect stays the same.
        this.#read = undefined;
        if (event.affectsConfiguration('kubeops') || event.affectsConfiguration('http')) fire();
      }),
      vscode.workspace.onDidGrantWorkspaceTrust(fire),
      vscode.workspace.onDidChangeWorkspaceFolders(fire),
      context.secrets.onDidChange(fire),
    );
  }

  /** A kubeconfig can run programs, so an untrusted workspace has no say. */
  settings(): { user: Settings; workspace?: Settings } {
    this.#read ??= { user: settingsIn('Global'), workspace: settingsIn('Workspace') };
    return vscode.workspace.isTrusted ? this.#read : { user: this.#read.user };
  }

  /** Nor does it get a say through a path in the user's own settings. */
  workspaceFolder(): string | undefined {
    return vscode.workspace.isTrusted
      ? vscode.workspace.workspaceFolders?.[0]?.uri.fsPath
      : undefined;
  }

  editorProxy(): EditorProxy {
    return {
      url: httpSetting('proxy', ''),
      noProxy: httpSetting<string[]>('noProxy', []),
      authorization: httpSetting('proxyAuthorization', ''),
      strictSsl: httpSetting('proxyStrictSSL', true),
    };
  }

  storedSecret(alias: string, server: string): Promise<string | undefined> {
    return readSecret(this.context.secrets, alias, server);
  }

  showLogin({ alias, command, cancel }: Parameters<ConnectionHost['showLogin']>[0]): LoginDisplay {
    this.channel.info(`${alias}: running the credential plugin ${command}`);
    return showLogin(alias, command, cancel);
  }

  warn(message: string): void {
    notify('warning', message);
  }

  log(line: string): void {
    this.channel.debug(line);
  }

  dispose(): void {
    this.#listening.dispose();
    this.#changed.dispose();
  }
}

/** One by one: asked for a whole section, VS Code gives the profile's without what all profiles share. */
function settingsIn(scope: SettingScope): Settings {
  return Object.fromEntries(CONNECTION_SETTINGS.map((key) => [key, settingIn(scope, key)]));
}

function httpSetting<T>(key: string, fallback: T): T {
  const http = vscode.workspace.getConfiguration('http');
  return (
    (vscode.workspace.isTrusted ? http.get<T>(key) : http.inspect<T>(key)?.globalValue) ?? fallback
  );
}
