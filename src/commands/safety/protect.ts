import * as vscode from 'vscode';
import { OpenSessions } from '../../editor/pods/open-sessions';
import { announce } from '../../editor/ui/notify';
import { confirm, pick } from '../../editor/ui/prompts';
import { PROTECTION_ICONS, saveProtection } from '../../editor/safety/protection';
import { PROTECTION_WORDS } from '../../editor/ui/text';
import { OpsError, type AliasInfo, type Protection } from '../../ops';
import {
  aliasParam,
  clusterArg,
  command,
  oneOf,
  onRows,
  required,
  type Call,
  type Param,
} from '../framework';

/** From the strictest down. */
const LEVELS: readonly { value: Protection; label: string; detail: string }[] = [
  {
    value: 'readOnly',
    label: 'Read-Only',
    detail: 'Refuse every change, terminal, copy and port-forward.',
  },
  {
    value: 'confirm',
    label: 'Confirm',
    detail: 'Ask before every change, terminal, copy and port-forward.',
  },
  { value: 'none', label: 'None', detail: 'Ask only before a destructive change.' },
];

const permissiveness = (level: Protection) => LEVELS.findIndex(({ value }) => value === level);

/** It opens no connection, so a cluster can be protected before it is first touched. */
const info: Param<AliasInfo> = {
  args: clusterArg.args,
  resolve: async (call) => {
    const alias = await call.value(aliasParam);
    const found = (await call.services.clusters.connections.aliases()).find(
      (each) => each.alias === alias,
    );
    if (!found) throw new OpsError('InvalidConfig', `There is no cluster "${alias}".`);
    return found;
  },
};

const level = required(
  'protection',
  oneOf('readOnly', 'confirm', 'none'),
  '`readOnly`, `confirm` or `none`. A call with arguments can only tighten it.',
  async (call) => {
    const { alias, protection } = await call.value(info);
    const choices = LEVELS.map((choice) => ({
      ...choice,
      description: choice.value === protection ? 'current' : undefined,
      iconPath: new vscode.ThemeIcon(PROTECTION_ICONS[choice.value]),
    }));
    return pick(choices, {
      title: `Protect ${alias}`,
      placeholder: 'The level applies to every context with the same server',
    });
  },
);

export const protectCluster = command({
  id: 'protectCluster',
  palette: '!kubeops.noClusters',
  title: 'Protect Cluster…',
  icon: 'shield',
  summary: "Sets the protection of a cluster's server in settings.",
  returns: 'nothing',
  effect: 'read',
  menus: onRows({ on: ['cluster'], section: 'change' }),
  params: { info, level },
  run: ({ info, level }, call) => {
    if (permissiveness(level) <= permissiveness(info.protection))
      return setLevel(call, info, level);
    throw new OpsError('Protected', `No argument can lower the protection of ${info.alias}.`, {
      cluster: info.alias,
      hint: 'Use Protect Cluster in its menu.',
    });
  },
  interact: async ({ info, level }, call) => {
    const { alias, server = alias, protection } = info;
    if (permissiveness(level) > permissiveness(protection)) {
      await confirm(`Lower the protection of ${alias}?`, `Lower on ${alias}`, [
        `This applies to every alias of ${server}.`,
      ]);
    }
    const sessions = level === 'readOnly' && call.services.use(OpenSessions).describeOn(server);
    if (sessions)
      await confirm(`Make ${alias} read-only?`, 'Make Read-Only', [`This closes ${sessions}.`]);
    await setLevel(call, info, level);
    announce(`${alias} is ${PROTECTION_WORDS[level] ?? 'not protected'}`);
  },
});

async function setLevel({ services }: Call, info: AliasInfo, level: Protection): Promise<void> {
  const { connections } = services.clusters;
  await saveProtection(info, await connections.aliases(), level);
  const saved = (await connections.aliases()).find(({ alias }) => alias === info.alias);
  if (!saved || saved.protection === level) return;
  throw new OpsError(
    'InvalidConfig',
    `The protection of ${info.alias} is still "${saved.protection}".`,
    {
      hint: 'Another settings file sets it. Search the settings for "protection".',
    },
  );
}
