import { setTimeout as sleep } from 'node:timers/promises';
import type { FrameLocator, Locator, Page } from 'playwright-core';

declare function requestAnimationFrame(callback: () => void): void;

declare const document: {
  querySelector(selector: string): unknown;
  body?: { textContent: string };
};
declare const MutationObserver: new (listener: () => void) => {
  observe(target: unknown, options: object): void;
  disconnect(): void;
};

interface StatusBar {
  querySelectorAll(selector: string): Iterable<{ textContent: string }>;
}

interface Control {
  value: string;
  click(): void;
  dispatchEvent(event: Event): void;
}

const PATIENCE_MS = 120_000;

export function webview(page: Page): FrameLocator {
  return page.frameLocator('iframe.webview').frameLocator('#active-frame');
}

/** Runs in the page. */
function whenPresent({ selector, unless }: { selector: string; unless?: RegExp }) {
  return new Promise<number>((resolve) => {
    const look = () => {
      if (!document.querySelector(selector) || unless?.test(document.body?.textContent ?? ''))
        return;
      observer.disconnect();
      requestAnimationFrame(() => resolve(Date.now()));
    };
    const observer = new MutationObserver(look);
    observer.observe(document, { subtree: true, childList: true, characterData: true });
    look();
  });
}

/**
 * The time of the first frame in which the window's one webview has `selector`, and no text that
 * matches `unless`. Asking Playwright again and again would take one of the two cores.
 */
export async function whenDrawn(page: Page, selector: string, unless?: RegExp): Promise<number> {
  const deadline = Date.now() + PATIENCE_MS;
  while (Date.now() < deadline) {
    const view = page.frames().find((frame) => frame.parentFrame()?.parentFrame() && frame.url());
    // The editor's empty frame is replaced as it loads, which ends the script.
    const drawn = await view?.evaluate(whenPresent, { selector, unless }).catch(() => undefined);
    if (drawn) return drawn;
    await sleep(5);
  }
  throw new Error(`The page never showed ${selector}.`);
}

/**
 * Waits until the view's status line counts this many lines, kept or dropped, and gives the gaps
 * between its looks until then. It looks from within the page, which costs the browser least: in
 * each frame, or `everyMs`, which spares the browser frames that it would not have drawn.
 */
export function gapsUntil(status: Locator, lines: number, everyMs?: number): Promise<number[]> {
  return status.evaluate(
    (bar: StatusBar, { lines, everyMs, patience }) =>
      new Promise<number[]>((resolve, reject) => {
        let last = performance.now();
        const gaps: number[] = [];
        const counters = [...bar.querySelectorAll('.counts, .dropped')];
        const look = () => {
          gaps.push(performance.now() - last);
          last = performance.now();
          const taken = counters.reduce(
            (sum, { textContent }) => sum + Number(textContent.replace(/\D/g, '')),
            0,
          );
          if (taken >= lines) resolve(gaps);
          else if (everyMs) setTimeout(look, everyMs);
          else requestAnimationFrame(look);
        };
        requestAnimationFrame(look);
        setTimeout(() => reject(new Error(`The log view did not take ${lines} lines.`)), patience);
      }),
    { lines, everyMs, patience: PATIENCE_MS },
  );
}

/** The gaps between the frames that a view draws in this time. */
export function gapsFor(view: FrameLocator, ms: number): Promise<number[]> {
  return view.locator('body').evaluate(async (_body, ms) => {
    const times = [performance.now()];
    while (performance.now() - (times[0] ?? 0) < ms) {
      await new Promise<void>((resolve) => requestAnimationFrame(resolve));
      times.push(performance.now());
    }
    return times.slice(1).map((time, index) => time - (times[index] ?? NaN));
  }, ms);
}

/** From a click on a control, or from putting `text` in it, until the next frame is drawn. */
export function timeInput(control: Locator, text: string | null = null): Promise<number> {
  return control.evaluate(async (element: Control, text: string | null) => {
    const started = performance.now();
    if (text === null) element.click();
    else {
      element.value = text;
      element.dispatchEvent(new Event('input'));
    }
    await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
    return performance.now() - started;
  }, text);
}
