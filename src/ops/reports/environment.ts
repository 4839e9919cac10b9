// The section of a container's variables. It runs nothing in a pod: running values are handed to it.
import { resolveContainer, type Lookup } from '../cluster';
import {
  containerEnvironmentOf,
  hasChanged,
  podSubjectOf,
  showVariable,
  type ComparedVariable,
  type ContainerEnvironment,
  type RunningValues,
} from '../develop';
import {
  count,
  isAmong,
  isKind,
  KINDS_WITH_HISTORY,
  listSome,
  POD,
  refOf,
  RESTARTABLE_KINDS,
  shorten,
  type KubeObject,
  type Ref,
} from '../model';
import { workloadsOf } from '../relations';
import { code, dim, link, note, section, someRows, type ReportCell } from './layout';
import type { Block, PageAction, Phrase, Section } from './sections';

/** What a person has asked to see of one container. */
export interface EnvironmentView {
  readonly reveal?: boolean;
  readonly running?: RunningValues;
}

export interface EnvironmentViews {
  readonly byContainer?: ReadonlyMap<string, EnvironmentView>;
  /** The cluster refuses an exec and a restart, so neither is offered. */
  readonly isReadOnly?: boolean;
}

const MOST_ROWS = 500;
const LONGEST_VALUE = 500;

export const environmentTitle = (container: string) => `Environment of ${container}`;

/** Gives the sections of each container of a pod or a workload, by its name. */
export function environmentSections(
  object: KubeObject,
  lookup: Lookup,
  { byContainer, isReadOnly = false }: EnvironmentViews,
): (container: string) => Section[] {
  const subject = podSubjectOf(object, lookup);
  const ref = refOf(lookup.cluster.alias, object);
  const usual = resolveContainer(lookup.cluster, subject.declared);
  return (container) => {
    const { reveal = false, running } = byContainer?.get(container) ?? {};
    const environment = containerEnvironmentOf(subject, container, lookup, running);
    const { variables, faults, unread } = environment;
    const isOfService = ({ source }: ComparedVariable) => source.type === 'service';
    const own = variables.filter((each) => !isOfService(each));
    const ofServices = container === usual ? variables.filter(isOfService) : [];
    const tableOf = (some: readonly ComparedVariable[]) =>
      someRows(['Name', 'Value', 'In the running container', 'Source'], some, MOST_ROWS, (each) =>
        rowOf(each, reveal, lookup),
      );
    const blocks = [
      ...faults.flatMap((fault) => note(`${fault} A new container could not start.`, 'warning')),
      ...staleNote(environment, own, isReadOnly ? undefined : restartableOf(object, ref)),
      ...tableOf(own),
      ...unread.flatMap(({ why }) => note(`${why} Its variables are not listed.`)),
      {
        type: 'note',
        tone: 'dim',
        text: basisOf(environment, own, lookup),
        actions: actionsOf(environment, { ...ref, container }, reveal, isReadOnly),
        isQuiet: true,
      } as const,
    ];
    const isFolded = own.length + faults.length + unread.length === 0 && !running;
    return [
      ...section(environmentTitle(container), blocks, { count: own.length, isFolded }),
      ...section('Service variables', tableOf(ofServices), {
        count: ofServices.length,
        isFolded: true,
      }),
    ];
  };
}

function rowOf(variable: ComparedVariable, reveal: boolean, lookup: Lookup): ReportCell[] {
  const { name, value, running, mayHaveChanged, unknown } = showVariable(variable, reveal);
  const shown = (text: string | null) =>
    text === null ? dim(unknown ?? 'not set') : code(shorten(text, LONGEST_VALUE));
  const mark = (text: string) => ({ text, tone: 'warning' }) as const;
  const held = running !== undefined && [
    ...(hasChanged(variable) ? [mark(running === null ? 'not set' : 'still ')] : []),
    ...(running === null ? [] : [shown(running)]),
  ];
  return [
    code(name),
    shown(value),
    held || (mayHaveChanged ? mark('may be older') : ''),
    sourceOf(variable, lookup),
  ];
}

function sourceOf({ name, source, inputs }: ComparedVariable, lookup: Lookup): Phrase {
  const linkTo = (object: Omit<Ref, 'cluster'>) =>
    link(lookup, object, `${object.kind} ${object.name}`);
  switch (source.type) {
    case 'data':
      return [linkTo(source.object), dim(source.key === name ? '' : `, key ${source.key}`)];
    case 'env': {
      const links = new Map(inputs.map(({ object }) => [linkTo(object).text, linkTo(object)]));
      const used = [...links.values()].flatMap((each, at) => [dim(at ? ', ' : ', with '), each]);
      return [dim('env'), ...used];
    }
    case 'field':
      return [dim(source.field)];
    case 'service':
      return [source.service ? linkTo(source.service) : dim('a Service')];
    case 'image':
      return [dim('image or runtime')];
  }
}

function staleNote(
  { running, isOutdated }: ContainerEnvironment,
  variables: readonly ComparedVariable[],
  workload: Ref | undefined,
): Block[] {
  const stale = variables.filter((each) => hasChanged(each) || each.mayHaveChanged);
  if (stale.length === 0) return [];
  const has = running === 'read' ? (stale.length > 1 ? 'have' : 'has') : 'may have';
  const names = listSome(stale.map(({ name }) => name));
  const text = `${names} ${has} changed since the container started. It keeps its values until it is restarted.`;
  // A restart would not end a rollout that is paused or stuck.
  const actions =
    workload && !isOutdated
      ? [{ label: `Restart ${workload.kind} ${workload.name}`, command: 'restart', args: workload }]
      : [];
  return [{ type: 'note', tone: 'warning', text: [text], actions }];
}

function restartableOf(object: KubeObject, ref: Ref): Ref | undefined {
  if (!isKind(object, POD)) return isAmong(object, RESTARTABLE_KINDS) ? ref : undefined;
  const owner = workloadsOf(object.metadata).at(-1);
  return owner && isAmong(owner, KINDS_WITH_HISTORY) ? { ...ref, ...owner } : undefined;
}

/** What the values rest on. */
function basisOf(
  { pod, running, isOutdated }: ContainerEnvironment,
  variables: readonly ComparedVariable[],
  lookup: Lookup,
): Phrase {
  const values = 'These are the values that a new container would get.';
  if (!pod || running === 'no') return [values];
  const podLink = link(lookup, refOf(lookup.cluster.alias, pod));
  const age = isOutdated ? ', which has an earlier template' : '';
  if (running === 'unread')
    return [`${values} They were not compared with pod `, podLink, `${age}.`];
  const differing = variables.filter(hasChanged).length;
  const unknown = variables.filter((each) => each.unknown).length;
  const result = [
    differing === 0 ? 'no difference' : count(differing, 'difference'),
    ...(unknown > 0 ? [`${count(unknown, 'value')} unknown`] : []),
  ];
  return ['Compared with pod ', podLink, `${age}: ${result.join(', and ')}.`];
}

function actionsOf(
  { running, variables }: ContainerEnvironment,
  args: object,
  reveal: boolean,
  isReadOnly: boolean,
): PageAction[] {
  const hasSecrets = variables.some((each) => each.isSecret || each.isRunningSecret);
  const read = { label: 'Read Running Values', command: 'environment', args: { ...args, reveal } };
  const toggle = {
    label: reveal ? 'Hide Secrets' : 'Show Secrets',
    command: 'revealEnvironment',
    args: { ...args, reveal: !reveal },
  };
  return [
    ...(running === 'unread' && !isReadOnly ? [read] : []),
    ...(hasSecrets ? [toggle] : []),
    { label: 'Copy as .env', command: 'copyEnvironment', args },
  ];
}
