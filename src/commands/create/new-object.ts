import { ask } from '../../editor/ui/prompts';
import { labelOf } from '../../editor/ui/text';
import { isNamespaceName, pickNamespace } from '../../editor/connection/namespaces';
import { offering } from '../../editor/ui/notify';
import {
  DATA_KINDS,
  describeRef,
  hasHttpStatus,
  isAmong,
  NAMESPACE,
  planCreate,
  refOf,
  toOpsError,
  type Cluster,
  type KubeObject,
  type NamingOptions,
  type Outcome,
  type TypeRef,
} from '../../ops';
import {
  clusterParam,
  command,
  flag,
  onRows,
  optional,
  performOne,
  record,
  required,
  text,
  writeOptions,
  type Call,
  type Param,
  type WriteOptions,
} from '../framework';

export const metadataParam = optional('metadata', record, 'More metadata, such as `labels`.');
export const appendHashParam = flag(
  'appendHash',
  "Add a hash of the content to a Secret's or ConfigMap's name, as kubectl does.",
);

const SUBDOMAIN_PART = /^[a-z0-9]([-a-z0-9]*[a-z0-9])?$/;

function nameProblem(type: TypeRef, name: string): string | undefined {
  if (isAmong(type, DATA_KINDS)) {
    return name.length <= 253 && name.split('.').every((part) => SUBDOMAIN_PART.test(part))
      ? undefined
      : 'Use lower-case letters, digits, "-" and ".", and start and end with a letter or digit.';
  }
  return isNamespaceName(name)
    ? undefined
    : 'Use up to 63 lower-case letters, digits and "-", with no "-" at either end.';
}

export function askForName(
  title: string,
  type: TypeRef,
  value?: string,
  prompt = `The name of the ${type.kind}.`,
): Promise<string> {
  return ask({ title, value, prompt, check: (name) => nameProblem(type, name) });
}

export async function titleWithCluster(call: Call): Promise<string> {
  return `${call.title} on ${await labelOf(await call.value(clusterParam))}`;
}

export function nameParam(type: TypeRef): Param<string> {
  return required('name', text, 'The name.', async (call) =>
    askForName(await titleWithCluster(call), type),
  );
}

export function createOne(
  call: Call,
  cluster: Cluster,
  object: KubeObject,
  options: WriteOptions & NamingOptions,
): Promise<Outcome | undefined> {
  const ref = refOf(cluster.alias, object);
  return performOne(call, planCreate(cluster, [{ ref, object }], options), options);
}

/**
 * The `interact` of a command that creates one object. A person whose name or namespace is refused
 * is asked for another, and any other failure can be tried again, so that no answer is lost.
 */
export function keepingAnswers(type: TypeRef) {
  return async function attempt<V extends { name?: string; namespace?: string }>(
    values: V,
    call: Call,
    run: (values: V) => Promise<unknown>,
  ): Promise<unknown> {
    try {
      return await run(values);
    } catch (thrown) {
      const error = toOpsError(thrown);
      offering(error, { 'Try Again': () => attempt(values, call, run) });
      const { ref, status } = error;
      if (ref && status?.reason === 'AlreadyExists') {
        const prompt = `${describeRef(ref)} already exists. Enter another name.`;
        const name = await askForName(
          `Create ${type.kind} on ${ref.cluster}`,
          type,
          values.name ?? ref.name,
          prompt,
        );
        return attempt({ ...values, name }, call, run);
      }
      if (values.namespace && hasHttpStatus(error, 403, 404)) {
        const fault = error.code === 'NotFound' ? 'does not exist' : `refuses this ${type.kind}`;
        const title = `Namespace ${values.namespace} ${fault}. Choose another`;
        const cluster = await call.value(clusterParam);
        // Whoever dismisses the question gets the server's own reason.
        const namespace = await pickNamespace(call.services, cluster, title).catch(() => undefined);
        if (namespace) return attempt({ ...values, namespace }, call, run);
      }
      throw error;
    }
  };
}

export const createNamespace = command({
  id: 'createNamespace',
  title: 'Create Namespace…',
  icon: 'add',
  summary: 'Creates a namespace.',
  returns: 'an Outcome',
  effect: 'write',
  menus: onRows({ on: ['cluster'], section: 'edit', order: 6 }),
  params: {
    cluster: clusterParam,
    name: nameParam(NAMESPACE),
    metadata: metadataParam,
    options: writeOptions,
  },
  run: ({ cluster, name, metadata, options }, call) =>
    createOne(call, cluster, { ...NAMESPACE, metadata: { ...metadata, name } }, options),
  interact: keepingAnswers(NAMESPACE),
});
