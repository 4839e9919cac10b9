import { forgetCluster, saveCluster } from '../../editor/connection/saved-clusters';
import {
  askForCluster,
  askForOwnNamespace,
  nameProblem,
  type NewCluster,
} from '../../editor/connection/wizard';
import { announce, notify } from '../../editor/ui/notify';
import { confirm, pick } from '../../editor/ui/prompts';
import { OpsError, type AliasInfo } from '../../ops';
import { CLUSTERS_VIEW } from '../../tree/view-ids';
import {
  argsOf,
  askable,
  clusterArg,
  command,
  missing,
  onRows,
  onViewTitle,
  optional,
  record,
  text,
  type Call,
} from '../framework';

const nameArg = optional('name', text, 'The new alias.');
const fieldsArg = optional(
  'connection',
  record,
  'Its connection fields. A token or password goes to secret storage.',
);

const newCluster = askable({
  args: argsOf(nameArg, fieldsArg),
  given: (call) => call.given(fieldsArg) && testGiven(call),
  ask: (call) => askForCluster(call.services),
  otherwise: testGiven,
});

async function testGiven(call: Call): Promise<NewCluster> {
  const [alias, fields] = [call.given(nameArg), call.given(fieldsArg)];
  if (!alias || !fields) throw missing(alias ? 'connection' : 'name');
  const problem = nameProblem(alias);
  if (problem) throw new OpsError('InvalidArgument', problem);
  const { connections } = call.services.clusters;
  if ((await connections.aliases()).some((known) => known.alias === alias)) {
    throw new OpsError('Conflict', `A cluster named "${alias}" already exists.`, {
      hint: 'Choose another name.',
    });
  }
  const { server = '', steps } = await connections.check(alias, {
    draft: fields,
    signal: call.signal,
  });
  const failure = steps.find(({ ok }) => !ok);
  if (failure) throw new OpsError(failure.code ?? 'Failed', failure.detail, { hint: failure.hint });
  return { alias, server, fields };
}

export const addCluster = command({
  id: 'addCluster',
  palette: true,
  title: 'Add Cluster…',
  icon: 'add',
  summary: 'Tests a connection and saves it in user settings.',
  returns: '`{ cluster, server }`',
  effect: 'read',
  menus: onViewTitle(CLUSTERS_VIEW, 2),
  params: { cluster: newCluster },
  run: async ({ cluster: { alias, server, fields } }, call) => {
    await saveCluster(call.services, alias, server, fields);
    return { cluster: alias, server };
  },
  show: async (_added, { cluster: { alias, identity } }, { services }) => {
    notify('info', `Added ${alias}${identity ? `: ${identity}` : ''}.`);
    // It is added whatever comes of this, and its rows say what is wrong or missing.
    if (identity) await askForOwnNamespace(services, alias).catch(() => undefined);
  },
});

async function configuredAliases({ services }: Call): Promise<AliasInfo[]> {
  const aliases = await services.clusters.connections.aliases();
  return aliases.filter(({ origin }) => origin === 'settings');
}

function notConfigured(what: string): never {
  throw new OpsError('NotFound', `kubeops.clusters has no ${what}.`, {
    hint: 'Kube Ops removes nothing from a kubeconfig. To hide its contexts, turn kubeops.showContexts off.',
  });
}

const configuredCluster = askable<AliasInfo>({
  args: [{ ...clusterArg, doc: 'An alias in `kubeops.clusters`.' }],
  given: async (call) => {
    const alias = call.given(clusterArg) ?? call.subjects[0]?.cluster;
    if (alias === undefined) return undefined;
    return (
      (await configuredAliases(call)).find((info) => info.alias === alias) ??
      notConfigured(`"${alias}"`)
    );
  },
  ask: async (call) => {
    const choices = (await configuredAliases(call)).map((value) => ({
      label: value.alias,
      description: value.server,
      value,
    }));
    if (choices.length === 0) notConfigured('entries');
    return pick(choices, { title: call.title, placeholder: 'Cluster' });
  },
});

export const removeCluster = command({
  id: 'removeCluster',
  palette: '!kubeops.noClusters',
  title: 'Remove Cluster…',
  summary:
    'Removes an alias from settings and forgets its stored credential. A protected one can only be removed by hand.',
  returns: 'nothing',
  effect: 'read',
  menus: onRows({ on: ['cluster'], state: 'configured', section: 'danger' }),
  params: { info: configuredCluster },
  run: ({ info: { alias, protection } }, { services }) => {
    if (protection === 'none') return forgetCluster(services, alias);
    throw new OpsError(
      'Protected',
      `"${alias}" is protected, and removing it could remove that protection.`,
      {
        hint: 'Use Remove Cluster in its menu.',
      },
    );
  },
  interact: async ({ info: { alias, protection } }, { services }) => {
    await confirm(`Remove "${alias}" from Kube Ops?`, 'Remove', [
      'Its settings and its stored credential are deleted. Nothing changes on the cluster.',
      ...(protection === 'none'
        ? []
        : ['Any protection that this entry gives the server ends with it.']),
    ]);
    await forgetCluster(services, alias);
    announce(`Removed ${alias}`);
  },
});
