// The boxes of the map and the labels on its edges, and the room that each needs.
import { listSome } from '../../src/ops/model/words';
import { element, icon } from '../shared/dom';
import { healthMark } from '../shared/marks';
import type { Size } from './layout';
import type { Link, MapNode } from './protocol';

const BOX = { width: 208, height: 46 };
const REASON = { lettersInLine: 31, lineHeight: 14, headlineHeight: 20, mostLines: 4 };
const LABEL = { letterWidth: 6.6, lineHeight: 15, iconLetters: 3, mostPorts: 2 };

function reasonOn({ health, headline, isMissing }: MapNode): string | undefined {
  const isAtFault = health?.state === 'failed' || (headline && health?.state !== 'ready');
  return isAtFault && !isMissing ? health?.reason : undefined;
}

export function boxSize(node: MapNode): Size {
  const letters = reasonOn(node)?.length ?? 0;
  const lines = Math.min(REASON.mostLines, Math.ceil(letters / REASON.lettersInLine));
  const forHeadline = lines > 0 && node.headline ? REASON.headlineHeight : 0;
  return { ...BOX, height: BOX.height + forHeadline + lines * REASON.lineHeight };
}

export function fillBox(box: HTMLElement, node: MapNode): void {
  const { kind, label, health, headline, remark, isMissing, isSubject } = node;
  const classes = ['node', health?.state, isSubject && 'about', isMissing && 'missing'];
  box.className = classes.filter(Boolean).join(' ');
  box.title = [`${kind} ${label}`, health?.reason].filter(Boolean).join('\n');
  const reason = reasonOn(node);
  const detail = element('span', 'detail', [kind, remark].filter(Boolean).join(' · '));
  if (headline && !reason) detail.prepend(element('span', 'headline', headline), ' · ');
  box.replaceChildren(
    icon(node.icon),
    element('span', 'words', element('span', 'label', label), detail),
  );
  if (health) box.append(healthMark(health));
  if (reason && headline) box.append(element('span', 'headline', headline));
  if (reason) box.append(element('span', 'reason', reason));
}

const portsOn = ({ ports }: Link) => listSome(ports, LABEL.mostPorts);

export function labelSize(edge: Link): Size {
  const lines = [
    portsOn(edge).length,
    edge.fault ? edge.fault.headline.length + LABEL.iconLetters : 0,
  ].filter(Boolean);
  if (lines.length === 0) return { width: 0, height: 0 };
  return {
    width: Math.ceil(Math.max(...lines) * LABEL.letterWidth) + 12,
    height: lines.length * LABEL.lineHeight + 6,
  };
}

export function labelOf(edge: Link): HTMLElement {
  const { ports, fault } = edge;
  const label = element('div', fault ? 'link failed' : 'link');
  if (ports.length > 0) label.append(element('span', '', portsOn(edge)));
  if (fault) label.append(element('span', 'fault', icon('close'), fault.headline));
  label.title = [...ports, fault?.reason].filter(Boolean).join('\n');
  return label;
}
