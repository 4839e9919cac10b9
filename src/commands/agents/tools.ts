import { TIMELINE_CAVEAT } from '../../ops';
import type { Command } from '../framework';
import {
  busiestFirst,
  changesFirst,
  fewAffected,
  routineLast,
  type Condensing,
} from './condensing';

interface Offer {
  /** Written for a model: when to use it, and what comes back. */
  readonly description: string;
  /** How to ask for less, for a result that was cut. */
  readonly narrow?: string;
  readonly condensing?: Condensing;
  /** Of a write: a second call with the same arguments changes nothing more. */
  readonly isIdempotent?: boolean;
  /** Arguments that this tool lacks, besides those that all do. */
  readonly without?: readonly string[];
}

export interface Tool extends Offer {
  readonly name: string;
  /** The command, with only the arguments that an agent may give. */
  readonly command: Command;
}

const REVIEWED =
  'The user is shown the diff and decides. If they decline, it fails with Cancelled: do not try another way. The result has a changeId for kubeops_undo.';
const MANIFESTS = 'Give them as "manifest", or name a file or a folder as "source".';
const TARGET =
  'A file goes to the cluster and namespace that the user has chosen as its target, if any, unless you name others.';
const ONE_SOURCE = 'Give fewer objects in "manifest", or one file as "source".';

const OFFERS: Record<string, Offer> = {
  listClusters: {
    description:
      'Names the Kubernetes clusters that the user has set up. Give one as "cluster" to the other kubeops tools, which otherwise use "default".',
  },
  list: {
    description:
      'Lists the Kubernetes objects of one kind, in full. To learn what is broken, use kubeops_findProblems, whose answer is far smaller.',
    narrow: 'Give "namespace", "labelSelector" or "fieldSelector", or use kubeops_get.',
  },
  get: {
    description:
      'Reads one Kubernetes object, or gives null if it does not exist. The values of a Secret are always ***.',
  },
  findProblems: {
    description:
      'Start here when something is wrong on a Kubernetes cluster. Lists everything that is unhealthy, with one entry for each cause, worst first. Kinds in "unchecked" could not be read, so do not report them as healthy.',
    narrow: 'Give "namespace".',
    condensing: fewAffected,
  },
  findRisks: {
    description:
      'Lists what works now on a Kubernetes cluster and is likely to break, soonest first: expiring certificates, memory near its limit, quotas, recent restarts, PodDisruptionBudgets that block a drain, and outdated configuration. Kinds in "unchecked" could not be read, so do not report them as free of risk.',
    narrow: 'Give "namespace".',
  },
  capacity: {
    description:
      'Gives the allocatable, requested and used CPU (cores), memory (bytes) and pods of each node. Use it to learn whether a pod would fit.',
  },
  diagnose: {
    description:
      'Explains why one Kubernetes object is not ready, with evidence from its pods, events and logs, and the last changes before the trouble began.',
  },
  logs: {
    description:
      'Reads the log of one container of a pod. For a workload or a Service it picks one pod, and prefers an unhealthy one. Set "previous" to read the container instance that crashed.',
    narrow: 'Give "tailLines" or "sinceSeconds".',
  },
  related: {
    description:
      'Lists what a Kubernetes object owns, uses and selects, and the objects that own, use or select it. "missing" marks a reference to something that does not exist, and "health" is the health of the related object. Use it before you delete or change something shared.',
  },
  timeline: {
    description: `Says what happened to a Kubernetes object (give "kind" and "name") or in a namespace (give only "namespace"), and who did it: events, rollouts, restarts and edits, newest first. Start with those whose "group" is "change". A "time" of null means that the cluster does not record when. ${TIMELINE_CAVEAT}`,
    narrow: 'Give "kind" and "name", or a smaller "sinceSeconds".',
    condensing: routineLast,
  },
  top: {
    description: 'Gives the CPU (cores) and memory (bytes) that pods or nodes use now.',
    narrow: 'Give "namespace" or "labelSelector".',
    condensing: busiestFirst,
  },
  listApplications: {
    description:
      "Names the workspace's applications, each with its environments and where they are deployed.",
  },
  applicationStatus: {
    description:
      "Says for each object of an application's environment whether it is in sync with the source, and how healthy it is.",
  },
  listReleases: {
    description: 'Lists Helm releases, each with its chart, revision and status.',
    narrow: 'Give "namespace".',
  },
  getRelease: {
    description: 'Reads one revision of a Helm release: its values, notes and objects.',
    narrow: 'Read single objects with kubeops_get.',
  },
  releaseHistory: { description: "Lists a Helm release's revisions, oldest first." },
  validateManifest: {
    description: `Checks Kubernetes manifests against the cluster's schemas and objects, and reports each problem with its line. ${MANIFESTS} It writes nothing. Use it on every manifest that you write.`,
    narrow: ONE_SOURCE,
  },
  diff: {
    description: `Shows what applying manifests would change, by a dry run on the server: each object before and after. ${MANIFESTS} ${TARGET} It writes nothing.`,
    narrow: ONE_SOURCE,
    condensing: changesFirst,
  },
  apply: {
    description: `Creates or updates Kubernetes objects from manifests, by server-side apply. ${MANIFESTS} ${TARGET} ${REVIEWED}`,
    condensing: changesFirst,
  },
  patch: {
    description: `Changes some fields of one Kubernetes object, as "patch" says. ${REVIEWED}`,
  },
  scale: {
    description: `Sets the number of replicas of a workload. ${REVIEWED}`,
    isIdempotent: true,
  },
  restart: { description: `Replaces a workload's pods by a rolling update. ${REVIEWED}` },
  rollback: { description: `Rolls a workload back to an earlier revision. ${REVIEWED}` },
  delete: { description: `Deletes one Kubernetes object. ${REVIEWED}`, isIdempotent: true },
  undo: {
    without: ['forceConflicts'],
    description: `Undoes a change by its changeId, unless the same fields have changed since. ${REVIEWED}`,
  },
};

/** They would bring other credentials, reveal a Secret, write in the name of a field's owner, or delete by applying. */
const WITHHELD = ['connection', 'interactive', 'decode', 'fieldManager', 'recreate'];
const SOURCE_DOC = 'A path in the workspace, absolute or relative to its first folder.';

export function toolsOf(commands: readonly Command[]): Tool[] {
  return commands.flatMap((command) => {
    const offer = Object.hasOwn(OFFERS, command.id) ? OFFERS[command.id] : undefined;
    if (!offer) return [];
    const args = command.args
      .filter(({ key }) => ![...WITHHELD, ...(offer.without ?? [])].includes(key))
      .map((arg) => (arg.key === 'source' ? { ...arg, doc: SOURCE_DOC } : arg));
    return { ...offer, name: `kubeops_${command.id}`, command: { ...command, args } };
  });
}
