import { basename, posix } from 'node:path';
import * as vscode from 'vscode';
import { storedSyncs } from '../../editor/develop/stored-syncs';
import { HAS_SYNCS, Syncs } from '../../editor/develop/syncs';
import { announce, leftOutNotes, notify } from '../../editor/ui/notify';
import { ask, choosePaths, pick } from '../../editor/ui/prompts';
import { openFile, workspacePath } from '../../editor/window/local-paths';
import {
  count,
  describeRef,
  describeRefOn,
  logPodOf,
  OpsError,
  POD,
  projectFolderOf,
  refKey,
  refuseIfReadOnly,
  requireObject,
  resolveContainer,
  RESTARTABLE_KINDS,
  workingFolderOf,
  type KubeObject,
  type Permit,
} from '../../ops';
import {
  askable,
  command,
  onRows,
  optional,
  orAsk,
  reading,
  required,
  text,
  type Call,
  type Param,
} from '../framework';
import { commandLine } from '../pods/exec';
import { podOrWorkload as target, runningContainerParam, runningPodParam } from '../pods/params';

/** A read-only cluster is refused before any question. */
const subject: Param<KubeObject> = {
  args: target.args,
  resolve: async (call) => {
    const { cluster, ref } = await call.value(target);
    await refuseIfReadOnly(cluster, `Sync files to ${describeRef(ref)}`);
    return reading(call, { cluster, ref }, requireObject);
  },
};

const container: Param<string> = {
  args: runningContainerParam.args,
  resolve: async (call) => {
    const asked = await call.value(runningContainerParam);
    const pod = await call.value(runningPodParam);
    return resolveContainer(pod.cluster, await reading(call, pod, logPodOf), asked);
  },
};

const permit: Param<Permit> = {
  args: [],
  resolve: async (call) => {
    const { cluster, ref } = await call.value(target);
    return call.services.policy.permit(cluster, 'sync', ref, call.signal);
  },
};

async function lastSyncs(call: Call) {
  const [{ ref }, name] = [await call.value(target), await call.value(container)];
  return storedSyncs(call.services.context).filter(
    (each) => refKey(each.ref) === refKey(ref) && each.container === name,
  );
}

const sourceArg = required(
  'source',
  text,
  'The local folder. A relative path starts at the workspace.',
  async (call) => {
    const [clicked] = call.uris;
    if (clicked?.scheme === 'file') return clicked.fsPath;
    const file = openFile();
    const roots = vscode.workspace.workspaceFolders?.map(({ uri }) => uri.fsPath) ?? [];
    const last = (await lastSyncs(call)).map(({ source }) => source);
    const folders = new Set([...last, file && projectFolderOf(file, roots), ...roots]);
    const choices = [...folders].flatMap((path) =>
      path ? { label: basename(path), description: path, value: path } : [],
    );
    const chosen = await pick([...choices, { label: 'Another Folder…', value: '' }], {
      title: call.title,
      placeholder: 'The folder to sync',
    });
    if (chosen) return chosen;
    const options = {
      title: call.title,
      openLabel: 'Sync',
      canSelectFiles: false,
      canSelectFolders: true,
    };
    return (await choosePaths(options))[0];
  },
);

async function workingFolder(call: Call): Promise<string> {
  const [allowed, name] = [await call.value(permit), await call.value(container)];
  const { ref } = await call.value(runningPodParam);
  return call.work(`Reading ${ref.name}`, (signal) =>
    workingFolderOf({ permit: { ...allowed, ref }, container: name }, signal),
  );
}

const directoryArg = optional(
  'toDirectory',
  text,
  "The folder in the container, which is created if it does not exist. Default: the container's working folder.",
);

const toDirectory = askable({
  args: directoryArg.args,
  given: (call) => call.given(directoryArg),
  ask: async (call) => {
    const source = workspacePath(await call.value(sourceArg));
    const last = (await lastSyncs(call)).find((each) => each.source === source);
    return ask({
      title: call.title,
      prompt: `The folder in the container that gets the files of ${basename(source)}`,
      value: last?.toDirectory ?? (await workingFolder(call)),
      check: (path) => (path ? undefined : 'Type a path.'),
    });
  },
  otherwise: async (call) => {
    const folder = await workingFolder(call);
    if (folder !== '/') return folder;
    throw new OpsError(
      'InvalidArgument',
      '"toDirectory" is required, as the container works in /.',
    );
  },
});

const afterSync = orAsk(
  optional(
    'afterSync',
    commandLine,
    'What to run in a container after its files have changed: a string for `/bin/sh -c`, or a list of arguments.',
  ),
  async ({ title }) =>
    (
      await ask({
        title,
        prompt:
          'A command for /bin/sh to run in each container after its files have changed. Leave it empty for none.',
        placeHolder: 'kill -HUP 1',
      })
    ).trim() || undefined,
);

export const sync = command({
  id: 'sync',
  title: 'Sync Folder on Save…',
  icon: 'sync',
  summary: 'Copies a folder into every pod of a workload, and then copies each change.',
  returns:
    '`{ id, files, sent }` after the first copy: how many files are synced, and how many of them had to be sent. `warnings` says what was left out or went wrong, if anything',
  effect: 'access',
  menus: [
    ...onRows({
      kinds: [...RESTARTABLE_KINDS, POD],
      needs: 'exec',
      section: 'access',
      order: 8,
      develop: true,
    }),
    { menu: 'explorer/context', when: 'explorerResourceIsFolder', group: '6_kubeops@5' },
  ],
  params: { subject, container, source: sourceArg, toDirectory, afterSync, permit },
  run: async ({ source, toDirectory, ...request }, call) => {
    const asked = {
      ...request,
      source: workspacePath(source),
      toDirectory: posix.join(toDirectory, '.'),
    };
    const started = await call.work(
      `Syncing ${basename(asked.source)} to ${describeRefOn(request.permit.ref)}`,
      (signal) => call.services.use(Syncs).start(asked, signal),
    );
    const {
      id,
      sent,
      state,
      request: { folder },
    } = started;
    const warnings = [
      ...leftOutNotes(folder.skipped),
      ...(state.type === 'failed' && !call.interactive ? state.reasons : []),
    ];
    return {
      id,
      files: folder.files.size,
      sent: sent.size,
      ...(warnings.length > 0 && { warnings }),
    };
  },
  show: ({ files, sent, warnings }, { permit }) => {
    const summary = `Sent ${sent} of ${count(files, 'file')} to ${describeRefOn(permit.ref)}`;
    if (warnings) notify('warning', `${summary}. ${warnings.join(' ')}`);
    else announce(summary);
  },
});

export const stopSync = command({
  id: 'stopSync',
  title: 'Stop Folder Sync',
  icon: 'sync-ignored',
  summary:
    'Stops copying a folder into pods. Its files stay in each container until that restarts.',
  returns: '`{ id }`',
  effect: 'read',
  palette: HAS_SYNCS,
  params: {
    id: required('id', text, 'The id that `sync` returned.', ({ services, title }) => {
      const choices = services.use(Syncs).all.map(({ id, request }) => ({
        label: describeRefOn(request.permit.ref),
        description: `${request.folder.path} to ${request.toDirectory}`,
        value: id,
      }));
      const [first] = choices;
      if (!first) throw new OpsError('NotFound', 'No folder is being synced.');
      return choices.length === 1 ? first.value : pick(choices, { title });
    }),
  },
  run: ({ id }, { services }) => {
    services.use(Syncs).stop(id);
    return { id };
  },
  show: () => announce('Stopped the sync. Its files stay until each container restarts'),
});
