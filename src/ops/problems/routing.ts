// Which Services and Ingresses surely lead to a pod, from rows alone.
import type { Row } from '../browse';
import { count, groupBy, matchesSelector, POD } from '../model';
import { hasPort } from '../relations';
import { alone, is, isServingRow, type ListedObject, type Suspect } from './listed';

/** `served` are the rows of those that are clear, with their health. A symptom is added to its cause. */
export function screenServices(
  services: readonly ListedObject[],
  pods: readonly ListedObject[],
  makers: readonly ListedObject[],
  causes: readonly Suspect[],
): { suspects: Suspect[]; served: Row[] } {
  const [suspects, served]: [Suspect[], Row[]] = [[], []];
  if (services.length === 0) return { suspects, served };
  const selectedAmong = labelSearch([...pods.filter(({ row }) => !row.health?.final), ...makers]);
  const causeOf = new Map(
    causes.flatMap((cause) => [cause, ...cause.affected].map(({ row }) => [row, cause])),
  );
  for (const service of services) {
    const { row } = service;
    const selected = row.selector ? selectedAmong(row.selector) : [];
    const own = selected.filter(({ type }) => type === POD);
    const reason = is('progressing')(service) ? undefined : whyServed(row, own, selected);
    const mayCause = own.some(isServingRow) ? [] : selected;
    const found = new Set(mayCause.flatMap((each) => causeOf.get(each.row) ?? []));
    if (reason) served.push({ ...row, health: { state: 'ready', reason } });
    else if (found.size > 0) for (const cause of found) cause.affected.push(service);
    else suspects.push({ ...alone(service), related: selected.map((each) => each.row) });
  }
  return { suspects, served };
}

function whyServed(service: Row, pods: readonly ListedObject[], selected: readonly ListedObject[]) {
  if (!service.selector) return service.health?.reason;
  const serving = pods.filter(isServingRow).length;
  if (serving === 0) {
    const isIdle =
      pods.length === 0 && selected.length > 0 && selected.every(({ row }) => row.isScaledToZero);
    return isIdle ? 'Its workload is scaled to zero' : undefined;
  }
  // A pod's row has no ports. One that no template has may have come with a sidecar.
  const declared = new Set(selected.flatMap(({ row }) => row.podPorts ?? []));
  if (!(service.targetPorts ?? []).every((port) => declared.has(port))) return undefined;
  return `${serving} of ${count(pods.length, 'endpoint')} ready`;
}

/** `services` is undefined if they are not all known. */
export function screenIngresses(
  ingresses: readonly ListedObject[],
  services: ReadonlyMap<string, Row> | undefined,
  served: readonly Row[],
): Suspect[] {
  const clear = new Map(served.map((row) => [row.metadata.name, row]));
  return ingresses.flatMap((ingress) => {
    const { backends = [] } = ingress.row;
    const leadsOn = backends.every(({ name, port }) => {
      const service = clear.get(name);
      return !services || (service && hasPort(service.ports, port));
    });
    if (leadsOn && is('ready')(ingress)) return [];
    // Whether a Service is served can change while its own row does not.
    const related = backends.flatMap(({ name }) => [services?.get(name), clear.has(name)]);
    return { ...alone(ingress), related };
  });
}

/** Finds pods, and workloads by their pods' labels, in one pass for each key that selectors start with. */
function labelSearch(candidates: readonly ListedObject[]) {
  const labelsOf = ({ type, row }: ListedObject) =>
    type === POD ? row.metadata.labels : row.podLabels;
  const indexes = new Map<string, Map<string | undefined, ListedObject[]>>();
  const withLabel = ([key, value]: [string, string]) => {
    const index = indexes.get(key) ?? groupBy(candidates, (each) => labelsOf(each)?.[key]);
    indexes.set(key, index);
    return index.get(value) ?? [];
  };
  return (matchLabels: Record<string, string>) => {
    const [fewest = []] = Object.entries(matchLabels)
      .map(withLabel)
      .sort((a, b) => a.length - b.length);
    return fewest.filter((each) => matchesSelector({ matchLabels }, labelsOf(each)));
  };
}
