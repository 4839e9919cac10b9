import type { Disposable } from '../model';

export type ProcessEnv = Readonly<Record<string, string | undefined>>;

/** The `kubeops.*` settings of one scope, without the prefix and not yet validated. */
export type Settings = Readonly<Record<string, unknown>>;

/** VS Code's `http.*` settings. */
export interface EditorProxy {
  readonly url?: string;
  readonly noProxy?: readonly string[];
  readonly authorization?: string;
  readonly strictSsl?: boolean;
}

/** Where a running credential plugin's stderr goes. */
export interface LoginDisplay extends Disposable {
  print(text: string): void;
}

/** All that connections need of the place they run in. */
export interface ConnectionHost {
  readonly env: ProcessEnv;
  readonly home: string;
  /** Where a pod's ServiceAccount is mounted. */
  readonly serviceAccountFolder: string;
  /** `workspace` is left out when the workspace is not trusted. */
  settings(): { readonly user: Settings; readonly workspace?: Settings };
  workspaceFolder(): string | undefined;
  editorProxy(): EditorProxy;
  /** The token or password that was entered for this alias and this server. */
  storedSecret(alias: string, server: string): Promise<string | undefined>;
  showLogin(login: { alias: string; command: string; cancel: () => void }): LoginDisplay;
  /** Tells the user of something that went wrong, although their request goes on. */
  warn(message: string): void;
  /** Takes one line for each request. */
  log(line: string): void;
  /** Fires when any of the above may give another answer. */
  onDidChange(listener: () => void): Disposable;
}
