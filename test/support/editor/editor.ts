import { once } from 'node:events';
import { cpSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import type { Browser, FrameLocator, Page } from 'playwright-core';
import type * as VSCode from 'vscode';
import { launchBrowser } from '../../../scripts/editor/browser';
import {
  QUIET_SETTINGS,
  startCodeServer,
  writeSettings,
  type CodeServer,
} from '../../../scripts/editor/code-server';
import { ROOT } from '../../../scripts/machine/paths';
import { adminKubeconfig } from '../cluster';
import { eventually } from '../eventually';
import { tempFolder, writeFiles, type Files } from '../files';
import { Documents } from './documents';
import { Dialog, Menu, Notifications, QuickInput, Terminal, textsOf, WAIT_SECONDS } from './parts';
import { registerTreeSelector, Tree } from './tree';

const THEMES = {
  dark: 'Dark Modern',
  light: 'Light Modern',
  'high-contrast': 'Default High Contrast',
};

/** These make what the editor shows readable from the page, and typing arrive as typed. */
const STEADY_SETTINGS = {
  'editor.autoClosingBrackets': 'never',
  'editor.autoClosingQuotes': 'never',
  'editor.autoIndent': 'none',
  'editor.cursorBlinking': 'solid',
  'editor.minimap.enabled': false,
  'editor.quickSuggestions': { other: 'off', strings: 'off' },
  'git.enabled': false,
  'terminal.integrated.gpuAcceleration': 'off',
  'terminal.integrated.localEchoEnabled': 'off',
  'window.confirmBeforeClose': 'never',
  'workbench.reduceMotion': 'on',
  'workbench.tree.enableStickyScroll': false,
  'workbench.welcomePage.walkthroughs.openOnInstall': false,
};

export interface EditorOptions {
  /** The workspace's files. */
  files?: Files;
  /** A folder to copy into the workspace first. */
  copyOf?: string;
  /** User settings. */
  settings?: object;
  /** KUBECONFIG is the administrator's unless it is set here. `undefined` removes a variable. */
  env?: NodeJS.ProcessEnv;
  theme?: keyof typeof THEMES;
  /** False opens the workspace in Restricted Mode. */
  trusted?: boolean;
  /** A folder of installed extensions, in place of the run's own. */
  extensions?: string;
}

/** The packaged extension in a real VS Code, with a profile, home folder and workspace of its own. */
export class Editor {
  page!: Page;
  /** The path of the open folder. */
  workspace = '';
  home = '';

  readonly tree = new Tree(this, 'Clusters');
  readonly menu = new Menu(this);
  readonly quickInput = new QuickInput(this);
  readonly dialog = new Dialog(this);
  readonly notifications = new Notifications(this);
  readonly documents = new Documents(this);
  readonly terminal = new Terminal(this);

  private server?: CodeServer;
  private browser?: Browser;

  async start(options: EditorOptions): Promise<void> {
    this.home = tempFolder();
    this.workspace = join(this.home, 'workspace');
    if (options.copyOf) cpSync(options.copyOf, this.workspace, { recursive: true });
    writeFiles(this.workspace, options.files ?? {});
    await Promise.all([this.startServer(options), this.startBrowser()]);
    await this.page.goto(
      `http://${this.server!.authority}/?${new URLSearchParams({ folder: this.workspace })}`,
      { timeout: 90_000 },
    );
    await this.newExtensionHost();
  }

  private async startServer({
    settings,
    env,
    theme = 'dark',
    trusted = true,
    extensions,
  }: EditorOptions) {
    const profile = {
      userData: join(this.home, 'data'),
      extensions: extensions ?? process.env.KUBEOPS_TEST_EXTENSIONS!,
    };
    await writeSettings(profile, {
      ...QUIET_SETTINGS,
      ...STEADY_SETTINGS,
      'security.workspace.trust.startupPrompt': 'never',
      'workbench.colorTheme': THEMES[theme],
      ...settings,
    });
    this.server = await startCodeServer(profile, {
      workspaceTrust: !trusted,
      env: {
        HOME: this.home,
        PATH: '/usr/bin:/bin',
        KUBECONFIG: adminKubeconfig(),
        KUBEOPS_TEST_BRIDGE: join(this.home, 'bridge.sock'),
        // Or the editor would add a login shell's environment to this one.
        VSCODE_CLI: '1',
        ...env,
      },
    });
  }

  private async startBrowser(): Promise<void> {
    await registerTreeSelector();
    this.browser = await launchBrowser();
    this.page = await this.browser.newPage({
      viewport: { width: 1400, height: 900 },
      permissions: ['clipboard-read', 'clipboard-write'],
    });
    this.page.setDefaultTimeout(WAIT_SECONDS * 1000);
  }

  private async newExtensionHost(formerPid?: number): Promise<void> {
    await eventually(async () => (await this.evaluate(() => process.pid)) !== formerPid, 90);
    await this.page.locator('.monaco-workbench .statusbar').waitFor();
  }

  /** Reloads the window, which starts a new extension host. */
  async reload(): Promise<void> {
    const pid = await this.evaluate(() => process.pid);
    await this.page.reload();
    await this.newExtensionHost(pid);
  }

  async close(): Promise<void> {
    await Promise.all([this.server?.stop(), this.browser?.close()]);
  }

  /**
   * Runs `body` in the extension host. It travels as text, so it sees `argument` and `require` but
   * no variable of the test. The result comes back as JSON, and an error with its own fields.
   */
  async evaluate<T, A = undefined>(
    body: (vscode: typeof VSCode, argument: A) => T,
    argument?: A,
  ): Promise<Awaited<T>> {
    const call = request({
      socketPath: join(this.home, 'bridge.sock'),
      method: 'POST',
      agent: false,
    });
    const [response] = await once(
      call.end(JSON.stringify({ source: String(body), argument })),
      'response',
    );
    const { value, error } = (await json(response)) as { value: Awaited<T>; error?: Error };
    if (error) throw Object.assign(new Error(error.message), error);
    return value;
  }

  /** `vscode.commands.executeCommand`. If the command prompts, answer before you await it. */
  command<T>(id: string, ...args: unknown[]): Promise<T> {
    return this.evaluate((vscode, { id, args }) => vscode.commands.executeCommand<T>(id, ...args), {
      id,
      args,
    });
  }

  /** Changes a user setting in the open window. */
  async setSetting(key: string, value: unknown): Promise<void> {
    await this.evaluate(
      (vscode, { key, value }) => vscode.workspace.getConfiguration().update(key, value, true),
      { key, value },
    );
  }

  /** Runs a command from the palette by its whole title, such as `Kube Ops: Refresh`. */
  async palette(title: string): Promise<void> {
    await this.command('workbench.action.quickOpen', `>${title}`);
    await this.quickInput.item(title).click();
  }

  /** Another view of the Kube Ops side bar. */
  view(title: string): Tree {
    return new Tree(this, title);
  }

  /** The content of the webview in sight. */
  webview(): FrameLocator {
    return this.page
      .locator('iframe.webview:visible')
      .last()
      .contentFrame()
      .frameLocator('#active-frame');
  }

  async statusBar(): Promise<string> {
    return (await textsOf(this.page.locator('.statusbar-item:visible'))).join(' | ');
  }

  /** What Problems lists. Lines and columns count from 1. */
  problems() {
    return this.evaluate((vscode) =>
      vscode.languages.getDiagnostics().flatMap(([uri, diagnostics]) =>
        diagnostics.map(({ range: { start }, severity, message, source }) => ({
          file: vscode.workspace.asRelativePath(uri),
          line: start.line + 1,
          column: start.character + 1,
          severity: vscode.DiagnosticSeverity[severity],
          message,
          source,
        })),
      ),
    );
  }

  /** Closes any menu, prompt, dialog and notification. */
  async dismissAll(): Promise<void> {
    const open = this.page
      .locator('.monaco-menu, .quick-input-widget, .monaco-dialog-box')
      .filter({ visible: true });
    for (let tries = 0; tries < 5 && (await open.count()) > 0; tries++)
      await this.page.keyboard.press('Escape');
    await this.notifications.clear();
  }

  /** Writes `test-results/<name>.png`, and gives its path. */
  async screenshot(name: string): Promise<string> {
    const path = join(ROOT, 'test-results', `${name.replace(/\W+/g, '-').slice(0, 100)}.png`);
    await this.page.screenshot({ path });
    return path;
  }
}
