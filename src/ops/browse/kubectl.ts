// The kubectl commands that do what a row's verbs, a table or a log view do.
import type { Resource } from '../cluster';
import type { Connection } from '../connection';
import {
  CRON_JOB,
  DEPLOYMENT,
  isAmong,
  isBuiltIn,
  KINDS_WITH_HISTORY,
  NODE,
  POD,
  podSelectorOf,
  podSpecPath,
  sameKind,
  SERVICE,
  valueAt,
  WORKLOAD_KINDS,
  type KubeObject,
  type PodSpec,
  type Selectors,
  type Service,
  type TypeRef,
} from '../model';

/** What follows `kubectl` and the cluster's flags. */
export interface KubectlCall {
  readonly namespace?: string;
  readonly args: readonly string[];
}

export interface KubectlVerb extends KubectlCall {
  readonly verb: string;
}

/** Stands where the cluster has no context, so that the command fails rather than reach another. */
const NO_CONTEXT = 'YOUR-CONTEXT';

const option = (name: string, value: string | number | undefined) =>
  value === undefined || value === '' ? [] : [`--${name}=${value}`];

/** One line for a POSIX shell, or on Windows for PowerShell. */
export function kubectlLine(
  { context }: Pick<Connection, 'context'>,
  { namespace, args }: KubectlCall,
  platform = process.platform,
): string {
  const { user, groups = [] } = context?.impersonation ?? {};
  const words = [
    ...option('kubeconfig', context?.ownFile),
    ...option('context', context?.name ?? NO_CONTEXT),
    ...option('as', user),
    ...groups.flatMap((group) => option('as-group', group)),
    ...(namespace ? ['-n', namespace] : []),
    ...args,
  ];
  return ['kubectl', ...words.map((word) => quoted(word, platform))].join(' ');
}

function quoted(word: string, platform: string): string {
  if (/^\w[\w./:=-]*$|^-[\w/:=-]*$/.test(word)) return word;
  // PowerShell takes typographic quotes for plain ones.
  if (platform === 'win32') return `'${word.replace(/['‘’‚‛]/g, '$&$&')}'`;
  return /^[\w./:=@,+-]+$/.test(word) ? word : `'${word.replaceAll("'", String.raw`'\''`)}'`;
}

/** Two groups can have a kind of one name, as Knative has a Service. */
function nameOfKind(resource: Resource, name = resource.kind.toLowerCase()): string {
  return isBuiltIn(resource) ? name : `${name}.${resource.group}`;
}

/** In the order of a row's menu. Values such as the replicas are the present ones, to be edited. */
export function kubectlVerbs(
  resource: Resource,
  object: KubeObject,
  container?: string,
): KubectlVerb[] {
  const { name, namespace } = object.metadata;
  const it = `${nameOfKind(resource)}/${name}`;
  const is = (...kinds: TypeRef[]) => isAmong(resource, kinds);
  const can = (verb: string) => resource.verbs.includes(verb);
  const hasPods = is(POD, ...WORKLOAD_KINDS);
  const spec = (hasPods ? valueAt(object, podSpecPath(object)) : undefined) as PodSpec | undefined;
  const main = spec?.containers.find((each) => each.name === container) ?? spec?.containers[0];
  const port = is(SERVICE) ? (object as Service).spec?.ports?.[0]?.port : firstPortOf(spec);
  const inContainer = option('container', container);
  const inSpec = (field: string) => valueAt(object, ['spec', field]);
  const patch = (fields: object) => ['patch', it, '-p', JSON.stringify({ spec: fields })];
  const verbs: Record<string, readonly string[] | false | undefined> = {
    get: ['get', it, '-o', 'yaml'],
    describe: ['describe', it],
    events: ['events', `--for=${it}`],
    logs:
      (hasPods || (is(SERVICE) && podSelectorOf(object) !== undefined)) &&
      kubectlLogs({ whose: object, container }).args,
    exec: hasPods && ['exec', '-it', it, ...inContainer, '--', 'sh'],
    'port-forward': port !== undefined && ['port-forward', it, `:${port}`],
    scale: resource.subresources.includes('scale') && [
      ...['scale', it],
      `--replicas=${Number(inSpec('replicas') ?? 1)}`,
    ],
    'set image': main && ['set', 'image', it, `${main.name}=${main.image ?? ''}`],
    'rollout restart': is(...KINDS_WITH_HISTORY) && ['rollout', 'restart', it],
    'rollout status': is(...KINDS_WITH_HISTORY) && ['rollout', 'status', it],
    'rollout history': is(...KINDS_WITH_HISTORY) && ['rollout', 'history', it],
    'rollout undo': is(...KINDS_WITH_HISTORY) && ['rollout', 'undo', it],
    'rollout pause': is(DEPLOYMENT) && !inSpec('paused') && ['rollout', 'pause', it],
    'rollout resume': is(DEPLOYMENT) && !!inSpec('paused') && ['rollout', 'resume', it],
    'create job': is(CRON_JOB) && ['create', 'job', `${name}-manual`, `--from=${it}`],
    suspend: is(CRON_JOB) && !inSpec('suspend') && patch({ suspend: true }),
    resume: is(CRON_JOB) && !!inSpec('suspend') && patch({ suspend: false }),
    cordon: is(NODE) && !inSpec('unschedulable') && ['cordon', name],
    uncordon: is(NODE) && !!inSpec('unschedulable') && ['uncordon', name],
    drain: is(NODE) && ['drain', name, '--ignore-daemonsets'],
    edit: can('patch') && ['edit', it],
    delete: can('delete') && ['delete', it],
  };
  return Object.entries(verbs).flatMap(([verb, args]) => (args ? { verb, namespace, args } : []));
}

function firstPortOf(spec: PodSpec | undefined): number | undefined {
  return spec?.containers.flatMap(({ ports = [] }) => ports)[0]?.containerPort;
}

interface LogsOf {
  readonly whose: KubeObject | { readonly namespace: string; readonly labelSelector: string };
  readonly container?: string;
  readonly previous?: boolean;
  readonly sinceSeconds?: number;
  readonly tailLines?: number;
  readonly timestamps?: boolean;
}

/** A workload goes by its selector, because kubectl would take only one of its pods by its name. */
export function kubectlLogs({ whose, container, previous, ...window }: LogsOf): KubectlCall {
  const isObject = 'metadata' in whose;
  const { namespace } = isObject ? whose.metadata : whose;
  const labelSelector = isObject ? podSelectorOf(whose) : whose.labelSelector;
  const pods =
    isObject && sameKind(whose, POD)
      ? [whose.metadata.name]
      : [...option('selector', labelSelector), '--prefix', '--max-log-requests=100'];
  const args = [
    ...['logs', ...pods],
    container ? `--container=${container}` : '--all-containers',
    previous ? '--previous' : '--follow',
    ...option('since', window.sinceSeconds && `${window.sinceSeconds}s`),
    // With a selector, kubectl's default is 10 lines.
    ...option('tail', window.tailLines ?? (labelSelector && -1)),
    ...(window.timestamps ? ['--timestamps'] : []),
  ];
  return { namespace, args };
}

/** One call for each namespace. None stands for all. */
export function kubectlList(
  resource: Resource,
  namespaces: readonly string[],
  { labelSelector, fieldSelector }: Selectors,
): KubectlCall[] {
  const args = [
    ...['get', nameOfKind(resource, resource.plural)],
    ...option('selector', labelSelector),
    ...option('field-selector', fieldSelector),
  ];
  if (!resource.namespaced) return [{ args }];
  if (namespaces.length === 0) return [{ args: [...args, '--all-namespaces'] }];
  return namespaces.map((namespace) => ({ namespace, args }));
}
