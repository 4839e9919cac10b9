import { valueAt } from '../../../model';
import { format } from '../formats';
import type { Part, Rules } from './part';

const LABEL = '[a-z](?:[-a-z\\d]*[a-z\\d])?';
const NAME = format(
  'name',
  'up to 63 lower-case letters, digits and "-", with a letter first',
  LABEL,
  63,
);
const KIND = {
  what: 'kind',
  words: 'up to 63 letters and digits, with a letter first',
  fits: (text: string) => NAME.fits(text.toLowerCase()),
};
const GROUP = format(
  'group',
  'a domain name in lower case, with at least one "."',
  '[-a-z\\d]+(?:\\.[-a-z\\d]+)+',
  253,
);
const TYPES = ['object', 'array', 'string', 'integer', 'number', 'boolean'];

/** The server wants a type for every field, outside `anyOf` and its like. */
function structural(schema: Part): void {
  const isFree = ['int-or-string', 'preserve-unknown-fields'].some((key) =>
    schema.get(`x-kubernetes-${key}`),
  );
  if (!isFree) schema.needs('type', 'for each field of a CRD');
  schema.among('type', TYPES);
  schema.forbids('$ref', 'in a CRD');
  if (schema.text('type') === 'array') schema.needs('items', 'when type is array');
  for (const inner of schema.parts('items', 'additionalProperties')) structural(inner);
  for (const { path } of schema.keys('properties'))
    if (typeof valueAt(schema.object, path) === 'object') structural(schema.at(path));
}

export const CRD_RULES: Rules = {
  'apiextensions.v1.CustomResourceDefinition': (crd) => {
    crd.needs('spec');
    const [plural, group, name] = ['spec.names.plural', 'spec.group', 'metadata.name'].map(
      (field) => crd.text(field),
    );
    const meant = `${plural ?? ''}.${group ?? ''}`;
    if (plural && group && name && name !== meant)
      crd.refuse('metadata.name', 'The name of a CRD is its plural and its group.', {
        code: 'conflict',
        meant,
      });
  },
  'apiextensions.v1.CustomResourceDefinitionSpec': (spec) => {
    for (const field of ['group', 'names', 'scope', 'versions']) spec.needs(field);
    spec.matches('group', GROUP);
    spec.among('scope', ['Namespaced', 'Cluster']);
    spec.unique('version', 'versions[].name');
    for (const names of spec.parts('names')) {
      for (const field of ['plural', 'kind']) names.needs(field);
      for (const field of ['plural', 'singular', 'shortNames[]', 'categories[]'])
        names.matches(field, NAME);
      names.matches('kind', KIND);
    }
    const versions = spec.parts('versions[]');
    if (versions.length > 0 && versions.filter((version) => version.get('storage')).length !== 1)
      spec.conflict('versions', 'Exactly one version must have storage: true.');
    for (const version of versions) {
      version.needs('name');
      version.matches('name', NAME);
      // A CRD from before Kubernetes 1.16 may still be stored with any schema, or none.
      if (spec.get('preserveUnknownFields')) continue;
      version.needs('schema.openAPIV3Schema');
      version.among('schema.openAPIV3Schema.type', ['object']);
      version.parts('schema.openAPIV3Schema').forEach(structural);
    }
  },
};
