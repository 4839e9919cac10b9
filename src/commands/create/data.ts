import * as z from 'zod';
import { answersTo } from '../../editor/ui/answers';
import { workspacePath } from '../../editor/window/local-paths';
import {
  CONFIG_MAP,
  dataObject,
  isRecord,
  isSecret,
  planDataReplacement,
  readDataDocument,
  readDataSources,
  REGISTRY_SECRET,
  registryData,
  SECRET,
  TLS_SECRET,
  withHashedName,
  withMetadata,
  type DataSources,
  type RegistryLogin,
  type TypeRef,
} from '../../ops';
import {
  anyText,
  argsOf,
  askable,
  clusterParam,
  command,
  flag,
  group,
  namespaceParam,
  onRows,
  optional,
  performOne,
  text,
  textList,
  textMap,
  writeOptions,
  type Call,
  type Command,
} from '../framework';
import { readCallSource, templateParams } from '../manifests/source';
import { askForContent, pickSecretType, type WizardContent } from './data-wizard';
import {
  appendHashParam,
  createOne,
  keepingAnswers,
  metadataParam,
  nameParam,
  titleWithCluster,
} from './new-object';

/** The names that `kubectl create secret` has for the common types. */
const SECRET_TYPES = new Map([
  ['generic', ''],
  ['opaque', 'Opaque'],
  ['docker-registry', REGISTRY_SECRET],
  ['tls', TLS_SECRET],
]);

const pathArg = text.transform(workspacePath).meta({ title: 'a path' });

const filesArg = z
  .union([textMap, textList, anyText])
  .transform((files) =>
    isRecord(files)
      ? Object.entries(files).map(([key, path]) => ({ key, path: workspacePath(path) }))
      : [files].flat().map((item) => {
          const [, key, path = item] = /^([-.\w]+)=(.+)$/.exec(item) ?? [];
          return { key, path: workspacePath(path) };
        }),
  )
  .meta({ title: 'a list of paths, or an object that gives a path for each key' });

const loginArg = z
  .object({ server: text, username: text, password: text, email: anyText.optional() })
  .meta({ title: 'an object with "server", "username" and "password"' });

const sourcesParam = group<DataSources>({
  data: optional('data', textMap, 'Values as plain text.'),
  encodedData: optional('encodedData', textMap, 'Values as base64.'),
  files: optional(
    'files',
    filesArg,
    'Paths of files or folders, `key=path` items, or a path for each key. A file may be binary.',
  ),
  envFile: optional('envFile', pathArg, 'The path of an .env file.'),
});

const sourceArg = optional(
  'source',
  text,
  'A file or an `https://` URL with a map of keys to values, or with a manifest of this kind.',
);

interface SecretOptions {
  readonly type?: string;
  readonly registry?: RegistryLogin;
}

const secretParam = group<SecretOptions>({
  type: optional(
    'type',
    text,
    'Any type of Secret, or `docker-registry` or `tls` for short. Default: `Opaque`.',
  ),
  registry: optional(
    'registry',
    loginArg,
    'For a `docker-registry` Secret: `server`, `username`, `password` and optionally `email`.',
  ),
});

function creationOf(kind: TypeRef, order: number): Command {
  const secret = isSecret(kind);
  const own = secret ? secretParam : group<SecretOptions>({});
  const name = nameParam(kind);
  const typeOf = async (call: Call) => {
    const { type, registry } = await call.value(own);
    return SECRET_TYPES.get(type ?? '') ?? type ?? (registry && REGISTRY_SECRET);
  };
  const content = askable<WizardContent>({
    args: argsOf(sourceArg, templateParams),
    given: async (call) => {
      const [sources, { registry }] = [await call.value(sourcesParam), await call.value(own)];
      const source = call.given(sourceArg);
      if (!source && !registry && !Object.values(sources).some(Boolean)) return undefined;
      const document = source
        ? readDataDocument(kind, await readCallSource(call, source))
        : undefined;
      const known = await readDataSources(
        { data: registry && registryData(registry) },
        document?.entries,
      );
      const type = (await typeOf(call)) ?? document?.type;
      return { ...document, type, entries: await readDataSources(sources, known) };
    },
    ask: async (call) => {
      const title = `${await titleWithCluster(call)}: ${await call.value(namespaceParam)}/${await call.value(name)}`;
      const answers = answersTo(call.services, 'Secret type');
      const type =
        (await typeOf(call)) ?? (secret ? await pickSecretType(title, answers) : undefined);
      return askForContent(title, secret, type);
    },
    otherwise: async (call) => ({ type: await typeOf(call), entries: new Map() }),
  });
  return command({
    id: `create${kind.kind}`,
    title: `Create ${kind.kind}…`,
    icon: 'add',
    summary: `Creates a ${kind.kind} from values, files, an .env file or a template.`,
    returns: 'an Outcome',
    effect: 'write',
    menus: [
      ...onRows({ on: ['kind'], kinds: [kind], needs: 'create', section: 'edit', order }),
      ...onRows({
        on: ['namespace'],
        needs: kind === SECRET ? 'createSecret' : 'createConfigMap',
        section: 'edit',
        order,
        more: true,
      }),
    ],
    params: {
      sources: sourcesParam,
      own,
      metadata: metadataParam,
      appendHash: appendHashParam,
      replace: flag(
        'replace',
        'If it exists, replace its data, and keep its type, labels and annotations.',
      ),
      options: writeOptions,
      cluster: clusterParam,
      namespace: namespaceParam,
      name,
      content,
    },
    run: async ({ cluster, namespace, name, metadata, replace, options, ...given }, call) => {
      const ref = { ...kind, cluster: cluster.alias, namespace, name };
      const content = {
        ...given.content,
        metadata: withMetadata(given.content.metadata ?? {}, metadata),
      };
      const appendHash = given.appendHash || content.appendHash;
      const object = dataObject(ref, content);
      if (!replace) return createOne(call, cluster, object, { ...options, appendHash });
      const named = appendHash ? { ...ref, name: withHashedName(object).metadata.name } : ref;
      const plan = await call.work(`Reading from ${cluster.alias}`, (signal) =>
        planDataReplacement(cluster, named, content, signal),
      );
      return performOne(call, plan, {
        ...options,
        review: { by: 'diff', action: `Replace on ${cluster.alias}` },
      });
    },
    interact: keepingAnswers(kind),
  });
}

export const createConfigMap = creationOf(CONFIG_MAP, 6);
export const createSecret = creationOf(SECRET, 7);
