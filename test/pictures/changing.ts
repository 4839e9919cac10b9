import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { eventually } from '../support/eventually';
import { configMap, secret } from '../support/manifests';
import { describe, workload } from './looking';
import { CLUSTER, FILES, kubectl } from './shop';
import type { Scene, Studio } from './studio';

const WEB = FILES['k8s/web.yaml'];

function remove({ editor }: Studio, ...paths: string[]): void {
  for (const path of paths) rmSync(join(editor.workspace, path), { force: true });
}

async function reviewOf(studio: Studio, application: string): Promise<void> {
  studio.apply(application, { prune: true, interactive: true }).catch(() => undefined);
  await studio.editor.review.open();
}

export const changing: Record<string, Scene> = {
  async review(studio) {
    await studio.height(700);
    remove(studio, 'k8s/flags.yaml', 'k8s/uploads.yaml');
    studio.write({
      'k8s/web.yaml': WEB.replace('replicas: 3', 'replicas: 5')
        .replace('busybox:1', 'busybox:2')
        .replace('value: Hello', 'value: Welcome'),
      'k8s/db.yaml': stringify(secret('db', { password: 'another-example' })),
      'k8s/features.yaml': stringify(configMap('features', { newCart: 'true' })),
    });
    await reviewOf(studio, 'shop');
    return async () => {
      remove(studio, 'k8s/features.yaml');
      studio.write(FILES);
    };
  },

  async 'application-prune'(studio) {
    const applications = studio.editor.view('Applications');
    await studio.height(520);
    remove(studio, 'board/manifests/banner.yaml');
    studio.write({ 'board/dev.yaml': 'notice: Under construction\nreplicas: 2\n' });
    await studio.views('Applications');
    await applications.expand(['shop']);
    await applications.expand(['greeter']);
    await applications.reveal(['board', 'staging', 'summer-sale']);
    await applications.pane.getByText(/^orphaned/).waitFor();
    await reviewOf(studio, 'board');
  },

  async 'helm-upgrade'(studio) {
    const { tree, quickInput, documents, review, dialog } = studio.editor;
    const releases = [CLUSTER, 'shop', 'Helm Releases'];
    await tree.collapse([CLUSTER, 'shop', 'Deployments']);
    await studio.height(620);
    await tree.menu([...releases, 'greeter'], 'Open Helm Release…');
    await quickInput.pick('User-Supplied Values');
    await eventually(async () => Boolean((await documents.active())?.uri.includes('values')));
    await documents.setText('greeting: Good day\nreplicas: 2\n');
    await documents.save();
    await review.waitFor(`Upgrade on ${CLUSTER}`);
    return async () => {
      await review.click('Cancel');
      await documents.closeAll();
      await dialog.click('Discard');
      await tree.collapse(releases);
    };
  },

  async patch(studio) {
    const container = { name: 'web', env: [{ name: 'GREETING', value: 'Ahoy' }] };
    await studio.height(520);
    studio.ask('patch', {
      ...workload('web'),
      patch: { spec: { replicas: 4, template: { spec: { containers: [container] } } } },
    });
    await studio.editor.review.waitFor(`Patch on ${CLUSTER}`);
  },

  async history(studio) {
    await studio.height(560);
    await describe(studio, 'cart');
    studio.ask('history', workload('cart'));
    await studio.editor.quickInput.waitFor('Revision 1');
  },

  async 'drain-preview'(studio) {
    const { tree, quickInput } = studio.editor;
    const [{ spec }] = await kubectl.list('pods', '--selector=app=web');
    await studio.run('describe', { kind: 'Node', name: spec.nodeName });
    await studio.pageSays(/Pods.*web-/);
    await tree.menu([CLUSTER, 'Nodes', spec.nodeName], 'Drain…');
    await quickInput.waitFor('Delete emptyDir Data');
    if ((await quickInput.text()).includes('Blocked'))
      await quickInput.pick('Delete emptyDir Data: off');
    await quickInput.waitFor('Evictions cannot be undone');
    return async () => {
      await quickInput.cancel();
      await tree.collapse([CLUSTER, 'Nodes']);
    };
  },

  async 'agent-review'(studio) {
    const { editor } = studio;
    await studio.height(560);
    await editor.command('workbench.action.closeSidebar');
    await editor.documents.open('hello/greet.js');
    const patch = { data: { GREETING: 'Good morning', SHOP_URL: 'http://web.shop' } };
    const input = { cluster: CLUSTER, kind: 'ConfigMap', name: 'hello', patch };
    editor
      .evaluate(
        ({ lm }, input) =>
          lm.invokeTool('kubeops_patch', { input, toolInvocationToken: undefined }),
        input,
      )
      .catch(() => undefined);
    await editor.review.waitFor('Good morning');
  },

  async undo(studio) {
    const changes = studio.editor.view('Changes');
    await studio.height(520);
    await studio.run('scale', { ...workload('greeter'), replicas: 3 });
    await studio.views('Changes');
    await changes.expand([/^Scale/]);
    await changes.inline([/^Scale/], 'Undo Change…');
    await studio.editor.review.waitFor(`Undo on ${CLUSTER}`);
    return () => studio.editor.review.click(`Undo on ${CLUSTER}`);
  },

  async 'review-stuck'(studio) {
    const { review } = studio.editor;
    await studio.height(560);
    studio.write({ 'k8s/web.yaml': WEB.replace('busybox:1', 'busybox:3') });
    await reviewOf(studio, 'shop');
    await review.click(`Apply to ${CLUSTER}`);
    await review.waitFor(/is stuck.*needs the image/, 90);
    return async () => {
      studio.write(FILES);
      await studio.apply('shop', { wait: true });
    };
  },

  async 'add-cluster'({ editor, alias }) {
    await editor.setSetting('kubeops.clusters', undefined);
    // In a narrower window, a walkthrough hides its pages.
    await editor.page.setViewportSize({ width: 1400, height: 900 });
    await editor.command('kubeops.getStarted');
    await editor.webview().getByText('You never switch clusters').waitFor();
    await editor.tree.pane.getByText('Add Cluster').click();
    await editor.quickInput.waitFor('How do you log in?');
    return () => editor.setSetting('kubeops.clusters', { [CLUSTER]: alias });
  },
};
