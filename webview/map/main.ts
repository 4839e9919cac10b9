import { count } from '../../src/ops/model/words';
import { iconButton } from '../shared/controls';
import { element, setChildren, svg } from '../shared/dom';
import { connect, heading } from '../shared/host';
import { banner } from '../shared/marks';
import { askForMenu, openRow, selectRows, showMenu, takeKeysOnlyIn } from '../shared/rows';
import { layOut, nextFrom, type Layout, type Place, type Point } from './layout';
import { boxSize, fillBox, labelOf, labelSize } from './parts';
import type { Link, MapNode, Picture, ToPage } from './protocol';

const DIRECTIONS: Record<string, Point | undefined> = {
  ArrowLeft: { x: -1, y: 0 },
  ArrowRight: { x: 1, y: 0 },
  ArrowUp: { x: 0, y: -1 },
  ArrowDown: { x: 0, y: 1 },
};
const ZOOM = { least: 0.3, most: 2, step: 1.25, leastFitted: 0.7 };

const lines = svg('svg', { 'aria-hidden': 'true' });
const boxes = element('div', '');
const labels = element('div', '');
const canvas = element('div', 'canvas', lines, labels, boxes);
const viewport = element('div', 'viewport', canvas);
const notice = banner();
const empty = element('div', 'empty', 'Loading…');
const tally = element('span', '');
const shown = new Map<string, { box: HTMLElement; node: MapNode }>();
let laidOut: { shape: string; layout: Layout } | undefined;
/** Until the user zooms, the map fits the width of the page as far as it stays readable. */
let chosenZoom: number | undefined;

function draw({ nodes, edges = [], problem, note }: Picture): void {
  notice.say(problem);
  empty.textContent = nodes?.length || problem ? '' : nodes ? 'Nothing to draw' : 'Loading…';
  if (!nodes) return;
  const { layout } = (laidOut = layoutFor(nodes, edges));
  const { places, width, height } = layout;
  const at = (id: string) => places.get(id) ?? { x: 0, y: 0, width: 0, height: 0 };
  for (const id of shown.keys()) if (!places.has(id)) shown.delete(id);
  const inReadingOrder = nodes.toSorted(
    (a, b) => at(a.id).x - at(b.id).x || at(a.id).y - at(b.id).y,
  );
  setChildren(
    boxes,
    inReadingOrder.map((node) => boxOf(node, at(node.id))),
  );
  drawEdges(edges, layout);
  Object.assign(canvas.style, { width: `${width}px`, height: `${height}px` });
  const broken = edges.filter(({ fault }) => fault).length;
  tally.textContent = [
    count(
      nodes.reduce((sum, { keys }) => sum + keys.length, 0),
      'object',
    ),
    broken > 0 && count(broken, 'broken link'),
    note,
  ]
    .filter(Boolean)
    .join(' · ');
  zoomTo(chosenZoom);
  noteFocus();
}

/** The same graph gives the same picture, in whatever order it came. */
function layoutFor(nodes: readonly MapNode[], edges: readonly Link[]) {
  const sizes = nodes
    .map((node) => ({ id: node.id, ...boxSize(node) }))
    .sort((a, b) => a.id.localeCompare(b.id));
  const gaps = edges
    .map((edge) => ({ from: edge.from, to: edge.to, ...labelSize(edge) }))
    .sort((a, b) => a.from.localeCompare(b.from) || a.to.localeCompare(b.to));
  const shape = JSON.stringify([sizes, gaps]);
  return laidOut?.shape === shape ? laidOut : { shape, layout: layOut(sizes, gaps) };
}

function drawEdges(edges: readonly Link[], layout: Layout): void {
  const routes = edges.map((edge) => ({ edge, ...layout.routeOf(edge) }));
  lines.replaceChildren(
    ...routes.map(({ edge: { from, to, fault }, path }) =>
      svg('path', { d: path, class: fault ? 'broken' : '', 'data-from': from, 'data-to': to }),
    ),
  );
  labels.replaceChildren(
    ...routes.flatMap(({ edge, label }) => (label ? put(labelOf(edge), label) : [])),
  );
}

function put(part: HTMLElement, { x, y, width, height }: Place): HTMLElement {
  const place = { left: x - width / 2, top: y - height / 2, width, height };
  for (const [name, pixels] of Object.entries(place)) part.style.setProperty(name, `${pixels}px`);
  return part;
}

function boxOf(node: MapNode, place: Place): HTMLElement {
  const known = shown.get(node.id);
  const box = known?.box ?? element('button', '');
  shown.set(node.id, { box, node });
  box.dataset.id = node.id;
  if (JSON.stringify(known?.node) !== JSON.stringify(node)) fillBox(box, node);
  return put(box, place);
}

function nodeAt(target: EventTarget | null): MapNode | undefined {
  const id =
    target instanceof Element ? target.closest<HTMLElement>('.node')?.dataset.id : undefined;
  return shown.get(id ?? '')?.node;
}

/** The node with the focus is the selection. */
function noteFocus(): void {
  const node = nodeAt(document.activeElement);
  if (!node) return;
  selectRows(node.keys);
  for (const line of lines.querySelectorAll('path'))
    line.classList.toggle('near', [line.dataset.from, line.dataset.to].includes(node.id));
}

function zoomTo(zoom: number | undefined): void {
  chosenZoom = zoom && Math.min(ZOOM.most, Math.max(ZOOM.least, zoom));
  const fitted = viewport.clientWidth / ((laidOut?.layout.width ?? 0) + 2);
  canvas.style.zoom = String(chosenZoom ?? Math.min(1, Math.max(ZOOM.leastFitted, fitted)));
}

const zoomBy = (factor: number) => () => zoomTo(Number(canvas.style.zoom) * factor);

boxes.addEventListener('focusin', noteFocus);
boxes.addEventListener('click', ({ target }) => {
  const [key] = nodeAt(target)?.keys ?? [];
  if (key) openRow(key);
});
boxes.addEventListener('contextmenu', (event) => {
  shown.get(nodeAt(event.target)?.id ?? '')?.box.focus();
  askForMenu(event);
});
boxes.addEventListener('keydown', (event) => {
  const [direction, node] = [DIRECTIONS[event.key], nodeAt(event.target)];
  if (!direction || !node || !laidOut) return;
  event.preventDefault();
  shown.get(nextFrom(laidOut.layout, node.id, direction) ?? '')?.box.focus();
});
const zooming = element(
  'div',
  'zooming',
  iconButton('zoom-out', 'Zoom Out', zoomBy(1 / ZOOM.step)),
  iconButton('zoom-in', 'Zoom In', zoomBy(ZOOM.step)),
  iconButton('screen-full', 'Fit', () => zoomTo(undefined)),
);
document.body.append(
  notice.element,
  element('div', 'area', viewport, empty, zooming),
  element('div', 'status', tally, heading),
);
takeKeysOnlyIn(boxes);
addEventListener('resize', () => zoomTo(chosenZoom));
connect((message: ToPage) => (message.type === 'menu' ? showMenu(message) : draw(message)));
