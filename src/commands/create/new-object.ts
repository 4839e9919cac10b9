import { ask } from '../../editor/prompts';
import { labelOf } from '../../editor/text';
import { isNamespaceName } from '../../editor/namespaces';
import {
  NAMESPACE,
  planCreate,
  refOf,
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

export const metadataParam = optional(
  'metadata',
  record,
  'More of the metadata, such as `labels`.',
);
export const appendHashParam = flag(
  'appendHash',
  "Add a hash of the content to a Secret's or ConfigMap's name, as kubectl does.",
);

interface NameRule {
  readonly accepts: (name: string) => boolean;
  readonly expected: string;
}

export const LABEL_NAME: NameRule = {
  accepts: isNamespaceName,
  expected: 'Use up to 63 lower-case letters, digits and "-", with no "-" at either end.',
};

export const SUBDOMAIN_NAME: NameRule = {
  accepts: (name) =>
    name.length <= 253 &&
    name.split('.').every((part) => /^[a-z0-9]([-a-z0-9]*[a-z0-9])?$/.test(part)),
  expected:
    'Use lower-case letters, digits, "-" and ".", and start and end with a letter or digit.',
};

export function askForName(
  title: string,
  { kind }: TypeRef,
  rule: NameRule,
  value?: string,
): Promise<string> {
  return ask({
    title,
    value,
    prompt: `The name of the ${kind}.`,
    check: (name) => (rule.accepts(name) ? undefined : rule.expected),
  });
}

export async function titleOf(call: Call): Promise<string> {
  return `${call.title} on ${await labelOf(await call.value(clusterParam))}`;
}

export function nameParam(type: TypeRef, rule: NameRule): Param<string> {
  return required('name', text, 'The name.', async (call) =>
    askForName(await titleOf(call), type, rule),
  );
}

export function createOne(
  call: Call,
  cluster: Cluster,
  object: KubeObject,
  options: WriteOptions & NamingOptions,
): Promise<Outcome | undefined> {
  return performOne(
    call,
    planCreate(cluster, [{ ref: refOf(cluster.alias, object), object }], options),
    options,
  );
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
    name: nameParam(NAMESPACE, LABEL_NAME),
    metadata: metadataParam,
    options: writeOptions,
  },
  run: ({ cluster, name, metadata, options }, call) =>
    createOne(call, cluster, { ...NAMESPACE, metadata: { ...metadata, name } }, options),
});
