import type { Span } from '../manifest';
import { groupKind, timeSlicer } from '../model';
import { namespaceOf } from '../relations';
import { bundled } from '../schema';
import { NAME, objectName } from './contents';
import { piecesIn } from './pieces';
import { headOfNode, nodeAt, objectsInPiece } from './places';
import type { Workspace, WorkspaceObject } from './workspace';

interface OutlineEntry extends Span {
  /** `Deployment/web` */
  readonly label: string;
  readonly namespace?: string;
  readonly name: Span;
}

const MOST_SYMBOLS = 500;

export async function objectOutline(text: string): Promise<OutlineEntry[]> {
  const [entries, pause] = [[] as OutlineEntry[], timeSlicer()];
  for (const piece of piecesIn(text)) {
    for (const { node, object } of objectsInPiece(text, piece)) {
      if (!object.kind || !object.apiVersion) continue;
      entries.push({
        label: [object.kind, objectName(object)].filter(Boolean).join('/'),
        namespace: namespaceOf(object),
        start: node.start,
        end: node.end,
        name: headOfNode(nodeAt(node, NAME).node),
      });
    }
    await pause();
  }
  return entries;
}

/** The objects whose `deploy/web` or `deployment/web` has the letters of the query, in order. */
export function searchWorkspace(
  workspace: Workspace,
  query: string,
): { label: string; written: WorkspaceObject }[] {
  const kinds = [...bundled().kinds, ...workspace.definedKinds()];
  const shortNames = new Map(kinds.map((kind) => [groupKind(kind), kind.shortNames]));
  const letters = query.toLowerCase().replace(/\s/g, '').split('');
  const matches = (label: string) => {
    let at = 0;
    return letters.every((letter) => (at = label.toLowerCase().indexOf(letter, at) + 1) > 0);
  };
  return workspace
    .all()
    .flatMap((written) => {
      const { object, name } = written;
      const label = [...(shortNames.get(groupKind(object)) ?? []), object.kind.toLowerCase()]
        .map((kind) => `${kind}/${name}`)
        .find(matches);
      return label ? [{ label, written }] : [];
    })
    .sort((a, b) => a.label.length - b.label.length)
    .slice(0, MOST_SYMBOLS);
}
