import * as vscode from 'vscode';
import { Attention } from '../../editor/health/attention';
import { forgetAnswers } from '../../editor/ui/answers';
import { announce } from '../../editor/ui/notify';
import { count } from '../../ops';
import { ApplicationsView } from '../../tree/applications';
import { ClustersView } from '../../tree/clusters-view';
import { APPLICATIONS_VIEW, ATTENTION_VIEW, CLUSTERS_VIEW } from '../../tree/view-ids';
import { command, onRows, onViewTitle } from '../framework';

export const refresh = command({
  id: 'refresh',
  title: 'Refresh',
  icon: 'refresh',
  summary: 'Reloads the views, and retries failed logins.',
  effect: 'read',
  menus: [
    ...onViewTitle(CLUSTERS_VIEW, 3),
    ...onViewTitle(ATTENTION_VIEW, 3),
    ...onViewTitle(APPLICATIONS_VIEW, 3),
    ...onRows({ on: ['cluster'], section: 'view', order: 9 }),
  ],
  params: {},
  run: async (_values, { services, signal }) => {
    const { clusters } = services;
    const aliases = (await clusters.connections.aliases()).map(({ alias }) => alias);
    for (const alias of aliases) clusters.connections.allowLogin(alias);
    services.use(ClustersView).tree.reload();
    services.use(ApplicationsView).tree.reload();
    services.use(Attention).restart();
    // A cluster that fails here shows why in its own rows.
    void Promise.allSettled(
      aliases.map(async (alias) => (await clusters.connected(alias))?.discovery.refresh(signal)),
    );
  },
});

export const copyName = command({
  id: 'copyName',
  title: 'Copy Name',
  effect: 'read',
  palette: false,
  menus: onRows({ on: ['cluster', 'object', 'container'], section: 'view', order: 8 }),
  severalRows: true,
  keybinding: {
    key: 'ctrl+c',
    mac: 'cmd+c',
    when: `focusedView == ${CLUSTERS_VIEW} && !inputFocus`,
  },
  params: {},
  run: async (_values, { rows, services }) => {
    const selected = rows.length > 0 ? rows : services.use(ClustersView).tree.view.selection;
    await vscode.env.clipboard.writeText(
      selected.map(({ node }) => node.wholeLabel ?? node.label).join('\n'),
    );
    announce(`Copied ${count(selected.length, 'name')}`);
  },
});

export const showOutput = command({
  id: 'showOutput',
  title: "Show the Extension's Log",
  summary: 'Opens the Kube Ops output channel.',
  effect: 'read',
  menus: onViewTitle(CLUSTERS_VIEW),
  params: {},
  run: (_values, { services }) => services.log.show(),
});

export const activateRow = command({
  id: 'activateRow',
  title: 'Activate Row',
  effect: 'read',
  palette: false,
  params: {},
  run: async (_values, { rows }) => {
    await rows[0]?.node.activate?.();
  },
});

export const clearRecent = command({
  id: 'clearRecent',
  title: 'Clear Recently Used',
  summary: 'Forgets the earlier answers that prompts offer first, and the commands that were run.',
  effect: 'read',
  params: {},
  run: (_values, { services }) => forgetAnswers(services),
  show: () => announce('Earlier answers and commands are forgotten'),
});
