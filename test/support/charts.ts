// Random charts: what one is made of, and its files.
import fc from 'fast-check';
import { tempFolder } from './files';
import { claim, configMap, definition, deployment, job, secret } from './manifests';

/** What a chart's cluster-scoped objects are called. Each twin has its own. */
export interface Names {
  /** The namespace that the chart makes for itself. */
  workers: string;
  group: string;
}

const COLOUR = '{{ .Values.colour }}';
const RBAC = 'rbac.authorization.k8s.io';

const idle = (name) => deployment(name, { replicas: 0, unscheduled: true });
const coloured = (name, namespace?) => configMap(name, { colour: COLOUR }, namespace);
const onlyIf = (condition, object) => `{{ if ${condition} }}\n${JSON.stringify(object)}\n{{ end }}`;
const serves = (api) => `.Capabilities.APIVersions.Has "${api}"`;

export function annotated(object, annotations) {
  return { ...object, metadata: { ...object.metadata, annotations } };
}

export function custom(group, kind, name, spec = {}) {
  return { apiVersion: `${group}/v1`, kind, metadata: { name }, spec };
}

function hook(object, events, policy?, weight = 0) {
  return annotated(object, {
    'helm.sh/hook': events,
    'helm.sh/hook-weight': String(weight),
    ...(policy && { 'helm.sh/hook-delete-policy': policy }),
  });
}

const BEFORE = 'pre-install,pre-upgrade,pre-rollback,pre-delete';
const AFTER = 'post-install,post-upgrade,post-rollback,post-delete';
const BOTH_POLICIES = 'before-hook-creation,hook-succeeded';

/** What any chart may have. */
const PARTS = {
  secret: () => [secret('login', { password: `${COLOUR}-horse-battery` })],
  claim: () => [claim('data')],
  'keep mark': () => [annotated(coloured('kept'), { 'helm.sh/resource-policy': 'keep' })],
  'random name': () => [configMap('run-{{ randAlpha 8 | lower }}')],
  'role and binding': () => [
    {
      apiVersion: `${RBAC}/v1`,
      kind: 'Role',
      metadata: { name: 'reader' },
      rules: [{ apiGroups: [''], resources: ['configmaps'], verbs: ['get'] }],
    },
    {
      apiVersion: `${RBAC}/v1`,
      kind: 'RoleBinding',
      metadata: { name: 'reader' },
      roleRef: { apiGroup: RBAC, kind: 'Role', name: 'reader' },
      subjects: [{ kind: 'ServiceAccount', name: 'default' }],
    },
  ],
  // Without a cluster, helm knows of groups but not of kinds.
  capabilities: () => [
    `{{ if not (${serves('apps/v1/Deployment')}) }}{{ fail "No Deployments here" }}{{ end }}`,
    configMap('version', { server: '{{ .Capabilities.KubeVersion.Version }}' }),
  ],
  lookup: (_names, { isAdministrator }) => [
    onlyIf(
      isAdministrator
        ? 'lookup "v1" "Namespace" "" "kube-system"'
        : 'lookup "v1" "ServiceAccount" .Release.Namespace "default"',
      configMap('looked-up'),
    ),
  ],
  'hook without a policy': () => [hook(coloured('plain-hook'), BEFORE)],
  'hook that is replaced': () => [
    hook(secret('replaced-hook', { colour: COLOUR }), AFTER, 'before-hook-creation'),
  ],
  'hook that is removed': () => [
    hook(coloured('removed-hook'), AFTER, 'hook-succeeded,hook-failed'),
  ],
  'hook that makes way for a new selector': () => {
    const { spec } = idle(COLOUR);
    return [
      { ...idle('relabelled'), spec },
      hook(idle('relabelled'), 'pre-install,pre-upgrade,pre-rollback', BOTH_POLICIES),
    ];
  },
};

/** What only an administrator can install. */
const CLUSTER_PARTS = {
  namespace: ({ workers }) => [
    { apiVersion: 'v1', kind: 'Namespace', metadata: { name: workers } },
    coloured('inside', workers),
  ],
  'CRD in templates': ({ group }) => [definition(group, 'Dial')],
};

/** What needs the chart's `crds` folder. */
const CUSTOM_PARTS = {
  'custom resource': ({ group }) => [custom(group, 'Gear', 'gear', { colour: COLOUR })],
  'custom resource if served': ({ group }) => [
    onlyIf(serves(`${group}/v1/Gear`), custom(group, 'Gear', 'optional')),
  ],
};

/** Objects that may be there before the chart that has them. */
export const HEIRLOOMS = [secret('old-login', { password: 'inherited' }), claim('old-data')];

/** What a history adds on purpose. A Job takes seconds. */
const RARE_PARTS = {
  heirlooms: () => HEIRLOOMS,
  'hook that is a Job': () => [hook(job('migrate', 'true'), 'pre-install,pre-upgrade')],
};

const ALL_PARTS = { ...PARTS, ...CLUSTER_PARTS, ...CUSTOM_PARTS, ...RARE_PARTS };
export const PART_NAMES = Object.keys(ALL_PARTS);

/** How a run fails. A dry run can see only the first: a clash is with what a hook has just made. */
const FAULTS = {
  invalid: (name, place) => [place(configMap(name, { 'bad key': 'x' }))],
  clash: (name, place) => [
    hook({ ...configMap(name, { by: 'hook' }), immutable: true }, eventsOf('pre'), undefined, -2),
    place(configMap(name, { by: 'other' })),
  ],
  job: (name, place) => [place(job(name, 'false'))],
};
const eventsOf = (when) => `${when}-install,${when}-upgrade`;
const PLACES = {
  'pre-hook': (object) => hook(object, eventsOf('pre'), 'hook-failed', -1),
  object: (object) => object,
  'post-hook': (object) => hook(object, eventsOf('post'), 'hook-failed', -1),
};
export const FAULT_PLACES = Object.keys(PLACES);

/** What stays the same in all charts of a history. */
export interface Traits {
  isAdministrator: boolean;
  /** Helm reads that folder only when it installs. */
  hasCrdsFolder: boolean;
}

export interface Chart {
  parts: string[];
  fault?: { place: string; way: keyof typeof FAULTS; name: string };
}

/** Any of the parts that the traits allow, each as likely as not. */
export function anyParts({ isAdministrator, hasCrdsFolder }: Traits): fc.Arbitrary<string[]> {
  const names = Object.keys({
    ...PARTS,
    ...(isAdministrator && CLUSTER_PARTS),
    ...(hasCrdsFolder && CUSTOM_PARTS),
  });
  return fc
    .tuple(...names.map(() => fc.boolean()))
    .map((chosen) => names.filter((_, index) => chosen[index]));
}

export const anyValues = fc.record(
  {
    colour: fc.constantFrom('blue', 'green', 'pink'),
    db: fc.record({ enabled: fc.boolean() }),
  },
  { requiredKeys: [] },
);

const template = (documents) =>
  documents.map((each) => (typeof each === 'string' ? each : JSON.stringify(each))).join('\n---\n');

/** Every chart has the ConfigMap `settings`, the Deployment `web` and a subchart that is off. */
export function chartFolder({ parts, fault }: Chart, traits: Traits, names: Names): string {
  const about = (name) => ({ apiVersion: 'v2', name, version: '1.0.0' });
  const dependencies = [{ name: 'db', version: '1.0.0', condition: 'db.enabled' }];
  return tempFolder({
    'Chart.yaml': JSON.stringify({ ...about('shop'), dependencies }),
    'values.yaml': JSON.stringify({ colour: 'red', db: { enabled: false } }),
    'charts/db/Chart.yaml': JSON.stringify(about('db')),
    'charts/db/templates/db.yaml': template([configMap('db')]),
    'templates/base.yaml': template([coloured('settings'), idle('web')]),
    ...Object.fromEntries(
      parts.map((part) => [
        `templates/${part.replaceAll(' ', '-')}.yaml`,
        template(ALL_PARTS[part](names, traits)),
      ]),
    ),
    ...(fault && {
      'templates/fault.yaml': template(FAULTS[fault.way](fault.name, PLACES[fault.place])),
    }),
    ...(traits.hasCrdsFolder && { 'crds/gear.yaml': template([definition(names.group, 'Gear')]) }),
  });
}
