import {
  CRON_JOB,
  DEPLOYMENT,
  JOB,
  POD,
  sameKind,
  STATEFUL_SET,
  type Gauged,
  type Ref,
} from '../../model';

type Subject = Omit<Ref, 'cluster'>;

/** The characters of a generated name's end, and of a pod template's hash. Neither spells a word. */
const RANDOM = '[bcdfghjklmnpqrstvwxz2456789]{5}';
const HASH = '[4-9bcdf]';
/** The API server cuts what comes before the random end to this length. */
const LONGEST_BASE = 58;
/** A rate needs several scrapes, and those are often a minute apart. */
const SHORTEST_RATE_SECONDS = 300;

const escaped = (name: string) => name.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
/** JSON's escapes are all PromQL's too. */
const quoted = (text: string) => JSON.stringify(text);

/**
 * Matches the whole name of each pod that a workload has had, and not those of `web-admin` for `web`.
 * Names are all there is to go by: past pods are gone, and cAdvisor's series do not name an owner.
 */
export function podNamePattern(subject: Subject): string {
  if (sameKind(subject, POD)) return escaped(subject.name);
  if (sameKind(subject, STATEFUL_SET)) return `${escaped(subject.name)}-[0-9]{1,4}`;
  const base = `${subject.name}-`.slice(0, LONGEST_BASE);
  const room = LONGEST_BASE - base.length;
  const middle = (characters: string, least: number, most: number) =>
    `(?:${characters}{${least},${most}}-${room <= most ? `|${characters}{${room}}` : ''})`;
  const around = (between: string) => escaped(base) + between + RANDOM;
  if (sameKind(subject, DEPLOYMENT)) return around(middle(HASH, 5, 10));
  if (sameKind(subject, CRON_JOB)) return around(middle('[0-9]', 8, 8));
  // An indexed Job's pods have their index there.
  return around(sameKind(subject, JOB) ? `${middle('[0-9]', 1, 5)}?` : '');
}

/** The series without a container, or with `POD`, are those of the whole pod and of its sandbox. */
function containersOf(namespace: string, pods: string): string {
  return `{namespace=${quoted(namespace)},pod=~${quoted(pods)},container!="",container!="POD"}`;
}

/** Has a result only if the server has a current series for one of these pods. */
export function knowsPodsQuery(
  pods: readonly { readonly namespace?: string; readonly name: string }[],
): string {
  const selectors = pods.map(
    ({ namespace = '', name }) =>
      `container_memory_working_set_bytes${containersOf(namespace, escaped(name))}`,
  );
  return `count(${selectors.join(' or ')})`;
}

/**
 * One series for each container of each pod. A point covers its whole step, so that no peak of memory
 * falls between two. It takes `max`, as a sum would count a kubelet twice that is scraped twice.
 */
export function usageQuery(metric: Gauged, subject: Subject, step: number): string {
  const containers = containersOf(subject.namespace ?? '', podNamePattern(subject));
  const readings =
    metric === 'cpu'
      ? `rate(container_cpu_usage_seconds_total${containers}[${Math.max(step, SHORTEST_RATE_SECONDS)}s])`
      : `max_over_time(container_memory_working_set_bytes${containers}[${step}s])`;
  return `max by (pod, container) (${readings})`;
}
