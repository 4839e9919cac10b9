import * as vscode from 'vscode';
import { showFolderDrift, type FolderDrift } from '../../editor/drift/folder-drift';
import { projectOf } from '../../editor/manifests/project-host';
import { answersTo } from '../../editor/ui/answers';
import { pick } from '../../editor/ui/prompts';
import {
  groupBy,
  loadBatch,
  OpsError,
  reasonOf,
  readSyncStatuses,
  targetsOf,
  type Manifest,
  type SyncStatus,
} from '../../ops';
import {
  argsOf,
  callOf,
  clusterParam,
  command,
  namespaceArg,
  type Call,
  type Param,
} from '../framework';
import { namesCluster, placingOf } from '../manifests/batch';
import { inputParam, readCallInput } from '../manifests/input';

interface Folder extends Pick<FolderDrift, 'faults'> {
  readonly manifests: readonly Manifest[];
}

const folderParam: Param<Folder> = {
  args: [
    ...argsOf(inputParam, clusterParam),
    { ...namespaceArg, doc: 'The namespace for objects that have none.' },
  ],
  async resolve(call) {
    const faults = new Map<string, OpsError>();
    const manifests = await readCallInput(await aboutFolder(call), (error, file) =>
      faults.set(file, error),
    );
    return { manifests, faults };
  },
};

/** From the palette it is about a workspace folder, and not the active editor. */
async function aboutFolder(call: Call): Promise<Call> {
  const { source, manifest } = call.args;
  if (!call.interactive || call.uris.length > 0 || (source ?? manifest)) return call;
  const folders = (vscode.workspace.workspaceFolders ?? []).map(({ name, uri }) => ({
    label: name,
    value: uri,
  }));
  const [first] = folders;
  if (!first) throw new OpsError('InvalidArgument', 'No folder is open.');
  const answers = answersTo(call.services, 'folder');
  const folder =
    folders.length > 1 ? await pick(folders, { title: call.title, answers }) : first.value;
  return callOf(call.services, call, { ...call, uris: [folder] });
}

/** Each file is compared with its own target, unless the call names a cluster. */
async function checkEach(call: Call, manifests: readonly Manifest[]): Promise<SyncStatus[]> {
  const placing = { ...placingOf(call), allowUnserved: true };
  const targetOf = targetsOf(placing, namesCluster(call) ? [] : manifests);
  const syncStatuses = new Map<Manifest, SyncStatus>();
  const onFault = (error: OpsError, manifest: Manifest) =>
    syncStatuses.set(manifest, { manifest, state: 'unknown', error });
  for (const source of groupBy(manifests, (each) => targetOf(each)?.cluster).values()) {
    const request = { ...placing, source, onFault };
    const { cluster, objects } = await loadBatch(projectOf(call.services), request, call.signal);
    let done = 0;
    const checked = await call.work(`Checking for drift on ${cluster.alias}`, (signal, report) =>
      readSyncStatuses(cluster, objects, signal, () =>
        report(`${++done} of ${objects.length}`, 100 / objects.length),
      ),
    );
    for (const each of checked) syncStatuses.set(each.manifest, each);
  }
  return manifests.flatMap((manifest) => syncStatuses.get(manifest) ?? []);
}

async function check(call: Call, { manifests, faults }: Folder): Promise<FolderDrift> {
  if (manifests.length + faults.size === 0)
    throw new OpsError('InvalidManifest', 'The input contains no objects.');
  return { syncStatuses: await checkEach(call, manifests), faults };
}

function toResult({ syncStatuses, faults }: FolderDrift) {
  const objects = syncStatuses.map((syncStatus) => {
    const { ref, manifest, state } = syncStatus;
    const result = { ref, file: manifest.document.source.file, state };
    if (syncStatus.state === 'unknown') return { ...result, error: reasonOf(syncStatus.error) };
    const fields = syncStatus.drift.fields.map(({ name, note }) => ({ field: name, note }));
    const added = syncStatus.drift.added.map(({ pointer, manager }) => ({
      path: pointer,
      manager,
    }));
    return { ...result, fields, added, comparedLocally: syncStatus.drift.refusal !== undefined };
  });
  const files = [...faults].map(([file, { message }]) => ({
    file,
    state: 'unknown',
    error: message,
  }));
  return [...objects, ...files];
}

export const checkDriftCommand = command({
  id: 'checkDrift',
  title: 'Check Folder for Drift',
  summary:
    'Compares manifests with the cluster. Interactively it lists the differences in Problems.',
  returns:
    '`[{ ref, file, state, fields, added, comparedLocally, error }]`, where `state` is `inSync`, `differs`, `absent` or `unknown`. `added` is `[{ path, manager }]`, and lists the fields that were set by hand and are not in the file. A file that cannot be read is `unknown` and has no `ref`',
  effect: 'read',
  menus: [{ menu: 'explorer/context', when: 'explorerResourceIsFolder', group: '6_kubeops@3' }],
  params: { input: folderParam },
  run: async ({ input }, call) => toResult(await check(call, input)),
  interact: async ({ input }, call) => {
    const checked = await check(call, input);
    await showFolderDrift(call.services, checked);
    return toResult(checked);
  },
});
