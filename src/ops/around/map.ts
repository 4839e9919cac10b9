// From a graph and its verdicts to the boxes and edges that a page draws.
import type { Freshness, Lookup } from '../cluster';
import { asOf, headlineFor, type Health } from '../health';
import { count, isKind, POD, podSelectorOf, SERVICE, type KubeObject } from '../model';
import { forwardedPorts, type MapEdge } from './edges';
import { folded } from './fold';
import { graphOf, type GraphNode, type Judge, type Member } from './graph';

export interface MapBox {
  readonly id: string;
  readonly kind: string;
  readonly label: string;
  /** Empty for the box that stands where a Service's pods should be. */
  readonly members: readonly Member[];
  /** Absent for a kind that has none. */
  readonly health?: Health;
  /** Two or three words: `crash loop`. */
  readonly headline?: string;
  /** `2 old revisions` */
  readonly remark?: string;
  readonly isMissing: boolean;
  /** The map is about this one. */
  readonly isSubject: boolean;
}

interface MapDrawing {
  readonly boxes: readonly MapBox[];
  readonly edges: readonly MapEdge[];
  readonly foldedKinds: readonly string[];
}

/** Of one object, or of the namespace that is named. */
export function mapOf(subject: KubeObject | string, lookup: Lookup, judge: Judge): MapDrawing {
  const graph = folded(graphOf(subject, lookup, judge));
  const { freshness } = lookup;
  const isSubject = ({ members }: GraphNode) =>
    members.length === 1 &&
    typeof subject !== 'string' &&
    members[0].object?.metadata.uid === subject.metadata.uid;
  const boxes = graph.nodes.map((node) => boxOf(node, freshness, isSubject(node)));
  return { ...withDeadEnds(boxes, graph.edges), foldedKinds: graph.foldedKinds };
}

function boxOf(node: GraphNode, freshness: Freshness, isSubject: boolean): MapBox {
  const { id, members, spent = 0 } = node;
  const [{ named, object, health, headline }] = members;
  const { kind, name } = named;
  return {
    id,
    kind,
    label: members.length > 1 ? `${members.length.toLocaleString('en-US')} × ${kind}` : name,
    members,
    health: health && asOf(health, freshness),
    headline: members.every((each) => each.headline === headline) ? headline : undefined,
    remark: spent > 0 ? count(spent, kind === 'CronJob' ? 'past run' : 'old revision') : undefined,
    isMissing: object === null,
    isSubject,
  };
}

/** The edge of a Service that selects nothing is broken. If it has no edge, it gets one to an empty box. */
function withDeadEnds(found: readonly MapBox[], links: readonly MapEdge[]) {
  const boxes = [...found];
  let edges = links;
  for (const { id, members, health, headline } of found) {
    const service = members.length === 1 ? members[0]?.object : undefined;
    if (!service || !isKind(service, SERVICE)) continue;
    if (!health || headline !== headlineFor('NoMatchingPods')) continue;
    const fault = { headline: 'no pods', reason: health.reason };
    if (!edges.some(({ from }) => from === id)) {
      const to = `${id} pods`;
      boxes.push({
        id: to,
        kind: POD.kind,
        label: podSelectorOf(service) ?? '',
        members: [],
        health: { state: 'failed', reason: 'No running pod has these labels' },
        headline: 'none running',
        isMissing: true,
        isSubject: false,
      });
      edges = [...edges, { from: id, to, ports: forwardedPorts(service) }];
    }
    edges = edges.map((edge) => (edge.from === id ? { ...edge, fault } : edge));
  }
  return { boxes, edges };
}
