import * as vscode from 'vscode';
import {
  abortable,
  namespaceOf,
  OpsError,
  withResources,
  type Ref,
  type ResourceEdit,
} from '../../ops';
import { WorkspaceFiles } from '../language/workspace-files';
import { rangeOf, sourceOf, uriOf } from '../manifests/open-manifests';
import { FileTargets } from '../manifests/targets';
import type { Services } from '../window/services';

type ContainerEdit = ResourceEdit & { readonly container: string };

/** The workspace's files that have the workload and can take the edit, but none that is meant for another place. */
export async function filesTaking(
  services: Services,
  ref: Ref,
  edit: ContainerEdit,
  signal: AbortSignal,
): Promise<vscode.Uri[]> {
  const { workspace } = services.use(WorkspaceFiles);
  await abortable(Promise.resolve(workspace.whenFilled), signal);
  const files = new Map<string, vscode.Uri>();
  for (const { source, object } of workspace.named(ref)) {
    if (!source.file) continue;
    const uri = uriOf(source.file);
    const target = services.use(FileTargets).of(uri);
    const namespace = namespaceOf(object) ?? target?.namespace ?? ref.namespace;
    if ((target && target.cluster !== ref.cluster) || namespace !== ref.namespace) continue;
    const edited = await withResources(source, ref, edit, signal);
    if (edited !== undefined && edited !== source.text) files.set(source.file, uri);
  }
  return [...files.values()];
}

/** Shows the file with the edit made and not saved, as a save may apply it. */
export async function editResourcesIn(
  uri: vscode.Uri,
  ref: Ref,
  edit: ContainerEdit,
  signal: AbortSignal,
): Promise<void> {
  const editor = await vscode.window.showTextDocument(uri, { preview: false });
  const { document } = editor;
  const [source, version] = [sourceOf(document), document.version];
  const text = await withResources(source, ref, edit, signal);
  if (text !== undefined && document.version === version) {
    const { start, tail } = sharedEnds(source.text, text);
    const old = rangeOf(document, { start, end: source.text.length - tail });
    if (
      await editor.edit((builder) => builder.replace(old, text.slice(start, text.length - tail)))
    ) {
      editor.selection = new vscode.Selection(old.start, old.start);
      editor.revealRange(old, vscode.TextEditorRevealType.InCenterIfOutsideViewport);
      return;
    }
  }
  const file = vscode.workspace.asRelativePath(uri);
  throw new OpsError('Conflict', `${file} has changed meanwhile, and was left as it is.`);
}

/** How many characters two texts share at their start, and after that at their end. */
function sharedEnds(a: string, b: string) {
  const shortest = Math.min(a.length, b.length);
  let [start, tail] = [0, 0];
  while (start < shortest && a[start] === b[start]) start++;
  while (start + tail < shortest && a.at(-1 - tail) === b.at(-1 - tail)) tail++;
  return { start, tail };
}
