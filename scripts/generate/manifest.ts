import type { Area, Command } from '../../src/commands/framework';
import { DEVELOP_MENU, MORE_MENU, ROW_PLACES } from '../../src/commands/framework/menus';

const ROW_MENUS = [...Object.keys(ROW_PLACES), MORE_MENU, DEVELOP_MENU];
const NOT_READ_ONLY = '!(viewItem =~ /;state=readOnly;/)';
const NOT_SEVERAL = '!(viewItem =~ /;several;/)';

const fullId = ({ id }: Command) => `kubeops.${id}`;

/** The fields of `package.json` that follow from the declarations. */
export function manifestFields(areas: readonly Area[]): object {
  const commands = areas.flatMap((area) => area.commands);
  const settings = areas.flatMap((area) => Object.entries(area.settings ?? {}));
  return {
    activationEvents: [...new Set(areas.flatMap((area) => area.activationEvents ?? []))],
    capabilities: {
      virtualWorkspaces: {
        supported: 'limited',
        description: 'Folders of manifests and kustomize need files on disk.',
      },
      untrustedWorkspaces: {
        supported: 'limited',
        description:
          "A kubeconfig can run programs, so an untrusted workspace's connection settings are ignored. Apply-on-save, kustomize and local runs with a workload's environment are off.",
        restrictedConfigurations: settings
          .filter(([, { restricted }]) => restricted)
          .map(([name]) => name),
      },
    },
    contributes: {
      viewsContainers: {
        activitybar: [{ id: 'kubeops', title: 'Kube Ops', icon: 'media/kubeops.svg' }],
      },
      views: {
        kubeops: areas.flatMap(({ views = [] }) =>
          views.map((view) => ({ initialSize: 1, ...view, icon: 'media/kubeops.svg' })),
        ),
      },
      configuration: areas.flatMap(configurationOf),
      configurationDefaults: Object.fromEntries(
        areas.flatMap((area) => Object.entries(area.configurationDefaults ?? {})),
      ),
      commands: commands.map((command) => ({
        command: fullId(command),
        category: 'Kube Ops',
        title: command.title,
        icon: command.icon && `$(${command.icon})`,
      })),
      keybindings: keybindingsOf(commands),
      menus: menusOf(commands),
      ...otherContributions(areas),
    },
  };
}

function configurationOf({ title, settings }: Area): object[] {
  if (!settings) return [];
  const properties = Object.entries(settings).map(
    ([name, { restricted, ...schema }], order) => [name, { ...schema, order }] as const,
  );
  return [{ title, properties: Object.fromEntries(properties) }];
}

/** A command that acts on a cluster is left out of the palette while there is none. */
function paletteEntry(command: Command): object[] {
  const needsCluster = command.args.some(({ key }) => key === 'connection');
  const when = command.palette ?? (needsCluster ? '!kubeops.noClusters' : undefined);
  return when === undefined ? [] : [{ command: fullId(command), when: String(when) }];
}

function menusOf(commands: readonly Command[]): Record<string, object[]> {
  const menus: Record<string, object[]> = {
    commandPalette: commands.flatMap(paletteEntry),
    ...Object.fromEntries(
      Object.entries(ROW_PLACES).map(([menu, when]) => [
        menu,
        [
          { submenu: DEVELOP_MENU, when, group: '2_access@9' },
          { submenu: MORE_MENU, when, group: '4_edit@9' },
        ],
      ]),
    ),
  };
  for (const command of commands) {
    for (const { menu, when, group, rows } of command.menus ?? []) {
      const guarded = command.effect !== 'read' && ROW_MENUS.includes(menu);
      const isSingle = rows && !command.severalRows;
      (menus[menu] ??= []).push({
        command: fullId(command),
        when: [when, guarded && NOT_READ_ONLY, isSingle && NOT_SEVERAL]
          .filter(Boolean)
          .join(' && '),
        group,
      });
    }
  }
  return menus;
}

function otherContributions(areas: readonly Area[]): Record<string, unknown[]> {
  const merged: Record<string, unknown[]> = {
    submenus: [
      { id: DEVELOP_MENU, label: 'Develop' },
      { id: MORE_MENU, label: 'More' },
    ],
  };
  for (const [point, entries] of areas.flatMap((area) => Object.entries(area.contributes ?? {}))) {
    (merged[point] ??= []).push(...entries);
  }
  return merged;
}

/** Of the commands that share a key on rows, the editor runs the last, so that one names the others. */
function keybindingsOf(commands: readonly Command[]) {
  const all = commands.flatMap((command) =>
    command.keybindings.map((binding) => ({ command: fullId(command), ...binding })),
  );
  return all.map((binding, index) => {
    const orElse = all
      .slice(0, index)
      .filter(({ key, when }) => key === binding.key && when === binding.when)
      .map(({ command }) => command);
    return binding.args && orElse.length > 0
      ? { ...binding, args: { ...binding.args, orElse } }
      : binding;
  });
}
