import { posix } from 'node:path';
import * as vscode from 'vscode';
import { ContainerFiles, fileUri, type FileAddress } from '../editor/pods/container-files';
import { inListingOrder, listRemoteFiles, POD, type FileKind, type RemoteFile } from '../ops';
import { branchOf, loadingBranch, noteNode, Pager } from './branches';
import type { Branch, TreeNode } from './node';
import type { TreeScope } from './scope';

const ICONS: Record<FileKind, [real: string, link: string]> = {
  folder: ['symbol-folder', 'file-symlink-directory'],
  file: ['symbol-file', 'file-symlink-file'],
  other: ['plug', 'plug'],
};

export const fileTrait = (kind: FileKind) => `;remote-${kind};`;

interface FileNode extends TreeNode {
  readonly file: { readonly path: string; readonly kind: FileKind };
}

/** What a row stands for, if it is one of a container's files or folders. */
export function fileOfNode(node: TreeNode | undefined): FileNode['file'] | undefined {
  return (node as Partial<FileNode> | undefined)?.file;
}

/** Nothing runs in the container until this row is expanded. */
export function filesNode(scope: TreeScope, place: Omit<FileAddress, 'path'>): TreeNode {
  const root = fileNode(
    scope,
    { ...place, path: '/' },
    { name: 'Files', kind: 'folder', isLink: false },
  );
  return { ...root, icon: new vscode.ThemeIcon('files') };
}

function fileNode(
  scope: TreeScope,
  address: FileAddress,
  { name, kind, isLink }: RemoteFile,
): FileNode {
  const { cluster, namespace, pod, container, path } = address;
  const open = async () =>
    vscode.commands.executeCommand('vscode.open', await fileUri(scope.cluster, address));
  return {
    key: `${kind} ${name}`,
    label: name,
    icon: new vscode.ThemeIcon(ICONS[kind][isLink ? 1 : 0]),
    traits: fileTrait(kind),
    subject: { cluster, type: POD, namespace, name: pod, container },
    file: { path, kind },
    activate: kind === 'file' ? open : undefined,
    expand: kind === 'folder' ? (changed) => folderBranch(scope, address, changed) : undefined,
  };
}

function folderBranch(scope: TreeScope, address: FileAddress, changed: () => void): Branch {
  return loadingBranch(changed, async (signal) => {
    const entry = await scope.services.use(ContainerFiles).entryFor(address);
    const files = inListingOrder(await listRemoteFiles(entry, address.path, signal));
    const pager = new Pager(changed);
    const toNode = (file: RemoteFile) =>
      fileNode(scope, { ...address, path: posix.join(address.path, file.name) }, file);
    return branchOf(() => (files.length > 0 ? pager.page(files, toNode) : [noteNode('Empty')]));
  });
}
