import * as vscode from 'vscode';
import type { ArgumentsOf } from '../../../types/commands';
import { groupBy, valueAt, type Manifest } from '../../ops';
import { commandLink } from '../ui/notify';
import type { Services } from '../window/services';
import { fileOf, MANIFEST_SELECTOR, OpenManifests } from './open-manifests';
import { describeTarget, shownTarget, type ShownTarget } from './shown-target';
import { FileTargets } from './targets';

/** Apply, Diff and Reveal over each document of a manifest. */
export class ManifestLenses implements vscode.CodeLensProvider, vscode.Disposable {
  readonly onDidChangeCodeLenses: vscode.Event<void>;
  readonly #registration: vscode.Disposable;

  constructor(private readonly services: Services) {
    this.onDidChangeCodeLenses = services.use(FileTargets).onDidChange;
    this.#registration = vscode.languages.registerCodeLensProvider(MANIFEST_SELECTOR, this);
  }

  async provideCodeLenses(document: vscode.TextDocument): Promise<vscode.CodeLens[]> {
    if (!vscode.workspace.getConfiguration('kubeops', document).get<boolean>('codeLens')) return [];
    const open = await this.services.use(OpenManifests).read(document);
    if (!open) return [];
    const target = await shownTarget(this.services, document.uri);
    if (target?.isPartOfBuild) return [];
    const file = { source: fileOf(document.uri), cluster: target?.cluster };
    if (open.type === 'large') return lensesAt(0, file, actions(target, undefined));
    if (open.type === 'generator') {
      return lensesAt(0, file, [
        ...actions(target, target?.namespace),
        ['Preview', 'previewRendered'],
      ]);
    }
    // The items of a List share one set of lenses.
    return [...groupBy(open.manifests, (each) => each.document).values()].flatMap((manifests) => {
      const [{ document: span }] = manifests;
      const lines: [number, number] = [
        lensLine(document, manifests[0]) + 1,
        document.positionAt(span.end - 1).line + 1,
      ];
      const namespaces = new Set(manifests.map((each) => namespaceOf(each) ?? target?.namespace));
      const [namespace] = namespaces.size === 1 ? namespaces : [];
      const reveal: Action[] = manifests.length === 1 ? [['Reveal in tree', 'revealManifest']] : [];
      return lensesAt(lines[0] - 1, { ...file, lines }, [...actions(target, namespace), ...reveal]);
    });
  }

  dispose(): void {
    this.#registration.dispose();
  }
}

type Action = readonly [title: string, id: 'apply' | 'diff' | 'previewRendered' | 'revealManifest'];

function actions(target: ShownTarget | undefined, namespace: string | undefined): Action[] {
  if (!target) {
    return [
      ['Apply…', 'apply'],
      ['Diff…', 'diff'],
    ];
  }
  const label = describeTarget(target, namespace);
  if (target.alias?.protection === 'readOnly') return [[`Diff with ${label}`, 'diff']];
  return [
    [`Apply to ${label}`, 'apply'],
    ['Diff', 'diff'],
  ];
}

function lensesAt(
  line: number,
  args: ArgumentsOf<'apply'>,
  list: readonly Action[],
): vscode.CodeLens[] {
  const range = new vscode.Range(line, 0, line, 0);
  return list.map(([title, id]) => new vscode.CodeLens(range, commandLink(title, id, args)));
}

function namespaceOf({ object }: Manifest): string | undefined {
  const namespace = valueAt(object, ['metadata', 'namespace']);
  return typeof namespace === 'string' && namespace ? namespace : undefined;
}

/** The first line of a manifest's document that is neither blank nor a comment, counted from 0. */
export function lensLine(document: vscode.TextDocument, { document: span }: Manifest): number {
  const offset = span.source.text.slice(span.start, span.end).search(/^[ \t]*[^\s#]/m);
  return document.positionAt(span.start + Math.max(0, offset)).line;
}
