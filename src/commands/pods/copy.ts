import { existsSync, statSync } from 'node:fs';
import { basename, dirname, join, posix } from 'node:path';
import { answersTo } from '../../editor/ui/answers';
import { openFile, workspacePath } from '../../editor/window/local-paths';
import { announce, leftOutNotes, notify } from '../../editor/ui/notify';
import { ask, choosePaths, confirm, pick, type Report } from '../../editor/ui/prompts';
import {
  copyFrom as download,
  copyTo as upload,
  count,
  listSome,
  POD,
  statRemoteFile,
  throwIfAborted,
  workingFolderOf,
  type ContainerAccess,
  type CopyOptions,
  type CopyResult,
  type FileKind,
} from '../../ops';
import { ClustersView } from '../../tree/clusters-view';
import { fileOfNode, fileTrait } from '../../tree/files';
import { CLUSTERS_VIEW } from '../../tree/view-ids';
import { command, onRows, required, ROW_MENU, text, type Call, type Menu } from '../framework';
import { containerParam, containerAccessParam } from './params';

const REPORT_MS = 200;
const RESULT =
  '`{ files, bytes }`. It also has `skipped` if files were left out, and `changed` if files changed during the copy';

const copying = containerAccessParam('copy');

function onFiles(kinds: readonly FileKind[], group: string): Menu {
  const when = `view == ${CLUSTERS_VIEW} && viewItem =~ /${kinds.map(fileTrait).join('|')}/`;
  return { menu: ROW_MENU, when, group };
}

function onContainers(order: number): Menu[] {
  return onRows({
    on: ['object', 'container'],
    kinds: [POD],
    needs: 'exec',
    section: 'access',
    order,
    more: true,
  });
}

/** The path of the clicked row, if `check` finds nothing wrong with it. */
async function askRemotePath(
  call: Call,
  prompt: string,
  propose: () => string | Promise<string>,
  check = (path: string): string | undefined => (path ? undefined : 'Type a path.'),
): Promise<string> {
  const clicked = fileOfNode(call.rows[0]?.node);
  if (clicked && !check(clicked.path)) return clicked.path;
  return ask({
    title: call.title,
    prompt,
    value: await propose(),
    check,
    answers: answersTo(call.services, prompt, (await call.value(copying)).container),
  });
}

async function workingFolder(call: Call): Promise<string> {
  const entry = await call.value(copying);
  return call.work(`Reading ${entry.permit.ref.name}`, (signal) => workingFolderOf(entry, signal));
}

function confirmOver(destination: string, isMerge: boolean): Promise<void> {
  if (!isMerge) return confirm(`Replace ${destination}?`, 'Replace');
  return confirm(`Merge into ${destination}?`, 'Merge', [
    'Files of the same name are replaced, and the others stay.',
  ]);
}

function isLocalFolder(path: string): boolean {
  return statSync(path, { throwIfNoEntry: false })?.isDirectory() ?? false;
}

async function askLocalPath(title: string, openLabel: string, folder: boolean): Promise<string> {
  const [path] = await choosePaths({
    title,
    openLabel,
    canSelectFiles: !folder,
    canSelectFolders: folder,
  });
  return path;
}

async function askWhatToCopy({ title }: Call): Promise<string> {
  const file = openFile();
  const choices = [
    ...(file ? [{ label: basename(file), description: dirname(file), value: () => file }] : []),
    // On Windows and Linux one dialog cannot offer both.
    { label: 'A File…', value: () => askLocalPath(title, 'Copy', false) },
    { label: 'A Folder…', value: () => askLocalPath(title, 'Copy', true) },
  ];
  return (
    await pick<() => string | Promise<string>>(choices, { title, placeholder: 'What to copy' })
  )();
}

export const copyToCommand = command({
  id: 'copyTo',
  title: 'Copy to Container…',
  icon: 'cloud-upload',
  summary: 'Copies a file or a folder into a container.',
  returns: RESULT,
  effect: 'access',
  menus: [...onContainers(4), onFiles(['folder'], 'copy@2')],
  params: {
    container: containerParam,
    from: required(
      'from',
      text,
      'A local file or folder. A relative path starts at the workspace.',
      askWhatToCopy,
    ),
    toDirectory: required(
      'toDirectory',
      text,
      'The folder in the container. It is created if it does not exist.',
      (call) => askRemotePath(call, 'Folder in the container', () => workingFolder(call)),
    ),
  },
  run: async ({ from, toDirectory }, call) => {
    const source = workspacePath(from);
    const entry = await call.value(copying);
    const { cluster, name } = entry.permit.ref;
    return call.work(`Copying ${basename(source)} to ${name} on ${cluster}`, (signal, report) =>
      upload(entry, { from: source, toDirectory, signal, onProgress: throttled(report) }),
    );
  },
  interact: async ({ from, toDirectory }, call, run) => {
    const destination = posix.join(toDirectory, basename(workspacePath(from)));
    const entry = await call.value(copying);
    const { cluster, name } = entry.permit.ref;
    const kind = await call.work(`Looking at ${destination}`, (signal) =>
      kindIn(entry, destination, signal),
    );
    // A folder over a file, or a file over a folder, is refused by the copy itself.
    if (kind && (kind === 'folder') === isLocalFolder(workspacePath(from)))
      await confirmOver(`${destination} in ${name} on ${cluster}`, kind === 'folder');
    const result = await run();
    present(result, `${destination} in ${name}`);
    if (fileOfNode(call.rows[0]?.node)) call.services.use(ClustersView).tree.reload(call.rows[0]);
    return result;
  },
});

/** Whatever else is wrong, the copy itself will say. */
async function kindIn(
  entry: ContainerAccess,
  path: string,
  signal: AbortSignal,
): Promise<FileKind | undefined> {
  const stat = await statRemoteFile(entry, path, signal).catch(() => {
    throwIfAborted(signal);
    return undefined;
  });
  return stat?.kind;
}

export const copyFromCommand = command({
  id: 'copyFrom',
  title: 'Copy from Container…',
  icon: 'cloud-download',
  summary: 'Copies a file or a folder out of a container.',
  returns: RESULT,
  effect: 'access',
  menus: [...onContainers(5), onFiles(['folder', 'file'], 'copy@1')],
  params: {
    container: containerParam,
    from: required('from', text, 'A file or folder in the container.', (call) =>
      askRemotePath(
        call,
        'File or folder in the container',
        () => '/',
        (path) => (posix.basename(path) ? undefined : 'Name a file or a folder below /.'),
      ),
    ),
    toDirectory: required(
      'toDirectory',
      text,
      'The local folder. It is created if it does not exist.',
      ({ title }) => askLocalPath(title, 'Copy Here', true),
    ),
  },
  run: async ({ from, toDirectory }, call) => {
    const folder = workspacePath(toDirectory);
    const entry = await call.value(copying);
    return call.work(`Copying ${from} from ${entry.permit.ref.name}`, (signal, report) =>
      download(entry, { from, toDirectory: folder, signal, onProgress: throttled(report) }),
    );
  },
  interact: async ({ from, toDirectory }, _call, run) => {
    const name = posix.basename(from);
    const destination = join(workspacePath(toDirectory), name);
    if (name && existsSync(destination)) await confirmOver(destination, isLocalFolder(destination));
    const result = await run();
    present(result, destination);
    return result;
  },
});

export const refreshFiles = command({
  id: 'refreshFiles',
  title: 'Refresh Folder',
  icon: 'refresh',
  effect: 'read',
  palette: false,
  menus: [onFiles(['folder'], 'inline'), onFiles(['folder'], 'view')],
  params: {},
  run: (_values, { rows, services }) => services.use(ClustersView).tree.reload(rows[0]),
});

function size(bytes: number): string {
  return bytes < 1e5 ? count(bytes, 'byte') : `${(bytes / 1e6).toFixed(1)} MB`;
}

function throttled(report: Report): CopyOptions['onProgress'] {
  let reported = { at: 0, bytes: 0 };
  return (bytes, total) => {
    if (Date.now() - reported.at < REPORT_MS) return;
    if (total) report(`${size(bytes)} of ${size(total)}`, (100 * (bytes - reported.bytes)) / total);
    else report(size(bytes));
    reported = { at: Date.now(), bytes };
  };
}

function present({ files, bytes, skipped, changed }: CopyResult, destination: string): void {
  const summary = `Copied ${count(files, 'file')} (${size(bytes)}) to ${destination}`;
  const caveats = [
    ...leftOutNotes(skipped),
    changed && `Changed while it was read: ${listSome(changed, 3)}.`,
  ].filter(Boolean);
  if (caveats.length > 0) notify('warning', `${summary}. ${caveats.join(' ')}`);
  else announce(summary);
}
