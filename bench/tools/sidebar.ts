import type { Locator, Page } from 'playwright-core';

/** The little of the DOM that the functions which run in the page use. */
interface PageElement {
  textContent: string | null;
}
declare const document: {
  querySelector(selector: string): PageElement;
  addEventListener(type: string, listener: () => void, options: object): void;
};
declare const MutationObserver: new (listener: () => void) => {
  observe(target: PageElement, options: object): void;
  disconnect(): void;
};

const PATIENCE_MS = 60_000;

export function activityButton(page: Page): Locator {
  return page.locator('.activitybar [aria-label^="Kube Ops"]').first();
}

/** The first row in sight with this label. */
export function row(page: Page, label: string): Locator {
  return page.locator('.sidebar .monaco-list-row').getByText(label, { exact: true }).first();
}

/** Opens the Clusters view and expands a path of rows. */
export async function expand(page: Page, ...labels: string[]): Promise<void> {
  await activityButton(page).click();
  for (const label of labels) await row(page, label).click();
}

/** Starts to look for `text` in the side bar. It gives when that came, and the last click before. */
export async function expectText(page: Page, text: string) {
  const looking = await page.evaluateHandle(
    ({ text, patience }) => ({
      found: new Promise<{ clicked: number; shown: number }>((resolve, reject) => {
        const sidebar = document.querySelector('.part.sidebar');
        let clicked = 0;
        document.addEventListener('click', () => (clicked = Date.now()), {
          capture: true,
          once: true,
        });
        const observer = new MutationObserver(() => {
          if (!sidebar.textContent?.includes(text)) return;
          observer.disconnect();
          resolve({ clicked, shown: Date.now() });
        });
        observer.observe(sidebar, { subtree: true, childList: true, characterData: true });
        setTimeout(() => reject(new Error(`The side bar never showed "${text}".`)), patience);
      }),
    }),
    { text, patience: PATIENCE_MS },
  );
  return () => looking.evaluate(({ found }) => found);
}

/** Times a click until the side bar shows `text`, by the page's own clock. */
export async function timeClick(target: Locator, text: string) {
  await target.waitFor();
  const found = await expectText(target.page(), text);
  await target.click();
  const { clicked, shown } = await found();
  return { clicked, ms: shown - clicked };
}
