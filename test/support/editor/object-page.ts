import type { Locator } from 'playwright-core';
import type { Editor } from './editor';

/** The object's page in sight. */
export class ObjectPage {
  constructor(private readonly editor: Editor) {}

  locator(selector: string): Locator {
    return this.editor.webview().locator(selector);
  }

  /** All that it says, on one line. It is empty until there is a page. */
  readonly text = async (): Promise<string> => {
    const shown = await this.locator('body')
      .innerText({ timeout: 2000 })
      .catch(() => '');
    return shown.replace(/\s+/g, ' ');
  };

  link(name: string | RegExp): Locator {
    return this.editor.webview().getByRole('link', { name, exact: true }).first();
  }

  button(name: string | RegExp): Locator {
    return this.editor.webview().getByRole('button', { name, exact: true }).first();
  }
}
