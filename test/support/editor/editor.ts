import { cpSync } from 'node:fs';
import { join } from 'node:path';
import type { FrameLocator } from 'playwright-core';
import { ignoreNetworkChanges } from '../../../scripts/editor/browser';
import { EditorWindow } from '../../../scripts/editor/window';
import { ROOT } from '../../../scripts/machine/paths';
import type { CondaBundle } from '../../../scripts/machine/programs';
import { adminKubeconfig } from '../cluster';
import { tempFolder, writeFiles, type Files } from '../files';
import { Documents } from './documents';
import { eventually } from '../eventually';
import { Dialog, Menu, Notifications, QuickInput, Terminal, textsOf, WAIT_SECONDS } from './parts';
import { Review } from './review';
import { ObjectPage } from './object-page';
import { registerTreeSelector, Tree } from './tree';

const THEMES = {
  dark: 'Dark Modern',
  light: 'Light Modern',
  'high-contrast': 'Default High Contrast',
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
  /** Another release of code-server, which is installed already. */
  bundle?: CondaBundle;
}

/** The packaged extension in a real VS Code, with a profile, home folder and workspace of its own. */
export class Editor extends EditorWindow {
  /** The path of the open folder. */
  workspace = '';

  readonly tree = new Tree(this, 'Clusters');
  readonly menu = new Menu(this);
  readonly quickInput = new QuickInput(this);
  readonly dialog = new Dialog(this);
  readonly review = new Review(this);
  readonly objectPage = new ObjectPage(this);
  readonly notifications = new Notifications(this);
  readonly documents = new Documents(this);
  readonly terminal = new Terminal(this);

  async start(options: EditorOptions): Promise<void> {
    const { settings, env, theme = 'dark', trusted = true } = options;
    const home = tempFolder();
    this.workspace = join(home, 'workspace');
    if (options.copyOf) cpSync(options.copyOf, this.workspace, { recursive: true });
    writeFiles(this.workspace, options.files ?? {});
    await registerTreeSelector();
    await this.launch({
      home,
      extensions: options.extensions ?? process.env.KUBEOPS_TEST_EXTENSIONS!,
      workspaceTrust: !trusted,
      bundle: options.bundle,
      env: { KUBECONFIG: adminKubeconfig(), ...env },
    });
    await ignoreNetworkChanges(this.page);
    this.page.setDefaultTimeout(WAIT_SECONDS * 1000);
    await this.openFolder(this.workspace, {
      'workbench.colorTheme': THEMES[theme],
      // It would show the faults that other files make, and count them in the tree's rows.
      'kubeops.attention.automatic': false,
      ...settings,
    });
  }

  /** Changes a setting in the open window. */
  async setSetting(
    key: string,
    value: unknown,
    scope: 'user' | 'workspace' = 'user',
  ): Promise<void> {
    await this.evaluate(
      (vscode, { key, value, isUsers }) =>
        vscode.workspace.getConfiguration().update(key, value, isUsers),
      { key, value, isUsers: scope === 'user' },
    );
  }

  /** Reloads in a new profile with these settings. It has the extensions that are for all profiles. */
  async switchToNewProfile(settings: object): Promise<void> {
    const path = join(this.home, 'data/User/profiles/other');
    writeFiles(path, { 'settings.json': JSON.stringify(settings) });
    await this.page.evaluate((path) => {
      // code-server keeps the user's data on the server, and the list of profiles in the browser.
      const location = { $mid: 1, scheme: 'vscode-remote', path };
      const profile = { name: 'Other', location };
      localStorage.setItem('userDataProfiles', JSON.stringify([profile]));
      const url = new URL(document.URL);
      url.searchParams.set('payload', JSON.stringify([['profile', profile.name]]));
      history.replaceState(null, '', url);
    }, path);
    await this.reload();
  }

  /** Runs a command from the palette by its whole title, such as `Kube Ops: Refresh`. */
  async palette(title: string): Promise<void> {
    // It closes when a view takes the focus, as one does whose focused row goes.
    await eventually(async () => {
      await this.command('workbench.action.quickOpen', `>${title}`);
      await this.quickInput.item(title).click({ timeout: 5000 });
    }, WAIT_SECONDS);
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

  /** Closes any menu, prompt, dialog, notification and review. */
  async dismissAll(): Promise<void> {
    const open = this.page
      .locator('.monaco-menu, .quick-input-widget, .monaco-dialog-box')
      .filter({ visible: true });
    for (let tries = 0; tries < 5 && (await open.count()) > 0; tries++)
      await this.page.keyboard.press('Escape');
    await this.notifications.clear();
    await this.evaluate(({ window: { tabGroups } }) =>
      tabGroups.close(
        tabGroups.all
          .flatMap(({ tabs }) => tabs)
          .filter(({ label }) => label.startsWith('Review: ')),
      ),
    );
  }

  /** Trusts the workspace as a person does, and closes the modal page on which that is done. */
  async trustWorkspace(): Promise<void> {
    const page = this.page.locator('.workspace-trust-editor');
    await this.command('workbench.trust.manage');
    await page
      .locator('.monaco-button', { hasText: /^\s*Trust/ })
      .first()
      .click();
    await eventually(() => this.evaluate(({ workspace }) => workspace.isTrusted));
    await this.command('workbench.action.closeModalEditor');
    await page.waitFor({ state: 'hidden' });
  }

  /** Writes `test-results/<name>.png`, and gives its path. */
  async screenshot(name: string): Promise<string> {
    const path = join(ROOT, 'test-results', `${name.replace(/\W+/g, '-').slice(0, 100)}.png`);
    await this.page.screenshot({ path, animations: 'disabled' });
    return path;
  }
}
