import type { Cluster } from '../cluster';
import { groupBy, groupKind, POD, sameKind } from '../model';
import { Inspection } from './inspection';
import { alone, hasFailed, keyOfListed, type ListedObject, type Suspect } from './listed';

/** An outage must not be met with thousands of requests. */
export const MOST_DIAGNOSED_OF_A_KIND = 100;

/** The inspections of one cluster's suspects. One lasts for as long as its object stays a suspect. */
export class Inspections {
  causes: readonly Inspection[] = [];
  /** Of the causes that have some: their symptoms that are not pods. */
  symptoms: ReadonlyMap<Inspection, readonly Inspection[]> = new Map();
  /** Of pods, only so that their rows can show a verdict. */
  ofPods: readonly Inspection[] = [];
  /** By the key of an object, or of pods that are alike. */
  #byKey = new Map<string, Inspection>();
  /** By the key of a pod. Those that are alike share one. */
  #byPod = new Map<string, Inspection>();

  constructor(private readonly cluster: Cluster) {}

  of(listed: ListedObject): Inspection | undefined {
    const key = keyOfListed(listed);
    return this.#byKey.get(key) ?? this.#byPod.get(key);
  }

  update(suspects: readonly Suspect[], pods: readonly ListedObject[]): void {
    const before = this.#byKey;
    this.#byKey = new Map();
    this.#byPod = new Map();
    const inspect = (suspect: Suspect, key = keyOfListed(suspect)) => {
      const known = this.#byKey.get(key);
      if (known) return known;
      const inspection = before.get(key) ?? new Inspection(this.cluster, suspect);
      inspection.suspect = suspect;
      this.#byKey.set(key, inspection);
      return inspection;
    };
    // A lost node is a suspect in each namespace that has pods on it.
    this.causes = Array.from(groupBy(suspects, keyOfListed).values(), (all) =>
      inspect(
        all.length === 1
          ? all[0]
          : { ...all[0], affected: all.flatMap(({ affected }) => affected) },
      ),
    );
    const symptomsOf = ({ suspect }: Inspection) => {
      const rows = [suspect, ...suspect.affected].map(({ row }) => row.completes ?? row);
      return suspect.affected
        .filter(({ type, row }) => !sameKind(type, POD) && !row.deleted)
        .map((each) => inspect({ ...alone(each), related: rows }));
    };
    this.symptoms = new Map(
      this.causes
        .filter(({ suspect }) => suspect.affected.length > 0)
        .map((cause) => [cause, symptomsOf(cause)]),
    );
    const alike = groupBy(
      pods.filter((pod) => !this.of(pod)),
      similarityKeyOf,
    );
    this.ofPods = [...alike].map(([key, all]) => {
      const oldest = all.reduce((a, b) => ((b.row.created ?? '') < (a.row.created ?? '') ? b : a));
      const inspection = inspect(alone(oldest), key);
      for (const pod of all) this.#byPod.set(keyOfListed(pod), inspection);
      return inspection;
    });
  }
}

/** A pod that restarts changes its state all the time, and may have recovered where its sibling has not. */
function similarityKeyOf(pod: ListedObject): string {
  const { controller, health, keepsRestarting } = pod.row;
  return controller && !keepsRestarting
    ? `${controller.uid} ${health?.reason ?? ''}`
    : keyOfListed(pod);
}

/** Those that may be read, failures first, and a test for the rest. One that is cleared takes no place. */
export function withinLimit(inspections: readonly Inspection[]) {
  const hasFailure = ({ suspect }: Inspection) =>
    hasFailed(suspect) || suspect.affected.some(hasFailed);
  const open = inspections.filter(({ isCleared }) => !isCleared);
  const ranked = [...open.filter(hasFailure), ...open.filter((each) => !hasFailure(each))];
  const byKind = groupBy(ranked, ({ suspect }) => groupKind(suspect.type));
  const firsts = [...byKind.values()].flatMap((all) => all.slice(0, MOST_DIAGNOSED_OF_A_KIND));
  const chosen = new Set(firsts);
  return {
    chosen: ranked.filter((each) => chosen.has(each)),
    isSurplus: (each: Inspection) => !chosen.has(each) && !each.isCleared,
  };
}
