import { chromium, type Browser, type Page } from 'playwright-core';
import { findOnPath, retry } from '../machine/processes';
import {
  bundleObstacles,
  CODE_SERVER,
  debianObstacles,
  installBundle,
  installDebianPackages,
} from '../machine/programs';

/** Chromium without its own windows and services, which would only take the processor. */
const BROWSER = 'chromium-headless-shell';
const DEBIAN_PACKAGES = [BROWSER, 'fonts-dejavu-core', 'fonts-noto-color-emoji'];

const LOAD_SECONDS = 90;

function findBrowser(): string | undefined {
  return process.env.KUBEOPS_TEST_BROWSER ?? findOnPath(BROWSER);
}

/** Why this machine cannot drive code-server in a browser. Empty if it can. */
export async function editorObstacles(): Promise<string[]> {
  if (process.platform === 'win32') return ['code-server does not run on Windows'];
  const browser = findBrowser() ? [] : await debianObstacles(DEBIAN_PACKAGES);
  return [
    ...bundleObstacles(CODE_SERVER),
    ...browser.map((obstacle) => `${obstacle} (or name a Chrome in KUBEOPS_TEST_BROWSER)`),
  ];
}

export async function installEditor(): Promise<void> {
  const obstacles = await editorObstacles();
  if (obstacles.length > 0) throw new Error(`No editor: ${obstacles.join('; ')}.`);
  await installBundle(CODE_SERVER);
  if (!findBrowser()) await installDebianPackages(DEBIAN_PACKAGES);
}

/** A headless browser that can reach only loopback. */
export function launchBrowser(): Promise<Browser> {
  return chromium.launch({
    executablePath: findBrowser(),
    args: [
      '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1',
      '--no-proxy-server',
      '--disable-gpu',
      '--disable-software-rasterizer',
    ],
  });
}

/**
 * Chromium drops every request in flight when the machine's addresses change, as they do with each
 * pod that the sandbox starts or stops. So this process fetches the editor's files for it. The page
 * itself must come from the server, or Chromium would let it open no socket to loopback.
 */
export async function ignoreNetworkChanges(page: Page): Promise<void> {
  // Over loopback, compressing them would cost more than it saves.
  const headers = { 'accept-encoding': 'identity' };
  await page.context().route('http://localhost:*/**/{static/**,vscode-remote-resource*}', (route) =>
    route
      .fetch({ headers, maxRedirects: 0, maxRetries: 2, timeout: 0 })
      .then((response) => route.fulfill({ response }))
      // The page or the server has gone.
      .catch(() => route.abort().catch(() => undefined)),
  );
}

/** Opens the editor's page. Its own request is not shielded from network changes, so it may take another try. */
export async function openPage(page: Page, url: string): Promise<void> {
  await retry(() => page.goto(url, { timeout: LOAD_SECONDS * 1000 }), LOAD_SECONDS);
}
