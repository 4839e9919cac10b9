import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { installEditor } from '../../scripts/editor/browser';
import { packageExtension } from '../../scripts/editor/vsix';
import { installWithBridge } from '../../scripts/editor/window';
import { ROOT } from '../../scripts/machine/paths';
import { applyExamples, EXAMPLES, installHelm } from '../../scripts/sandbox/examples';
import { startSandbox } from '../../scripts/sandbox/index';
import { Editor } from '../support/editor/editor';
import { eventually } from '../support/eventually';
import { writeFiles } from '../support/files';
import { IMAGE } from '../support/manifests';
import { CLUSTER, FILES, makeHistory, openShop } from './shop';

/** Brings the editor to what a picture shows. What it returns is called after the picture is taken. */
export type Scene = (studio: Studio) => Promise<void | (() => Promise<unknown>)>;

const WIDTH = 1280;
const VIEWS = ['Clusters', 'Needs Attention', 'Applications', 'Changes', 'Agents'];

const SETTINGS = {
  'kubeops.attention.automatic': true,
  'kubeops.debug.image': IMAGE,
  'kubeops.agents.access': 'write',
  'kubeops.agents.clusters': [CLUSTER],
  'breadcrumbs.enabled': false,
  'debug.openDebug': 'neverOpen',
  'debug.showInStatusBar': 'never',
  'debug.toolBarLocation': 'commandCenter',
  'editor.occurrencesHighlight': 'off',
  'editor.stickyScroll.enabled': false,
  'files.associations': { '*.yaml.j2': 'yaml' },
  'window.title': 'shop',
};

/** One editor on a sandbox that nothing else uses, so that every name in a picture is plain. */
export class Studio {
  readonly editor = new Editor();
  /** The fields of the cluster's alias. */
  alias = {};
  readonly #cleanUps: (() => Promise<unknown>)[] = [];

  async open(): Promise<void> {
    const temp = await mkdtemp(join(tmpdir(), 'kubeops-pictures-'));
    this.#cleanUps.unshift(() => rm(temp, { recursive: true, force: true, maxRetries: 5 }));
    await installEditor();
    const helm = await installHelm();
    const { folder, kubeconfig, stop } = await startSandbox();
    this.#cleanUps.unshift(stop);
    Object.assign(process.env, { KUBEOPS_TEST_TEMP: temp, KUBEOPS_SANDBOX: folder });
    delete process.env.KUBEOPS_TEST_KUBECONFIG;
    await applyExamples(kubeconfig);
    const [vsix] = await Promise.all([packageExtension(temp), openShop()]);

    this.alias = { kubeconfig, context: 'sandbox', namespace: 'shop', namespaces: ['shop'] };
    this.#cleanUps.unshift(() => this.editor.close());
    await this.editor.start({
      copyOf: EXAMPLES,
      files: FILES,
      extensions: await installWithBridge(vsix, temp),
      env: { KUBECONFIG: undefined },
      settings: {
        ...SETTINGS,
        'kubeops.helm.path': helm,
      },
    });
    // Among the settings above, a scene could not remove it.
    await this.editor.setSetting('kubeops.clusters', { [CLUSTER]: this.alias });
    // Only an editor in a browser has this item.
    await this.editor.page.addStyleTag({
      content: '[id$=keyboardLayout] { display: none !important }',
    });
    for (const application of ['shop', 'greeter', 'board'])
      await this.apply(application, { wait: true });
    await makeHistory();
  }

  async close(): Promise<void> {
    for (const cleanUp of this.#cleanUps) await cleanUp();
  }

  async take(name: string, scene: Scene): Promise<void> {
    const { editor } = this;
    await this.#clear();
    const after = await scene(this);
    await editor.notifications.clear();
    await editor.page.mouse.move(WIDTH / 4, 10);
    const passing = editor.page
      .locator(
        '.monaco-hover, .monaco-progress-container.active, .statusbar-item:has(.codicon-check)',
      )
      .or(editor.page.locator('.monaco-list-row', { hasText: 'Loading…' }));
    await eventually(async () => (await passing.filter({ visible: true }).count()) === 0);
    const path = join(ROOT, 'docs/images', `${name}.png`);
    await editor.page.screenshot({ path, animations: 'disabled' });
    console.log(path);
    await after?.();
  }

  /** Runs a command of Kube Ops in the shop. */
  run(id: string, args: object = {}) {
    return this.editor.command(`kubeops.${id}`, { cluster: CLUSTER, ...args });
  }

  apply(application: string, options: object) {
    return this.editor.command('kubeops.applyApplication', {
      application,
      environment: 'staging',
      ...options,
    });
  }

  /** Starts a command as a person would. The next scene cancels what it asks. */
  ask(id: string, args: object): void {
    this.run(id, { ...args, interactive: true }).catch(() => undefined);
  }

  /** Waits until the page in sight says this. */
  async pageSays(text: RegExp): Promise<void> {
    await eventually(async () => {
      const shown = await this.editor.objectPage.text();
      if (!text.test(shown)) throw new Error(`The page says "${shown}", without ${text}.`);
    });
  }

  /** Fits the window to a scene that fills little of it. */
  height(height: number): Promise<void> {
    return this.editor.page.setViewportSize({ width: WIDTH, height });
  }

  /** Opens these views of the side bar, and folds the others. */
  async views(...open: string[]): Promise<void> {
    for (const title of open) await this.editor.view(title).show();
    for (const title of VIEWS.filter((title) => !open.includes(title))) {
      const header = this.editor.view(title).pane.locator('.pane-header[aria-expanded=true]');
      if ((await header.count()) > 0) await header.locator('.title').click();
    }
  }

  /** Writes files of the workspace. */
  write(files: Record<string, string>): void {
    writeFiles(this.editor.workspace, files);
  }

  async #clear(): Promise<void> {
    const { editor } = this;
    await editor.dismissAll();
    await editor.documents.closeAll();
    await editor.command('workbench.action.closePanel');
    await this.height(760);
    await editor.tree.expand([CLUSTER, 'shop', 'Deployments']);
    await editor.tree.reveal([CLUSTER]);
    await editor.tree.pane.locator('.monaco-list').press('Escape');
    await this.views('Clusters');
  }
}
