import { Graph, layout } from '@dagrejs/dagre';

export interface Point {
  readonly x: number;
  readonly y: number;
}

export interface Size {
  readonly width: number;
  readonly height: number;
}

/** A size around its middle. */
export type Place = Point & Size;

interface Ends {
  readonly from: string;
  readonly to: string;
}

export interface Layout extends Size {
  readonly places: ReadonlyMap<string, Place>;
  /** The path of an edge, and where its label goes if it has one. */
  routeOf(edge: Ends): { readonly path: string; readonly label?: Place };
}

/** An edge's size is that of its label. */
export function layOut(
  nodes: readonly (Size & { readonly id: string })[],
  edges: readonly (Size & Ends)[],
): Layout {
  const graph = new Graph().setGraph({
    rankdir: 'LR',
    nodesep: 14,
    edgesep: 10,
    ranksep: 48,
    marginx: 16,
    marginy: 16,
  });
  for (const { id, ...size } of nodes) graph.setNode(id, size);
  for (const { from, to, ...size } of edges) graph.setEdge(from, to, { ...size, labelpos: 'c' });
  layout(graph);
  const { width, height } = graph.graph() as Size;
  const at = (id: string) => graph.node(id) as Place;
  const labelOn = ({ from, to }: Ends) => graph.edge(from, to) as Place;
  // An edge runs straight past the widest label of its column, so that it crosses none.
  const columns = new Map<number, number>();
  for (const label of edges.map(labelOn))
    columns.set(label.x, Math.max(label.width, columns.get(label.x) ?? 0));
  return {
    width,
    height,
    places: new Map(nodes.map(({ id }) => [id, at(id)])),
    routeOf(edge) {
      const label = labelOn(edge);
      const [from, to] = [at(edge.from), at(edge.to)];
      if (label.width === 0) return { path: pathThrough(from, undefined, to) };
      return { path: pathThrough(from, { ...label, width: columns.get(label.x) ?? 0 }, to), label };
    },
  };
}

const side = ({ x, y, width }: Place, direction: -1 | 1): Point => ({
  x: x + (direction * width) / 2,
  y,
});

function curve(from: Point, to: Point): string {
  const middle = (from.x + to.x) / 2;
  return `M${from.x},${from.y} C${middle},${from.y} ${middle},${to.y} ${to.x},${to.y}`;
}

function pathThrough(from: Place, label: Place | undefined, to: Place): string {
  const [start, end] = [side(from, 1), side(to, -1)];
  const line = label
    ? `${curve(start, side(label, -1))} h${label.width} ${curve(side(label, 1), end)}`
    : curve(start, end);
  return `${line} m-6,-4 l6,4 l-6,4`;
}

/** For the arrow keys: the nearest node in a direction, where one straight ahead counts as nearer. */
export function nextFrom({ places }: Layout, id: string, direction: Point): string | undefined {
  const { x, y } = places.get(id) ?? { x: 0, y: 0 };
  const ahead = [...places].flatMap(([other, place]) => {
    const [dx, dy] = [place.x - x, place.y - y];
    const along = dx * direction.x + dy * direction.y;
    return along > 0
      ? { other, distance: along + 3 * Math.abs(dx * direction.y + dy * direction.x) }
      : [];
  });
  return ahead.sort((a, b) => a.distance - b.distance)[0]?.other;
}
