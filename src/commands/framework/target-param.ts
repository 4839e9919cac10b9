import * as vscode from 'vscode';
import { pick } from '../../editor/ui/prompts';
import { subjectOfUri, type Subject } from '../../editor/window/subject';
import {
  describeAll,
  describeRef,
  listSome,
  OpsError,
  planEach,
  qualifiedName,
  refKey,
  sameKind,
  type Cluster,
  type Plan,
  type Ref,
  type Resource,
  type TypeRef,
} from '../../ops';
import { acceptsKind, type KindFilter } from '../../tree/traits';
import type { Argument, Call, Param } from './call';
import {
  clusterParam,
  defaultNamespace,
  namespaceArg,
  openCluster,
  refuseIfServerChanged,
} from './cluster-param';
import { missing, optional } from './params';
import { kindsFor, pickObject, type Picked } from './pick-target';
import { text } from './schemas';

export interface Target {
  readonly cluster: Cluster;
  readonly resource: Resource;
  readonly ref: Ref;
  /** Set when a container's row was clicked. */
  readonly container?: string;
}

export type Targets = readonly [Target, ...Target[]];

interface TargetOptions extends KindFilter {
  /** For a call that names no kind. If only one kind is accepted, that is the default. */
  readonly defaultKind?: TypeRef;
  /** The live document in front is never what the command is meant for. */
  readonly ignoresOpenDocument?: boolean;
}

export const kindArg = optional('kind', text, 'A kind, a plural or a short name.');
export const apiVersionArg = optional(
  'apiVersion',
  text,
  "Default: the server's preferred version.",
);
const nameArg = optional('name', text, 'The name, or `namespace/name`.');

/** One object: the clicked one, the one that the arguments name, or one that the user picks. */
export function targetParam(options: TargetOptions = {}): Param<Target> {
  return {
    args: targetArgs(options, false),
    resolve: async (call) => {
      const subject = call.subjects[0] ?? (await fromActiveDocument(call, options));
      return subject?.name && subject.type
        ? fromSubject(call, options, subject)
        : fromArguments(call, options);
    },
  };
}

/** Like `targetParam`, but all selected rows, which must be on one cluster. */
export function targetsParam(options: TargetOptions = {}): Param<Targets> {
  const single = targetParam(options);
  return {
    args: targetArgs(options, true),
    resolve: async (call) => {
      const [, ...others] = call.subjects;
      const first = await call.value(single);
      if (others.some(({ cluster }) => cluster !== first.cluster.key)) {
        throw new OpsError('InvalidArgument', 'The selected rows are on several clusters.', {
          hint: 'Select rows of one cluster.',
        });
      }
      // A pod can be selected twice: under its workload and under Pods.
      const rest = await Promise.all(others.map((subject) => fromSubject(call, options, subject)));
      const unique = new Map(rest.map((target) => [refKey(target.ref), target]));
      unique.delete(refKey(first.ref));
      return [first, ...unique.values()];
    },
  };
}

function targetArgs(options: TargetOptions, several: boolean): Argument[] {
  const fallback = defaultKindOf(options)?.kind;
  const kind = { ...kindArg, fallback, isRequired: !fallback };
  const name = { ...nameArg, isRequired: true, target: { kinds: options, several } };
  return [...clusterParam.args, kind, apiVersionArg, name, namespaceArg];
}

function defaultKindOf({ defaultKind, kinds }: TargetOptions): TypeRef | undefined {
  return defaultKind ?? (kinds?.length === 1 ? kinds[0] : undefined);
}

/** From the palette, a read takes the live document in front. Anything else first names it and its cluster. */
async function fromActiveDocument(
  call: Call,
  options: TargetOptions,
): Promise<Subject | undefined> {
  if (options.ignoresOpenDocument) return undefined;
  const uri = vscode.window.activeTextEditor?.document.uri;
  const subject = subjectOfUri(uri);
  const { type, name } = subject ?? {};
  if (!call.interactive || Object.keys(call.args).length > 1 || !subject || !type || !name)
    return undefined;
  const cluster = await call.services.clusters.connected(subject.cluster);
  if (!cluster?.discovery.known.some((each) => sameKind(each, type) && acceptsKind(options, each)))
    return undefined;
  const label = `${type.kind} ${qualifiedName({ namespace: subject.namespace, name })}`;
  const choices = [
    { label, description: `on ${cluster.alias}, open in the editor`, value: subject },
    { label: 'Another Object…', value: undefined },
  ];
  const chosen = call.effect === 'read' ? subject : await pick(choices, { title: call.title });
  if (chosen && uri) await refuseIfServerChanged(call, uri);
  return chosen;
}

async function fromSubject(call: Call, options: TargetOptions, subject: Subject): Promise<Target> {
  const { type, name, namespace, container } = subject;
  if (!type || !name)
    throw new OpsError('InvalidArgument', 'One of the selected rows is not an object.');
  const cluster = await openCluster(call, subject.cluster);
  const resource = await cluster.discovery.require(type, call.signal);
  return { ...toTarget(call, options, cluster, { resource, namespace, name }), container };
}

async function fromArguments(call: Call, options: TargetOptions): Promise<Target> {
  const kind = call.given(kindArg);
  const apiVersion = call.given(apiVersionArg);
  const { name, namespace } = readName(call);
  const fallback = defaultKindOf(options);
  const lacking = !kind && !fallback ? 'kind' : !name && 'name';
  if (lacking && !call.interactive) throw missing(lacking);

  const cluster = await call.value(clusterParam);
  const implied = fallback && { ...fallback, apiVersion: apiVersion ?? fallback.apiVersion };
  const type = call.subjects[0]?.type ?? (name ? implied : undefined);
  const resource = await call.work(`Connecting to ${cluster.alias}`, async (signal) =>
    kind
      ? cluster.discovery.resolve(kind, apiVersion, signal)
      : type && cluster.discovery.require(type, signal),
  );
  if (resource && name) {
    return toTarget(call, options, cluster, {
      resource,
      name,
      namespace: namespace ?? defaultNamespace(cluster),
    });
  }
  const kinds = resource ? [resource] : await kindsFor(call, cluster, options);
  return toTarget(
    call,
    options,
    cluster,
    await pickObject(call, cluster, kinds, namespace ?? call.subjects[0]?.namespace),
  );
}

export function readName(call: Call): { name?: string; namespace?: string } {
  const namespace = call.given(namespaceArg);
  const given = call.given(nameArg);
  const [, prefix, name] = /^([^/]+)\/(.+)$/.exec(given ?? '') ?? [];
  if (!prefix) return { name: given, namespace };
  if (namespace && namespace !== prefix) {
    throw new OpsError(
      'InvalidArgument',
      `"name" is in namespace ${prefix}, but "namespace" is ${namespace}.`,
    );
  }
  return { name, namespace: prefix };
}

function toTarget(
  call: Call,
  options: TargetOptions,
  cluster: Cluster,
  { resource, namespace, name }: Picked,
): Target {
  const { apiVersion, kind, namespaced } = resource;
  const ref = { cluster: cluster.alias, apiVersion, kind, ...(namespaced && { namespace }), name };
  if (!acceptsKind(options, resource)) {
    const { kinds, subresource, verb = '' } = options;
    const need = kinds
      ? listSome(
          kinds.map((each) => each.kind),
          10,
        )
      : `kinds that support ${subresource ? `/${subresource}` : verb}`;
    throw new OpsError(
      'InvalidArgument',
      `${call.title} does not apply to ${describeRef(ref)}. It works on ${need}.`,
      { ref },
    );
  }
  return { cluster, resource, ref };
}

/** Reads something of a target, with progress that names it. */
export function reading<T>(
  call: Call,
  { cluster, ref }: Pick<Target, 'cluster' | 'ref'>,
  read: (cluster: Cluster, ref: Ref, signal: AbortSignal) => Promise<T>,
): Promise<T> {
  return call.work(`Reading ${describeRef(ref)}`, (signal) => read(cluster, ref, signal));
}

/** `Pod shop/web`, or `3 Pod objects` */
export function describeTargets(targets: Targets): string {
  return describeAll(targets.map(({ ref }) => ref));
}

/** One plan, and so one review, for all of the targets. `ending` follows them in its title. */
export async function planForEach(
  call: Call,
  targets: Targets,
  planner: (cluster: Cluster, ref: Ref, signal: AbortSignal) => Promise<Plan>,
  ending = '',
): Promise<Plan> {
  const all = describeTargets(targets);
  const plan = await call.work(`Reading ${all}`, (signal) =>
    planEach(targets, ({ cluster, ref }) => planner(cluster, ref, signal), [call.title, 'object']),
  );
  return targets.length === 1 ? plan : { ...plan, title: `${call.title} ${all}${ending}` };
}
