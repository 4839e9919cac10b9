import { once } from 'node:events';
import { createServer, type AddressInfo } from 'node:net';
import { eventually } from '../support/eventually';
import { ingress, service } from '../support/manifests';
import { CLUSTER, kubectl } from './shop';
import type { Scene, Studio } from './studio';

export const workload = (name: string) => ({ kind: 'Deployment', name });
export const rowOf = (name: string) => [CLUSTER, 'shop', 'Deployments', name];

/** A page for a question to open over, in place of an empty editor. */
export async function describe(studio: Studio, name: string): Promise<void> {
  await studio.run('describe', workload(name));
  await studio.pageSays(/Pods.*Running/);
}

export const looking: Record<string, Scene> = {
  async tree(studio) {
    const { tree } = studio.editor;
    await describe(studio, 'cart');
    await tree.expand(rowOf('cart'));
    await tree.reveal([...rowOf('cart'), 'Related']);
    return () => tree.collapse(rowOf('cart'));
  },

  async 'needs-attention'(studio) {
    await studio.views('Clusters', 'Needs Attention');
    await studio.editor.view('Needs Attention').click(['mailer']);
    await studio.pageSays(/needs the ConfigMap mail-settings/);
  },

  async diagnosis(studio) {
    await studio.run('describe', workload('checkout'));
    await studio.pageSays(/crash loop.*password authentication failed/);
  },

  async 'overview-cluster'(studio) {
    await studio.editor.page.setViewportSize({ width: 1400, height: 800 });
    await studio.views('Clusters', 'Needs Attention');
    await studio.editor.view('Needs Attention').select();
    await studio.editor.tree.menu([CLUSTER], 'Show Overview');
    await studio.pageSays(/mailer.*expires in.*\d+% \/ \d+%.*Biggest Users.*\d[KM]i/);
    // The nodes report this machine's CPU, which starting the editor has filled.
    await studio.pageSays(/(node-[ab]\s*\d+% \/ [1-7]?\d%.*){2}/);
  },

  async table(studio) {
    await studio.height(560);
    await studio.run('showTable', { kind: 'pods' });
    await studio.pageSays(/Memory.*\d[KM]i/);
  },

  async 'table-clusters'(studio) {
    const { editor, alias } = studio;
    const down = createServer((socket) => socket.resetAndDestroy()).listen(0, '127.0.0.1');
    await once(down, 'listening');
    const host = `https://127.0.0.1:${(down.address() as AddressInfo).port}`;
    const clusters = { [CLUSTER]: alias, prod: alias, edge: { host, apiKey: 'none' } };
    await editor.setSetting('kubeops.clusters', clusters);
    await studio.height(560);
    await editor.tree.collapse([CLUSTER, 'shop']);
    await editor.command('kubeops.showTable', {
      kind: 'pods',
      namespace: 'shop',
      labelSelector: 'app in (db, web, mailer)',
      clusters: Object.keys(clusters),
    });
    await studio.pageSays(/edge: The connection.*prod.*\d[KM]i/);
    return async () => {
      await editor.documents.closeAll();
      await editor.setSetting('kubeops.clusters', { [CLUSTER]: alias });
      down.close();
    };
  },

  async timeline(studio) {
    await studio.height(640);
    await studio.run('showTimeline', workload('cart'));
    await studio.pageSays(/Deleted, though.*routine events/);
  },

  async map(studio) {
    const paths = ['web', 'admin', 'search', 'reviews'].map((name) => ({
      path: name === 'web' ? '/' : `/${name}`,
      pathType: 'Prefix',
      backend: { service: { name, port: { number: 80 } } },
    }));
    await kubectl.apply([
      service('admin', { selector: { app: 'web' }, ports: [{ port: 80, targetPort: 'admin' }] }),
      service('search'),
      { ...ingress('storefront', 'web'), spec: { rules: [{ http: { paths } }] } },
    ]);
    await studio.height(600);
    await studio.editor.command('workbench.action.closeSidebar');
    await studio.run('showMap', { kind: 'Ingress', name: 'storefront' });
    await studio.pageSays(/none of its pods has.*3 broken links/);
    return () => kubectl('delete', 'ingress/storefront', 'service/admin', 'service/search');
  },

  async logs(studio) {
    const { editor } = studio;
    await studio.run('showLogs', workload('web'));
    await studio.pageSays(/order \d+ accepted/);
    await editor.tree.inline(rowOf('web'), 'Open Terminal');
    await eventually(async () => (await editor.terminal.text()).includes('#'));
    await editor.terminal.run('wget -qO- localhost:8080 | tail -1');
    await eventually(async () => (await editor.terminal.text()).includes('Welcome'));
    await studio.pageSays(/WARN stock is running low.*accepted.*accepted/);
    return () => editor.command('workbench.action.terminal.killAll');
  },

  async permissions(studio) {
    studio.ask('showSubjectPermissions', {
      as: 'system:serviceaccount:shop:ci',
      namespace: 'shop',
    });
    await studio.editor.page.locator('.view-line', { hasText: 'ci-deploys' }).waitFor();
  },

  async volume(studio) {
    await studio.height(560);
    studio.ask('browseVolume', { name: 'uploads' });
    await studio.editor.dialog.click('Start Pod');
    await studio.pageSays(/% full.*backup\.sql/);
  },

  async actions(studio) {
    const { editor } = studio;
    await editor.setSetting('kubeops.actions', {
      Dashboard: { url: 'https://grafana.example.com/d/apps?var-app=${name}' },
      'Clear Cache': { exec: ['rm', '-r', '/tmp/cache'], key: 'shift+k' },
      Tree: { local: ['kubectl', '-n', '${namespace}', 'tree', '${kind}', '${name}'] },
    });
    await studio.height(560);
    await describe(studio, 'web');
    studio.ask('runAction', workload('web'));
    await editor.quickInput.item('Dashboard').waitFor();
  },
};
