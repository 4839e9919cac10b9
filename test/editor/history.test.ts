import { beforeAll, describe, expect } from 'vitest';
import { deployment, onSandbox, useNamespace } from '../support';
import { useEditor } from '../support/editor';
import { DAY, HOUR, MI, startPrometheus } from '../support/prometheus';
import { story } from '../support/story';

describe.runIf(onSandbox)('with a real Prometheus', () => {
  const shop = useNamespace('charts');
  const source = `${shop.name}/metrics:9090`;
  const web = { kind: 'Deployment', name: 'web' };

  beforeAll(async () => {
    const resources = { requests: { cpu: '50m', memory: '64Mi' }, limits: { memory: '256Mi' } };
    const wave = (ago) => 1 + Math.sin((2 * Math.PI * ago) / DAY) / 2 + Math.sin(ago / 400) / 10;
    const history = [
      ['web-7d9c6b5f48-x7k2p', 0.06, 4 * DAY],
      ['web-7d9c6b5f48-m4n8q', 0.03, 4 * DAY],
    ].map(([pod, cores, from]) => ({
      labels: { namespace: shop.name, pod, container: 'main' },
      from,
      cores: (ago) => cores * wave(ago),
      bytes: (ago) => (100 + cores * 1000 - (ago % (9 * HOUR)) / 600) * MI,
    }));
    await Promise.all([
      shop.kubectl.create(deployment('web', { container: { resources } })),
      startPrometheus(shop, { metrics: { history } }),
    ]);
  }, 120_000);
  const editor = useEditor(() => ({
    settings: { 'kubeops.namespace': shop.name, 'kubeops.prometheus': source },
  }));
  const { objectPage: page } = editor;
  const shows = (pattern) => expect.poll(page.text).toMatch(pattern);
  const photograph = async (name) => {
    await page.locator('.choice').evaluate((choice) => choice.parentElement.scrollIntoView());
    await editor.screenshot(name);
  };

  const step = story();

  step('charts are loaded with the first, and have the limits and the marks', async () => {
    await editor.command('kubeops.describe', { kind: 'Service', name: 'metrics' });
    await shows(/9090/);
    expect(await page.locator('script[src$="charts.js"]').count()).toBe(0);

    await editor.command('kubeops.describe', web);
    await shows(/History.*Busiest pod Average Request 50m.*Limit 256Mi/);
    await shows(`From ${source}`);
    expect(await page.locator('.chart canvas').count()).toBe(2);
    await editor.command('kubeops.restart', web);
    await page.locator('.mark.change[title*="Restart"]').first().waitFor();
    await page.locator('.mark.rollout').first().waitFor();
    await photograph('history hour');

    const peak = () => page.locator('.readout').first().innerText();
    const ofAnHour = await peak();
    await page.button('1 week').click();
    await expect.poll(peak).not.toBe(ofAnHour);
    await photograph('history week');
    await editor.setSetting('workbench.colorTheme', 'Light Modern');
    await page.locator('body.vscode-light').waitFor();
    await photograph('history light');
  });

  step('the suggestion leads to a review of its values', async () => {
    await shows(/Suggested for.*256Mi → 184Mi 4 days/);
    await page.button('Set Resources…').click();
    await editor.review.waitFor('184Mi');
    await editor.review.click(/^Apply/);
    await expect
      .poll(
        async () => (await shop.kubectl.get('deployment', 'web')).spec.template.spec.containers[0],
      )
      .toMatchObject({ resources: { requests: { memory: '184Mi' }, limits: { memory: '184Mi' } } });
  });

  step('usageHistory gives each pod, and the button copies a hand-over', async () => {
    expect(
      await editor.command('kubeops.usageHistory', { ...web, sinceSeconds: DAY }),
    ).toMatchObject({
      source,
      series: { length: 4 },
    });
    await editor.documents.closeAll();
    await editor.command('kubeops.describe', web);
    await page.button('Copy as Markdown').click();
    await expect
      .poll(() => editor.evaluate((vscode) => vscode.env.clipboard.readText()))
      .toMatch(/^# Deployment .*## Changes made through Kube Ops.*Restart/s);

    await editor.documents.closeAll();
    await editor.command('kubeops.showOverview', { namespace: shop.name });
    await page.button('Copy as Markdown').click();
    await expect
      .poll(() => editor.evaluate((vscode) => vscode.env.clipboard.readText()))
      .toMatch(/^# Namespace .*## Changes made through Kube Ops.*Restart/s);
  });
});
