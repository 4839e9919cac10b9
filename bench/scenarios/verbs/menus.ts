import { setTimeout as sleep } from 'node:timers/promises';
import type { Locator, Page } from 'playwright-core';
import type { EditorWindow } from '../../../scripts/editor/window';
import { row } from '../../tools/sidebar';
import { webview } from '../../tools/webviews';

const LOOK_EVERY_MS = 15;
const PATIENCE_MS = 20_000;

const quickInput = (page: Page) => page.locator('.quick-input-widget');
const dialog = (page: Page) => page.locator('.monaco-dialog-box');

/** Entries of a Deployment's menu, each with what shows once it has done its work. */
export const ENTRIES = {
  'Open YAML': (page) => page.locator('.view-line').getByText('apiVersion'),
  Describe: (page) => webview(page).getByText('Conditions'),
  'Show Timeline': (page) => webview(page).getByText('through Kube Ops'),
  'More > Show Map': (page) => webview(page).locator('.node'),
  'Scale…': (page) => quickInput(page).getByText('It is set to'),
  'Rollout History': (page) => quickInput(page).getByText('current'),
  Restart: dialog,
  'Delete…': dialog,
} satisfies Record<string, (page: Page) => Locator>;

/** From choosing an entry on a row until `shown` is in sight. A question is then dismissed. */
export async function timeEntry(page: Page, label: string, entry: string, shown: Locator) {
  await row(page, label).click({ button: 'right' });
  for (const [depth, title] of entry.split(' > ').entries()) {
    if (depth > 0) await page.keyboard.press('ArrowRight');
    const item = page
      .locator('.monaco-menu li', { has: page.getByText(title, { exact: true }) })
      .last();
    await item.hover();
    await item.and(page.locator('.focused')).waitFor();
  }
  const started = performance.now();
  // A menu ignores clicks in its first 100 ms, but not the keyboard.
  await page.keyboard.press('Enter');
  await untilShown(shown, entry);
  const ms = performance.now() - started;
  await page.keyboard.press('Escape');
  return { ms };
}

/** From the start of Go to Resource…, with `name` typed at once, until its list has that name. */
export async function timeSearch(editor: EditorWindow, name: string) {
  const { page } = editor;
  const started = performance.now();
  const searching = editor.command('kubeops.goToResource').catch(() => undefined);
  await untilShown(quickInput(page), 'Go to Resource…');
  await page.keyboard.insertText(name);
  await untilShown(quickInput(page).locator('.monaco-list-row').getByText(name), name);
  const ms = performance.now() - started;
  await page.keyboard.press('Escape');
  await searching;
  return { ms };
}

/** Playwright's own wait looks less and less often. */
export async function untilShown(shown: Locator, what: string): Promise<void> {
  const deadline = performance.now() + PATIENCE_MS;
  while (!(await shown.first().isVisible())) {
    if (performance.now() > deadline) throw new Error(`${what} showed nothing.`);
    await sleep(LOOK_EVERY_MS);
  }
}
