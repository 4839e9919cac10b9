import { join } from 'node:path';
import { ROOT } from '../../../scripts/machine/paths';
import { retry } from '../../../scripts/machine/processes';
import { IMAGES, NODES } from '../../../scripts/sandbox/layout';
import { expectCount, type Bench } from '../../scenario';
import { collection, OURS } from '../../tools/fixtures';
import type { Call } from './calls';
import { argoApplications, type Shop } from './shop';

/** Calls that open something, or use something up. What they do `around` it is not timed. */
export function toolCallsOn({ api, editor, peers }: Bench, shop: Shop, turn: number): Call[] {
  const { namespace, chart } = shop;
  const target = (kind: string, name: string) => ({ kind, name, namespace });
  const [shell, hello] = [target('Pod', 'shell'), target('Deployment', 'hello')];
  const image = IMAGES[0];
  const prod = { application: namespace, environment: 'prod' };
  const argo = target('applications.argoproj.io', `turn-${turn}`);
  const helpers = `${collection(namespace, 'pods')}?labelSelector=kubeops/helper`;

  const closing = (command: string) => ({
    after: async () => {
      await editor.command(command);
      await api.send('DELETE', helpers);
      await retry(async () => expectCount('helper pods', (await api.list(helpers)).length, 0));
    },
  });
  const terminals = closing('workbench.action.terminal.killAll');
  const application = { apiVersion: 'argoproj.io/v1alpha1', kind: 'Application', spec: {} };
  const createApplication = () =>
    api.create(argoApplications(namespace), [{ ...application, metadata: { name: argo.name } }]);

  const nightly = `${collection(namespace, 'cronjobs')}/nightly`;
  const created = `${namespace}-${turn}`;
  const allowLocalRuns = async () => {
    await editor.command('kubeops.forgetEnvironments', {});
    const allow = editor.page.locator('.monaco-dialog-box').getByRole('button', { name: 'Allow' });
    await Promise.all([editor.command('kubeops.localTerminal', shell), allow.click()]);
    await terminals.after();
  };

  return [
    [
      'createNamespace',
      { name: created, metadata: { labels: OURS } },
      `kubectl create namespace ${created}`,
      { after: () => api.send('DELETE', `/api/v1/namespaces/${created}`) },
    ],
    [
      'suspend',
      target('CronJob', 'nightly'),
      'kubectl patch cronjob/nightly -p {"spec":{"suspend":true}}',
      { after: () => api.send('PATCH', nightly, { spec: { suspend: false } }) },
    ],
    [
      'reconcile',
      argo,
      `kubectl annotate ${argo.kind}/${argo.name} argocd.argoproj.io/refresh=normal`,
      { before: createApplication },
    ],
    ['argoSync', argo, `kubectl patch ${argo.kind}/${argo.name} --type=merge -p {"operation":{}}`],
    [
      'uninstallRelease',
      { name: 'spare', namespace },
      'helm uninstall spare',
      { before: () => peers.run('helm', ['install', '-n', namespace, 'spare', chart]) },
    ],
    [
      'deleteApplication',
      prod,
      undefined,
      { after: () => editor.command('kubeops.applyApplication', prod) },
    ],
    ['terminal', shell, undefined, terminals],
    ['localTerminal', shell, undefined, { ...terminals, before: allowLocalRuns }],
    ['debug', { ...target('Pod', 'debugged'), image }, undefined, terminals],
    ['debugCopy', shell, undefined, terminals],
    ['nodeShell', { name: NODES[0], namespace, image }, undefined, terminals],
    [
      'browseVolume',
      { name: 'data', namespace, image },
      undefined,
      closing('workbench.action.closeAllEditors'),
    ],
    [
      'attachDebugger',
      { ...hello, localRoot: join(ROOT, 'examples/hello') },
      undefined,
      { after: () => editor.evaluate(({ debug }) => debug.stopDebugging()) },
    ],
  ];
}
