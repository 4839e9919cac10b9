// The user's own actions: which objects they are for, and their URL or arguments for one of them.
import { matchResource, type Resource } from '../cluster';
import type { Connection } from '../connection';
import {
  describeRef,
  groupKind,
  isAmong,
  maskSecret,
  matchesSelector,
  OpsError,
  parseSelector,
  POD,
  podSelectorOf,
  refOf,
  sameKind,
  valueAt,
  withoutLastApplied,
  WORKLOAD_KINDS,
  type KubeObject,
} from '../model';
import { mayReachShell, scriptsIn } from './scripts';

export type ActionBody =
  | { readonly type: 'url'; readonly url: string }
  | { readonly type: 'exec' | 'local'; readonly argv: readonly string[] };

export interface CustomAction {
  readonly name: string;
  readonly body: ActionBody;
  readonly kinds?: readonly string[];
  readonly labelSelector?: string;
  /** Whether it runs in a terminal. Otherwise its output is collected. */
  readonly terminal: boolean;
}

/** What an action is run on. */
export interface ActionSubject {
  readonly connection: Pick<Connection, 'alias' | 'server' | 'context'>;
  readonly resource: Resource;
  readonly object: KubeObject;
  readonly container?: string;
}

const VALUES: Record<string, (subject: ActionSubject) => unknown> = {
  cluster: ({ connection }) => connection.alias,
  // With the context alone, a program would have the rights that impersonation gives up.
  context: ({ connection: { context } }) => (context?.impersonation ? undefined : context?.name),
  server: ({ connection }) => connection.server,
  namespace: ({ object }) => object.metadata.namespace ?? '',
  name: ({ object }) => object.metadata.name,
  kind: ({ resource }) => resource.kind,
  resource: ({ resource }) => groupKind({ ...resource, kind: resource.plural }),
  container: ({ container }) => container,
  node: ({ object }) => valueAt(object, ['spec', 'nodeName']),
  selector: ({ object }) => podSelectorOf(object),
};
const OF_METADATA = /^(labels|annotations)\.(.+)$/;
/** `$${` stands for `${`. */
const VARIABLE = /\$\$\{|\$\{([^}]*)\}/g;

/** No shell splits or expands such a value. */
const PLAIN_WORD = /^[\w.:/@=,+-]*$/;
/** The editor expands `${…}` in a terminal's arguments, and Windows runs a .cmd file through cmd.exe. */
const UNSAFE_FOR_TERMINAL = /[$%^&|<>"\p{Cc}]/u;

function variablesIn(template: string): string[] {
  return [...template.matchAll(VARIABLE)].flatMap(([, name]) => name ?? []);
}

/** What is wrong with an action whatever it is run on, as the end of a sentence. */
export function faultOfAction({ body, labelSelector }: CustomAction): string | undefined {
  if (labelSelector !== undefined && !parseSelector(labelSelector))
    return `has a labelSelector that cannot be read: ${labelSelector}`;
  const unknown = (body.type === 'url' ? [body.url] : body.argv)
    .flatMap(variablesIn)
    .find((name) => !Object.hasOwn(VALUES, name) && !OF_METADATA.test(name));
  if (unknown !== undefined)
    return `has the unknown variable \${${unknown}}. The variables are ${Object.keys(VALUES).join(', ')}, labels.KEY and annotations.KEY`;
  if (body.type === 'url')
    return /^https?:\/\//i.test(body.url) ? undefined : 'has a url that is not http:// or https://';
  if (variablesIn(body.argv[0] ?? '').length > 0)
    return 'has a variable in the name of its program';
  if (scriptsIn(body.argv).some((script) => variablesIn(script).length > 0))
    return 'has a variable in a script, where a value could run as code. Pass it as an argument: ["sh", "-c", "echo \\"$1\\"", "sh", "${name}"]';
  return undefined;
}

/** `served` are the cluster's kinds, among which a name in `kinds` means what it does to kubectl. */
export function isActionFor(
  { body, kinds, labelSelector }: CustomAction,
  { resource, object }: Pick<ActionSubject, 'resource' | 'object'>,
  served: readonly Resource[],
): boolean {
  const isMeant = (kind: string) => {
    const meant = matchResource(served, kind);
    return meant !== undefined && sameKind(meant, resource);
  };
  const selector = parseSelector(labelSelector ?? '');
  return (
    (body.type !== 'exec' || isAmong(resource, [POD, ...WORKLOAD_KINDS])) &&
    (kinds?.some(isMeant) ?? true) &&
    selector !== undefined &&
    matchesSelector(selector, object.metadata.labels)
  );
}

/** The action with its variables filled in. A value stays within its own argument or part of the URL. */
export function fillAction(action: CustomAction, subject: ActionSubject): ActionBody {
  const { body, terminal } = action;
  const { metadata } = withoutLastApplied(maskSecret(subject.object));
  const { alias } = subject.connection;
  const ref = refOf(alias, subject.object);
  const refuse = (variable: string, why: string) =>
    new OpsError('InvalidArgument', `"${action.name}" cannot use \${${variable}}: ${why}.`, {
      cluster: alias,
      ref,
    });
  const valueOf = (variable: string) => {
    const [, map, key] = OF_METADATA.exec(variable) ?? [];
    const value = map && key ? valueAt(metadata, [map, key]) : VALUES[variable]?.(subject);
    if (typeof value === 'string') return value;
    const why =
      variable === 'context'
        ? `no context of a kubeconfig file has the server and the user of ${alias}`
        : `${describeRef(ref)} has none`;
    throw refuse(variable, why);
  };
  const fill = (template: string, write: (value: string, variable: string) => string) =>
    template.replace(VARIABLE, (_match, variable?: string) =>
      variable === undefined ? '${' : write(valueOf(variable), variable),
    );
  if (body.type === 'url') return { ...body, url: fill(body.url, encodeURIComponent) };

  const argv = body.argv.map((template) => {
    const argument = fill(template, (value, variable) => {
      if (body.type === 'local' && terminal && UNSAFE_FOR_TERMINAL.test(value))
        throw refuse(variable, 'its value has a character that a terminal would not pass as it is');
      if (mayReachShell(body.argv) && !PLAIN_WORD.test(value))
        throw refuse(variable, 'a shell would read its value, which is not a plain word');
      return value;
    });
    if (argument.startsWith('-') && !template.startsWith('-'))
      throw refuse(variablesIn(template)[0] ?? '', 'its value would be taken for an option');
    return argument;
  });
  return { ...body, argv };
}
