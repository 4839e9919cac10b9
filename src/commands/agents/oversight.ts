// What a person does about agents: see their calls, and take back an answer.
import * as vscode from 'vscode';
import { AGENT_CLUSTERS, clustersAllowedBeforehand } from '../../editor/agents/access';
import { AgentActivity } from '../../editor/agents/activity';
import { AgentConsents } from '../../editor/agents/consent';
import { announce } from '../../editor/ui/notify';
import { pick } from '../../editor/ui/prompts';
import { OpsError } from '../../ops';
import { ACCESS_ROW, accessRows } from '../../tree/agents';
import { AGENTS_VIEW } from '../../tree/view-ids';
import { askable, command, optional, ROW_MENU, text } from '../framework';

export const showAgentActivity = command({
  id: 'showAgentActivity',
  title: 'Show Agent Activity',
  summary: 'Lists what agents have read and changed in this workspace, newest first.',
  returns:
    '`[{ time, client, tool, effect, subject, cluster, outcome, changeId }]`. `outcome` is `running`, `done`, `Interrupted` or the code of an error',
  effect: 'read',
  params: {},
  run: (_values, { services }) => services.use(AgentActivity).calls.map(({ id, ...call }) => call),
  show: () => vscode.commands.executeCommand(`${AGENTS_VIEW}.focus`),
});

const clusterArg = { ...optional('cluster', text, 'The alias, or its server.'), isRequired: true };

export const revokeAgentAccess = command({
  id: 'revokeAgentAccess',
  title: 'Revoke Agent Access…',
  icon: 'discard',
  summary: `Forgets whether you allowed agents to use a cluster, and removes the cluster from \`${AGENT_CLUSTERS}\`. You are asked again the next time that an agent wants to use it.`,
  effect: 'read',
  menus: ['inline@1', '1_access@1'].map((group) => ({
    menu: ROW_MENU,
    when: `view == ${AGENTS_VIEW} && viewItem == ${ACCESS_ROW}`,
    group,
  })),
  params: {
    cluster: askable({
      args: [clusterArg],
      given: (call) => call.given(clusterArg) ?? call.rows[0]?.node.key,
      ask: ({ services, title }) => {
        const choices = accessRows(services).map(({ key, label, description }) => ({
          ...{ label, description },
          value: key,
        }));
        if (choices.length > 0) return pick(choices, { title, placeholder: 'Cluster' });
        throw new OpsError('NotFound', 'Agents have no access to any cluster in this workspace.');
      },
    }),
  },
  run: async ({ cluster }, { services }) => {
    const consents = services.use(AgentConsents);
    const known = [...(await services.clusters.connections.aliases()), ...consents.all];
    const servers = known
      .filter(({ alias, server }) => [alias, server].includes(cluster))
      .flatMap(({ server }) => server ?? []);
    const isRefusal = consents.all.some(
      ({ server, decision }) => servers.includes(server) && decision === 'no',
    );
    // Any other alias of the same server would leave the way open.
    const aliases = isRefusal ? [] : known.filter(({ server = '' }) => servers.includes(server));
    const listed = clustersAllowedBeforehand();
    const kept = listed.filter(
      (each) => each !== cluster && !aliases.some(({ alias }) => alias === each),
    );
    if (kept.length < listed.length)
      await vscode.workspace.getConfiguration().update(AGENT_CLUSTERS, kept, true);
    else if (servers.length === 0)
      throw new OpsError('NotFound', `There is no cluster named ${cluster}.`);
    for (const server of new Set(servers)) await consents.forget(server);
  },
  show: () => announce('You will be asked before an agent uses that cluster again'),
});
