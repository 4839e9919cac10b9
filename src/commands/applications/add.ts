import { readdir } from 'node:fs/promises';
import { dirname, join, relative, sep } from 'node:path';
import * as vscode from 'vscode';
import { Applications } from '../../editor/applications/applications';
import { pickNamespace } from '../../editor/connection/namespaces';
import { pickCluster } from '../../editor/connection/pick-cluster';
import { ask, choosePaths, pickMany } from '../../editor/ui/prompts';
import {
  APPLICATIONS_SETTING,
  isChart,
  kustomizationIn,
  OpsError,
  releaseNamesFor,
} from '../../ops';
import { ApplicationsView } from '../../tree/applications';
import { APPLICATIONS_VIEW } from '../../tree/view-ids';
import { command, onViewTitle, type Call } from '../framework';

interface Proposal {
  readonly name: string;
  readonly source?: string;
  readonly file?: string;
}

/** From `overlays/*` in or beside the folder, else from `values-*.yaml` in it. */
async function propose(folder: string): Promise<Proposal[]> {
  const namesIn = async (path: string) => (await readdir(path).catch(() => [])).sort();
  const isBase = !isChart(folder) && (await kustomizationIn(folder));
  for (const overlays of [folder, ...(isBase ? [dirname(folder)] : [])].map((at) =>
    join(at, 'overlays'),
  )) {
    const found: Proposal[] = [];
    for (const name of await namesIn(overlays))
      if (await kustomizationIn(join(overlays, name)))
        found.push({ name, source: join(overlays, name) });
    if (found.length > 0) return found;
  }
  return (await namesIn(folder)).flatMap((file) => {
    const [, name] = /^values[-.](.+)\.ya?ml$/.exec(file) ?? [];
    return name ? { name, file: join(folder, file) } : [];
  });
}

const GENERIC_FOLDER =
  /^\.?(k8s|kube(rnetes)?|kustomize|manifests?|deploy(ments?)?|base|overlays|charts?|helm)$/i;

/** The nearest folder whose name says more than that it holds manifests. */
function proposedName(folder: string, home: vscode.WorkspaceFolder): string {
  const names = relative(home.uri.fsPath, folder).split(sep);
  return names.findLast((name) => name && !GENERIC_FOLDER.test(name)) ?? home.name;
}

async function chooseEnvironments({ title }: Call, folder: string): Promise<Proposal[]> {
  const proposals = await propose(folder);
  const choices = proposals.map((value) => ({
    label: value.name,
    description: vscode.workspace.asRelativePath(value.source ?? value.file ?? ''),
    picked: true,
    value,
  }));
  const ticked =
    choices.length > 0
      ? await pickMany(choices, {
          title,
          placeholder: 'Choose the environments of the application',
        })
      : [];
  if (ticked.length > 0) return ticked;
  const check = (text: string) =>
    /[^\s,]/.test(text) ? undefined : 'Enter at least one environment.';
  const typed = await ask({
    title,
    prompt: 'The names of the environments, separated by commas',
    value: 'dev',
    check,
  });
  return [...new Set(typed.match(/[^\s,]+/g))].map((name) => ({ name }));
}

export const addApplication = command({
  id: 'addApplication',
  title: 'Add Application…',
  icon: 'add',
  summary: "Asks for a folder's environments, and writes them to `kubeops.applications`.",
  effect: 'read',
  menus: [
    ...onViewTitle(APPLICATIONS_VIEW, 1),
    { menu: 'explorer/context', when: 'explorerResourceIsFolder', group: '6_kubeops@4' },
  ],
  params: {},
  run: async (_values, call) => {
    const { services, title } = call;
    const folder =
      call.uris[0]?.fsPath ??
      (await choosePaths({ title, canSelectFolders: true, canSelectFiles: false }))[0];
    const home = vscode.workspace.getWorkspaceFolder(vscode.Uri.file(folder));
    if (!home) throw new OpsError('InvalidArgument', `${folder} is not in the workspace.`);
    const written = (path?: string) =>
      path && (relative(home.uri.fsPath, path).replaceAll(sep, '/') || '.');
    const taken = services.use(Applications).all.map(({ name }) => name);
    const name = await ask({
      title,
      prompt: 'The name of the application',
      value: proposedName(folder, home),
      check: (text) =>
        !text.trim()
          ? 'Enter a name.'
          : taken.includes(text)
            ? 'An application with this name already exists.'
            : undefined,
    });
    const environments: Record<string, object> = {};
    const places = new Map<string, string>();
    for (const { name: environment, source, file } of await chooseEnvironments(call, folder)) {
      const about = `${title}: where does ${environment} go?`;
      const cluster = await pickCluster(services, about);
      const opened = await services.clusters.open(cluster);
      const namespace = await pickNamespace(services, opened, about);
      // Two aliases may mean one server.
      places.set(environment, `${opened.connection.server} ${namespace}`);
      const inputs =
        file && (isChart(folder) ? { values: [written(file)] } : { variables: written(file) });
      environments[environment] = { cluster, namespace, source: written(source), ...inputs };
    }
    for (const [environment, release] of isChart(folder) ? releaseNamesFor(name, places) : [])
      environments[environment] = { ...environments[environment], release };
    const settings = vscode.workspace.getConfiguration(undefined, home.uri);
    const others = settings.inspect<object>(APPLICATIONS_SETTING)?.workspaceFolderValue;
    const all = { ...others, [name]: { source: written(folder), environments } };
    await settings.update(APPLICATIONS_SETTING, all, vscode.ConfigurationTarget.WorkspaceFolder);
    await services.use(ApplicationsView).tree.focus();
  },
});
