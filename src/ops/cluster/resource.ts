import { OpsError, type TypeRef } from '../model';

/** A kind in one version, as discovery describes it. */
export interface Resource extends TypeRef {
  readonly group: string;
  readonly plural: string;
  readonly singular: string;
  readonly shortNames: readonly string[];
  readonly namespaced: boolean;
  readonly verbs: readonly string[];
  readonly subresources: readonly string[];
}

interface PathParts {
  readonly namespace?: string;
  readonly name?: string;
  readonly subresource?: string;
}

export function resourcePath(
  resource: Pick<Resource, 'group' | 'apiVersion' | 'namespaced' | 'plural'>,
  { namespace, name, subresource }: PathParts = {},
): string {
  return [
    resource.group ? '/apis' : '/api',
    resource.apiVersion,
    ...(resource.namespaced && namespace ? ['namespaces', segment('namespace', namespace)] : []),
    resource.plural,
    ...(name === undefined ? [] : [segment('name', name)]),
    ...(subresource ? [subresource] : []),
  ].join('/');
}

/** Escaping alone is not enough: the server decodes a path before it routes it. */
function segment(field: string, value: string): string {
  if (/^\.{0,2}$|[/%]/.test(value)) {
    throw new OpsError('InvalidArgument', `${JSON.stringify(value)} is not a valid ${field}.`, {
      hint: `A ${field} cannot be empty, "." or "..", nor contain "/" or "%".`,
    });
  }
  return encodeURIComponent(value);
}

/**
 * Finds what a person means by `StatefulSet`, `statefulsets`, `stateful_set`, `sts`,
 * `statefulsets.apps` or `statefulsets.v1.apps`. The first of `resources` wins a tie.
 */
export function matchResource(resources: readonly Resource[], text: string): Resource | undefined {
  const [head = '', ...rest] = text.trim().toLowerCase().split('.');
  const name = head.replace(/[_-]/g, '');
  const qualifier = rest.join('.');
  const candidates = resources.filter(
    ({ group, apiVersion }) =>
      !qualifier || qualifier === group || qualifier === apiVersion.split('/').reverse().join('.'),
  );
  return (
    candidates.find(({ kind, plural, singular }) =>
      [kind.toLowerCase(), plural, singular].some((known) => known === name || known === head),
    ) ?? candidates.find(({ shortNames }) => shortNames.includes(head))
  );
}
