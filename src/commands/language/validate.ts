import { join } from 'node:path';
import * as vscode from 'vscode';
import { chartDocumentOf } from '../../editor/charts/chart-documents';
import { usersHelm } from '../../editor/helm/program';
import { WorkspaceFiles } from '../../editor/language/workspace-files';
import { usersKustomize } from '../../editor/manifests/kustomize';
import { uriOf } from '../../editor/manifests/open-manifests';
import { isUrl, validateChart, validateInput, type Cluster, type Situation } from '../../ops';
import { argsOf, clusterParam, command, flag, namespaceArg, type Param } from '../framework';
import { unreadInputParam } from '../manifests/input';
import { valueFilesArg } from '../releases/params';

const offline = flag(
  'offline',
  "Use the bundled schemas and the workspace's CRDs, and ask no cluster.",
);

const unlessOffline: Param<Cluster | undefined> = {
  args: argsOf(clusterParam, offline),
  resolve: async (call) => ((await call.value(offline)) ? undefined : call.value(clusterParam)),
};

export const validateManifest = command({
  id: 'validateManifest',
  title: 'Validate Manifest',
  summary:
    "Runs the editor's [checks](writing.md#checks) on manifests or on a [chart](charts.md). The manifests are not sent to the cluster.",
  returns: '`[{ severity, message, file, line }]`. `severity` is `error`, `warning` or `hint`',
  effect: 'read',
  palette: false,
  params: {
    input: unreadInputParam,
    cluster: unlessOffline,
    namespace: namespaceArg,
    valueFiles: valueFilesArg("With a chart's folder as `source`: its values files."),
  },
  run: async ({ input, valueFiles = [], ...target }, { services, signal }) => {
    const files = services.use(WorkspaceFiles);
    await files.workspace.whenFilled;
    const paths = [
      ...(input.paths ?? []),
      ...(input.texts ?? []).flatMap(({ file }) => file ?? []),
    ];
    for (const path of paths.filter((each) => !isUrl(each))) await files.learnRoleOf(uriOf(path));
    const checkChart = (folder: string, { workspace, lookups }: Omit<Situation, 'role'>) => {
      const own = chartDocumentOf(services, vscode.Uri.file(join(folder, 'Chart.yaml')));
      const { release = 'preview', namespace = 'default' } = own ?? {};
      const installed = { release, namespace: target.namespace ?? namespace, valueFiles };
      const check = { ...installed, helm: usersHelm(folder), unsaved: new Map(), lookups };
      return validateChart(folder, check, workspace, signal);
    };
    const validation = { ...target, workspace: files.workspace, checkChart };
    return validateInput({ ...input, ...usersKustomize() }, validation, signal);
  },
});
