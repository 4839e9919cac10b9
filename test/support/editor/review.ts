import type { FrameLocator, Locator } from 'playwright-core';
import { eventually } from '../eventually';
import type { Editor } from './editor';
import { exactly, Part, textsOf, WAIT_SECONDS, type Label } from './parts';

/** The review page in sight. Each method waits for one. */
export class Review extends Part {
  #frame?: FrameLocator;

  constructor(private readonly editor: Editor) {
    super(editor);
  }

  /** Waits until the page takes keys, and gives it. */
  async open(seconds = WAIT_SECONDS): Promise<FrameLocator> {
    await eventually(async () => {
      for (const outer of await this.page.locator('iframe.webview:visible').all()) {
        this.#frame = outer.contentFrame().frameLocator('#active-frame');
        const settled = this.#frame.locator('body.settled[data-phase]');
        if (await settled.getAttribute('data-phase', { timeout: 500 }).catch(() => null)) return;
      }
      throw new Error('No review is open.');
    }, seconds);
    return this.#frame!;
  }

  /** All that it says, on one line. */
  async text(): Promise<string> {
    return (await textsOf((await this.open()).locator('body'))).join();
  }

  async waitFor(text: string | RegExp, seconds = WAIT_SECONDS): Promise<string> {
    return eventually(async () => {
      const shown = await this.text();
      if (typeof text === 'string' ? shown.includes(text) : text.test(shown)) return shown;
      throw new Error(`The review says "${shown}", without ${text}.`);
    }, seconds);
  }

  async warnings(): Promise<string[]> {
    return textsOf((await this.open()).locator('.notice'));
  }

  /** Each section's heading and each object in sight, in their order. */
  async rows(): Promise<string[]> {
    return textsOf((await this.open()).locator('.objects > *'));
  }

  async buttons(): Promise<string[]> {
    return textsOf((await this.open()).locator('.buttons > :visible'));
  }

  /** The label of the button that has the focus, if one has. */
  async focused(): Promise<string | undefined> {
    return (await textsOf((await this.open()).locator(':is(vscode-button, .chip):focus')))[0];
  }

  /** Clicks the first button of that label, once it is enabled. */
  async click(label: Label): Promise<void> {
    const buttons = (await this.open()).locator(':is(vscode-button, .chip):not([disabled])');
    await buttons
      .filter({ hasText: exactly(label) })
      .first()
      .click();
  }

  /** `object` is a kind and a name: `ConfigMap old`. */
  async tick(object: string, isTicked = true): Promise<void> {
    await (await this.#row(object)).getByRole('checkbox').setChecked(isTicked);
    await (
      await this.#row(object)
    )
      .and(this.#frame!.locator(isTicked ? ':not(.spared)' : '.spared'))
      .waitFor();
  }

  async typeName(name: string): Promise<void> {
    await (await this.open()).locator('.names input').first().fill(name);
  }

  /** Opens the diff of one object, or of all. */
  async showDiff(object?: string): Promise<void> {
    await (object ? (await this.#row(object)).locator('.kind').click() : this.click('Show Diff'));
  }

  /** Brings the page back in front of its diff, by closing that. */
  async closeDiff(): Promise<void> {
    await this.window.command('workbench.action.closeActiveEditor');
  }

  /** Both sides of one object's diff, which is opened and closed again. */
  async diff(object: string): Promise<{ original: string; modified: string }> {
    await this.showDiff(object);
    const sides = await eventually(
      async () => (await this.editor.documents.diff()) ?? false,
      WAIT_SECONDS,
    );
    await this.closeDiff();
    return sides;
  }

  async #row(object: string): Promise<Locator> {
    return (await this.open()).getByRole('group', { name: object, exact: true });
  }
}
