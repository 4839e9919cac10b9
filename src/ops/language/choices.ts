// The names that fit a field: of other objects, of their keys and ports, and of the object's own parts.
import { basename } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { NAMESPACE, sameKind, SERVICE, type FieldPath, type TypeRef } from '../model';
import { namespaceOf, referencesOf, selectorOf } from '../relations';
import { innerReferencesOf } from './contents';
import { keysAndPortsOf, podSourceOf, type KeysAndPorts } from './lookups';
import type { Spot } from './places';
import type { LanguageContext } from './context';
import type { WorkspaceObject } from './workspace';

export interface ValueChoice {
  readonly value: string | number | boolean;
  /** Where it comes from. */
  readonly detail?: string;
}

/** Each once: what is in the workspace comes before what is only on the target. */
export function namesFor(spot: Spot, around: LanguageContext): ValueChoice[] {
  const choices = new Map<unknown, ValueChoice>();
  for (const { values, detail } of groupsFor(spot, around)) {
    for (const value of values) {
      const isName = typeof value === 'string' || typeof value === 'number';
      if (isName && !choices.has(value)) choices.set(value, { value, detail });
    }
  }
  return [...choices.values()];
}

interface Group {
  readonly values: readonly unknown[];
  readonly detail: string;
}

function groupsFor({ object, path }: Spot, around: LanguageContext): Group[] {
  const isHere = (field?: { path: FieldPath }) => isDeepStrictEqual(field?.path, path);
  if (isHere({ path: ['metadata', 'namespace'] })) return objectNames(NAMESPACE, undefined, around);
  if (sameKind(object, SERVICE) && path.at(-1) === 'targetPort') return podPorts(object, around);
  const inner = innerReferencesOf(object).find(isHere);
  if (inner) return [{ values: inner.declared.map(({ value }) => value), detail: inner.to }];

  const reference = referencesOf(object).find((each) =>
    [each, ...each.keys, each.port].some(isHere),
  );
  if (!reference) return [];
  const { to } = reference;
  if (isHere(reference)) return objectNames(to, to.namespace, around);
  around.isWorkspaceRead();
  const wanted = path.at(-1) === 'name' ? 'string' : 'number';
  const pick = (offer: KeysAndPorts | null | undefined) =>
    isHere(reference.port) ? offer?.ports.filter((port) => typeof port === wanted) : offer?.keys;
  return [
    ...around.workspace.named(to).map((written) => ({
      values: pick(keysAndPortsOf(written.object)) ?? [],
      detail: fileOf(written),
    })),
    { values: pick(around.liveOffer(to)) ?? [], detail: around.describeTarget(to.namespace) },
  ];
}

function objectNames(
  type: TypeRef,
  namespace: string | undefined,
  around: LanguageContext,
): Group[] {
  around.isWorkspaceRead();
  const live = around.liveNames(type, namespace)?.items ?? [];
  return [
    ...around.workspace
      .ofKind(type, namespace)
      .map((written) => ({ values: [written.name], detail: fileOf(written) })),
    { values: live, detail: around.describeTarget(namespace) },
  ];
}

function podPorts(service: TypeRef, around: LanguageContext): Group[] {
  const [selector, namespace] = [selectorOf(service)?.value, namespaceOf(service)];
  if (!selector) return [];
  around.isWorkspaceRead();
  const written = around.writtenSelected(selector, namespace);
  const sources =
    written.length > 0
      ? written.map(({ object }) => podSourceOf(object))
      : around.liveSelected(selector, namespace).items;
  return sources.map(({ kind, name, ports }) => ({ values: ports, detail: `${kind} ${name}` }));
}

function fileOf({ source }: WorkspaceObject): string {
  return basename(source.file ?? '');
}
