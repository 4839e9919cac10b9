import * as vscode from 'vscode';
import { NewDocuments } from '../../editor/documents/new-documents';
import { FileTargets } from '../../editor/manifests/targets';
import { answersTo } from '../../editor/ui/answers';
import { runInteractively } from '../../editor/ui/notify';
import { pick, separator } from '../../editor/ui/prompts';
import {
  groupKind,
  sameKind,
  sortKinds,
  starterFromSchema,
  STARTERS,
  starterSnippet,
  type Resource,
  type Starter,
  type TypeRef,
} from '../../ops';
import { kindIcon } from '../../tree/icons';
import {
  apiVersionArg,
  argsOf,
  askable,
  clusterArg,
  clusterParam,
  command,
  connectionArg,
  defaultNamespace,
  kindArg,
  onRows,
  optional,
  pickKind,
  text,
  type Call,
  type Param,
} from '../framework';

const WIZARDS = new Map(
  (['Namespace', 'Secret', 'ConfigMap'] as const).map((kind) => [
    kind as string,
    `create${kind}` as const,
  ]),
);

const everydayStarter = (type: TypeRef) => STARTERS.find((starter) => sameKind(starter.type, type));

/** Null if a person is to choose. */
const kindParam = askable({
  args: [
    {
      ...kindArg,
      doc: 'The kind. A plural, a short name or a kind that has no built-in starter is looked up on the cluster.',
    },
    apiVersionArg,
  ],
  given: (call) => {
    const clicked = call.subjects[0]?.name === undefined ? call.subjects[0]?.type : undefined;
    const kind = call.given(kindArg) ?? clicked?.kind;
    return kind
      ? { kind, apiVersion: call.given(apiVersionArg) ?? clicked?.apiVersion }
      : undefined;
  },
  ask: () => null,
});

/** An everyday kind needs no cluster. */
const starterParam: Param<Starter> = {
  args: argsOf(clusterParam, kindParam),
  resolve: async (call) => {
    const { kind, apiVersion } = (await call.value(kindParam)) ?? {};
    const everyday = kind
      ? STARTERS.find(
          ({ type }) => type.kind === kind && type.apiVersion === (apiVersion ?? type.apiVersion),
        )
      : await pickEveryday(call);
    if (everyday) return everyday;

    const cluster = await call.value(clusterParam);
    const resource = kind
      ? await call.work(`Connecting to ${cluster.alias}`, (signal) =>
          cluster.discovery.resolve(kind, apiVersion, signal),
        )
      : await pickKind(call, await creatableKinds(call));
    return (
      everydayStarter(resource) ??
      call.work(`Reading the schema of ${resource.kind}`, (signal) =>
        starterFromSchema(cluster, resource, signal),
      )
    );
  },
};

function pickEveryday(call: Call): Promise<Starter | undefined> {
  const choices = STARTERS.map((starter) => ({
    label: starter.type.kind,
    description: starter.type.apiVersion,
    iconPath: kindIcon(starter.type),
    value: starter,
  }));
  const other = {
    label: 'Another Kind…',
    description: "From the cluster's schema",
    iconPath: new vscode.ThemeIcon('ellipsis'),
    alwaysShow: true,
    value: undefined,
  };
  return pick([...choices, separator(''), other], {
    title: call.title,
    placeholder: 'Kind',
    answers: answersTo(call.services, 'starter'),
  });
}

async function creatableKinds(call: Call): Promise<Resource[]> {
  const { alias, discovery } = await call.value(clusterParam);
  const resources = await call.work(`Connecting to ${alias}`, (signal) =>
    discovery.resources(signal),
  );
  return sortKinds(resources.filter(({ verbs }) => verbs.includes('create')));
}

function prefersWizard({ kind }: TypeRef): Promise<boolean> {
  const choices = [
    {
      label: 'Step by Step',
      description: `Answer a few questions, and the ${kind} is created`,
      value: true,
    },
    { label: 'From a Manifest', description: 'Edit a starter, then apply it', value: false },
  ];
  return pick(choices, { title: `New ${kind}` });
}

export const newResource = command({
  id: 'newResource',
  title: 'New Resource…',
  icon: 'add',
  summary: 'Opens a starter manifest with tab stops. It writes nothing to a cluster.',
  effect: 'read',
  menus: [
    ...onRows({
      on: ['kind'],
      verb: 'create',
      notState: 'readOnly',
      section: 'edit',
      order: 5,
      inline: true,
    }),
    ...onRows({ on: ['cluster', 'namespace'], notState: 'readOnly', section: 'edit', order: 5 }),
  ],
  params: {
    starter: starterParam,
    namespace: optional(
      'namespace',
      text,
      'The namespace in the new manifest. Default: the default namespace of `cluster` if that is given, or else `default`.',
    ),
  },
  run: async ({ starter, namespace }, call) => {
    const where = whereOf(call, namespace);
    const known = where.cluster !== undefined || !STARTERS.includes(starter);
    const cluster = known ? await call.value(clusterParam) : undefined;
    const editor = await vscode.window.showTextDocument(
      await call.services.use(NewDocuments).open(starter.type, `New ${starter.type.kind}`),
      { preview: false },
    );
    // Or the manifest would be offered to the default cluster, not to the one that was clicked.
    if (cluster) {
      const target = { ...where, cluster: where.cluster ?? cluster.alias };
      await call.services.use(FileTargets).choose(editor.document.uri, target);
    }
    // The editor would turn the starter's indentation into tabs, or into wider steps.
    editor.options = { insertSpaces: true, tabSize: 2 };
    const inNamespace = where.namespace ?? (cluster ? defaultNamespace(cluster) : 'default');
    await editor.insertSnippet(new vscode.SnippetString(starterSnippet(starter, inNamespace)));
  },
  interact: async ({ starter: { type }, namespace }, call, run) => {
    const wizard = WIZARDS.get(groupKind(type));
    if (!wizard || !(await prefersWizard(type))) return run();
    return runInteractively(wizard, {
      ...whereOf(call, namespace),
      connection: call.given(connectionArg),
    });
  },
});

function whereOf(call: Call, namespace?: string) {
  const [clicked] = call.subjects;
  return {
    cluster: clicked?.cluster ?? call.given(clusterArg),
    namespace: namespace ?? clicked?.namespace,
  };
}
