// Kustomize publishes no schema. These are the fields of its version 5.
import type { TypeRef } from '../model';
import type { Definitions, OpenApiSchema } from './openapi';
import { definitionSchema } from './schema';

export const KUSTOMIZATION: TypeRef = {
  apiVersion: 'kustomize.config.k8s.io/v1beta1',
  kind: 'Kustomization',
};

type Fields = Record<string, OpenApiSchema>;

const text = (description?: string, ...choices: string[]): OpenApiSchema => ({
  type: 'string',
  description,
  ...(choices.length > 0 && { enum: choices }),
});
const flag = (description: string): OpenApiSchema => ({ type: 'boolean', description });
const list = (description: string, items = text()): OpenApiSchema => ({
  type: 'array',
  description,
  items,
});
const map = (description: string, values = text()): OpenApiSchema => ({
  type: 'object',
  description,
  additionalProperties: values,
});
const fields = (description: string | undefined, properties: Fields): OpenApiSchema => ({
  type: 'object',
  description,
  properties,
});
const type = (name: string, description?: string): OpenApiSchema => ({
  $ref: name,
  ...(description && { description }),
});

const OF_KIND = {
  group: text('The API group.'),
  version: text('The API version.'),
  kind: text('The kind.'),
};
const OF_OBJECT = {
  ...OF_KIND,
  name: text("The object's name."),
  namespace: text("The object's namespace."),
};
const FIELD_OPTIONS = fields('How to use only a part of the value.', {
  delimiter: text('The text at which the value is split.'),
  index: { type: 'integer', description: 'Which part to use, from 0.' },
  encoding: text(),
  create: flag('Add the field if it is missing.'),
});
const GENERATOR = {
  name: text('The name, to which a hash of the content is added.'),
  namespace: text('The namespace.'),
  behavior: text('What to do if a base has one of this name.', 'create', 'merge', 'replace'),
  literals: list('Keys and values, as KEY=value.'),
  files: list("Files, as path or as key=path. Without a key, the file's name is the key."),
  envs: list('Files with a KEY=value on each line.'),
  env: text('Deprecated. Use envs.'),
  options: type('GeneratorOptions'),
};

const DEFINITIONS: Definitions = {
  Kustomization: fields('Says which manifests kustomize builds, and how it changes them.', {
    apiVersion: text(
      'The version of this format. A Component has v1alpha1.',
      KUSTOMIZATION.apiVersion,
      'kustomize.config.k8s.io/v1alpha1',
    ),
    kind: text(
      'A Component is a part that several kustomizations can add.',
      'Kustomization',
      'Component',
    ),
    metadata: fields('Kustomize does not use this.', {
      name: text(),
      namespace: text(),
      labels: map('Labels.'),
      annotations: map('Annotations.'),
    }),
    resources: list('Manifest files, folders with a kustomization, and URLs.'),
    components: list('Folders with a Component.'),
    namespace: text('The namespace for every object that has one.'),
    namePrefix: text('Goes before every name. References to the names follow.'),
    nameSuffix: text('Goes after every name. References to the names follow.'),
    labels: list('Labels for every object.', type('Label')),
    commonAnnotations: map('Annotations for every object and pod template.'),
    images: list('New names, tags or digests for images.', type('Image')),
    replicas: list('New numbers of replicas.', type('Replicas')),
    patches: list('Strategic merge patches and JSON patches.', type('Patch')),
    replacements: list('Copies the value of one field into other fields.', type('Replacement')),
    configMapGenerator: list(
      'ConfigMaps to make from files and literals.',
      type('ConfigMapGenerator'),
    ),
    secretGenerator: list('Secrets to make from files and literals.', type('SecretGenerator')),
    generatorOptions: type('GeneratorOptions'),
    helmCharts: list(
      'Charts to render. This needs --enable-helm in the setting kubeops.kustomize.flags.',
      type('HelmChart'),
    ),
    helmGlobals: fields('Settings for all charts.', {
      chartHome: text('The folder that holds the charts. The default is charts.'),
      configHome: text("The folder for helm's own configuration."),
    }),
    generators: list('Plugins that make objects, as files or folders.'),
    transformers: list('Plugins that change objects, as files or folders.'),
    validators: list('Plugins that check objects, as files or folders.'),
    configurations: list(
      'Files that tell kustomize where custom kinds have names, labels and images.',
    ),
    crds: list('Files with the OpenAPI definitions of custom kinds.'),
    openapi: map('The schema by which patches are merged: a path, or a version of Kubernetes.'),
    buildMetadata: list(
      'What kustomize records on each object.',
      text(undefined, 'managedByLabel', 'originAnnotations', 'transformerAnnotations'),
    ),
    sortOptions: fields('The order of the objects in the result.', {
      order: text(
        'fifo keeps the order of the resources, and legacy sorts by kind.',
        'legacy',
        'fifo',
      ),
      legacySortOptions: fields('The kinds that come first and last.', {
        orderFirst: list('Kinds.'),
        orderLast: list('Kinds.'),
      }),
    }),
    bases: list('Deprecated. Use resources.'),
    commonLabels: map('Deprecated. Use labels with includeSelectors.'),
    imageTags: list('Deprecated. Use images.', type('Image')),
    patchesStrategicMerge: list('Deprecated. Use patches.'),
    patchesJson6902: list('Deprecated. Use patches.', type('Patch')),
    helmChartInflationGenerator: list('Deprecated. Use helmCharts.', {}),
    vars: list('Deprecated. Use replacements.', {}),
  }),
  Label: fields(undefined, {
    pairs: map('The labels.'),
    includeSelectors: flag(
      "Add them to selectors and pod templates too. A stored workload's selector cannot change.",
    ),
    includeTemplates: flag('Add them to pod templates too.'),
    fields: list(
      'More places to add them.',
      fields(undefined, {
        ...OF_KIND,
        path: text('As in spec/template/metadata/labels.'),
        create: flag('Add the field if it is missing.'),
      }),
    ),
  }),
  Image: fields(undefined, {
    name: text('The image as the manifests name it, without its tag.'),
    newName: text('The name to use in its place.'),
    newTag: text('The tag to use.'),
    tagSuffix: text('Goes after the tag.'),
    digest: text('The digest to use, as sha256:…'),
  }),
  Replicas: fields(undefined, {
    name: text("The workload's name."),
    count: { type: 'integer', description: 'The number of replicas.' },
  }),
  Patch: fields(undefined, {
    path: text('The file of the patch.'),
    patch: text('The patch itself, in place of a path.'),
    target: type('Selector', 'The objects to patch. A JSON patch needs this.'),
    options: map('allowNameChange and allowKindChange.', { type: 'boolean' }),
  }),
  Selector: fields(undefined, {
    ...OF_OBJECT,
    labelSelector: text('As in app=web,tier!=db.'),
    annotationSelector: text('The same for annotations.'),
  }),
  Replacement: fields(undefined, {
    path: text('A file that holds the replacement.'),
    source: fields('The field to copy.', {
      ...OF_OBJECT,
      fieldPath: text('The default is metadata.name.'),
      options: FIELD_OPTIONS,
    }),
    sourceValue: text('A value to copy, in place of a source.'),
    targets: list(
      'Where to copy it.',
      fields(undefined, {
        select: type('Selector', 'The objects to change.'),
        reject: list('The objects to leave out.', type('Selector')),
        fieldPaths: list('As in spec.template.spec.containers.[name=web].image.'),
        options: FIELD_OPTIONS,
      }),
    ),
  }),
  ConfigMapGenerator: fields(undefined, GENERATOR),
  SecretGenerator: fields(undefined, {
    ...GENERATOR,
    type: text('The type of the Secret. The default is Opaque.'),
  }),
  GeneratorOptions: fields('Options for the ConfigMaps and Secrets that are made.', {
    labels: map('Their labels.'),
    annotations: map('Their annotations.'),
    disableNameSuffixHash: flag('Add no hash to the name. A change then restarts no pods.'),
    immutable: flag('Make them immutable.'),
  }),
  HelmChart: fields(undefined, {
    name: text('The name of the chart.'),
    repo: text("The URL of the chart's repository."),
    version: text('The version of the chart.'),
    releaseName: text('The name of the release.'),
    nameTemplate: text('A template for the name of the release.'),
    namespace: text('The namespace of the release.'),
    valuesFile: text("A file of values, in place of the chart's own."),
    additionalValuesFiles: list('More files of values.'),
    valuesInline: map('Values.', {}),
    valuesMerge: text('How valuesInline goes with valuesFile.', 'merge', 'override', 'replace'),
    includeCRDs: flag("Render the chart's CRDs too."),
    skipHooks: flag('Leave out hooks.'),
    skipTests: flag('Leave out tests.'),
    apiVersions: list('For .Capabilities.APIVersions.'),
    kubeVersion: text('For .Capabilities.KubeVersion.'),
    devel: flag('Allow development versions.'),
    debug: flag('Run helm with --debug.'),
  }),
};

export const KUSTOMIZATION_SCHEMA = definitionSchema('Kustomization', DEFINITIONS);
