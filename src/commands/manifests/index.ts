import { RULES_SETTING } from '../../editor/manifests/rules';
import { DIALECT_SETTING } from '../../editor/manifests/variables';
import { KUSTOMIZE_FLAGS_SETTING, TEMPLATE_DIALECTS } from '../../ops';
import type { Area } from '../framework';
import { apply, applySelection, diff } from './apply';
import { deleteManifest, readManifest, revealManifest } from './others';
import { chooseTarget, chooseVariables, previewRendered, toggleApplyOnSave } from './target';

const list = (description: string) => ({ type: 'array', items: { type: 'string' }, description });

export const manifests: Area = {
  title: 'Manifests',
  commands: [
    apply,
    applySelection,
    diff,
    deleteManifest,
    readManifest,
    revealManifest,
    chooseTarget,
    toggleApplyOnSave,
    previewRendered,
    chooseVariables,
  ],
  activationEvents: [
    'onLanguage:yaml',
    'onLanguage:json',
    'onLanguage:jinja',
    'workspaceContains:**/*.{yaml,yml}.j2',
  ],
  settings: {
    [RULES_SETTING]: {
      markdownDescription:
        'Files to apply whenever you save them, and where to. The first rule that matches counts.',
      type: 'array',
      default: [],
      scope: 'resource',
      restricted: true,
      items: {
        type: 'object',
        required: ['files'],
        additionalProperties: false,
        defaultSnippets: [{ body: { files: 'k8s/**/*.yaml', cluster: '$1', namespace: '$2' } }],
        properties: {
          files: { type: 'string', description: 'A glob, relative to the workspace folder.' },
          cluster: { type: 'string', default: 'default', description: 'The alias.' },
          namespace: { type: 'string', description: 'The namespace for objects that have none.' },
          ignoreLabels: list('Labels that keep their live value.'),
          ignoreAnnotations: list('Annotations that keep their live value.'),
          ignoreFields: list('Fields, as JSON pointers, that keep their live value.'),
        },
      },
    },
    'kubeops.templateContext': {
      markdownDescription:
        'The variables of `*.yaml.j2` files in the editor. **Kube Ops: Choose Template Variables** adds those of a file.',
      type: 'object',
      default: {},
      scope: 'resource',
    },
    [DIALECT_SETTING]: {
      markdownDescription: 'The rules by which the editor renders `*.yaml.j2` files.',
      type: 'string',
      enum: TEMPLATE_DIALECTS,
      enumDescriptions: [
        "Jinja2's own, with Ansible's and Salt's filters.",
        'The line break after a {% tag %} is removed, None prints as nothing, and a variable may use others.',
        "regex_search, tojson and unique have Salt's meaning.",
      ],
      default: 'jinja',
    },
    [KUSTOMIZE_FLAGS_SETTING]: {
      markdownDescription:
        'Flags for kustomize, such as `--enable-helm`. Put one flag in each item. Kustomize runs only in a trusted workspace.',
      type: 'array',
      items: {
        type: 'string',
        examples: ['--enable-helm', '--load-restrictor=LoadRestrictionsNone'],
      },
      default: [],
      scope: 'machine-overridable',
      restricted: true,
    },
    'kubeops.codeLens': {
      markdownDescription: 'Show Apply, Diff and Reveal over each document of a manifest.',
      type: 'boolean',
      default: true,
      scope: 'resource',
    },
  },
};
