// From a name or a selector to what it means, and back.
import { isDeepStrictEqual } from 'node:util';
import type { Source, Span } from '../manifest';
import {
  matchesSelector,
  POD,
  sameKind,
  SERVICE,
  timeSlicer,
  valueAt,
  type FieldPath,
  type Located,
  type Ref,
  type TypeRef,
} from '../model';
import {
  KINDS_WITH_SELECTORS,
  namespaceOf,
  podLabelsOf,
  referencesOf,
  selectorOf,
} from '../relations';
import {
  locateContainerPorts,
  dataKeysOf,
  innerReferencesOf,
  NAME,
  objectName,
  locateServicePorts,
} from './contents';
import { documentsIn } from './pieces';
import { headOfNode, nodeAt, objectsIn, spotAt, startsWithPath, type Spot } from './places';
import { sketch, type Sketch } from './sketch';
import type { LanguageContext } from './context';
import { mayShareNamespace, type WorkspaceObject } from './workspace';

type Named = Omit<Ref, 'cluster'>;

/** A place in a text, or an object on the target. */
export type DefinitionLocation = (Span & { readonly source: Source }) | { readonly live: Named };

const MOST_PLACES = 500;

/** In the workspace's files, or else on the target. An object's own name leads to its live self. */
export function definitionsAt(
  source: Source,
  offset: number,
  around: LanguageContext,
): DefinitionLocation[] {
  const spot = spotAt(source.text, offset, around.situation.type);
  if (!spot) return [];
  const { object, path } = spot;
  const isHere = (field?: { path: FieldPath }) => isDeepStrictEqual(field?.path, path);
  around.isWorkspaceRead();

  const inner = innerReferencesOf(object).find(isHere);
  if (inner)
    return equalTo(inner, inner.declared).map((each) => inText(source, spot.node, each.path));
  if (isHere({ path: NAME })) return onTarget(selfOf(object), around);
  const selector = selectorOf(object);
  const isTargetPort = sameKind(object, SERVICE) && path.at(-1) === 'targetPort';
  if (selector && (isTargetPort || startsWithPath(path, selector.path)))
    return selectedAt(spot, isTargetPort, around);

  const reference = referencesOf(object).find((each) =>
    [each, ...each.keys, each.port].some(isHere),
  );
  if (!reference) return [];
  const written = around.workspace.named(reference.to);
  if (written.length === 0) return onTarget(reference.to, around);
  const wanted = { value: valueAt(object, path), path };
  const partsOf = isHere(reference.port) ? locateServicePorts : dataKeysOf;
  return written.map((each) =>
    inFile(each, isHere(reference) ? undefined : equalTo(wanted, partsOf(each.object))[0]?.path),
  );
}

/** Each name of another object in a text. */
export function linksIn(text: string): (Span & { readonly to: Named })[] {
  return documentsIn(text)
    .flatMap((document) => objectsIn(sketch(text, document)))
    .flatMap(({ node, object }) =>
      referencesOf(object).map(({ to, path }) => ({ ...headOfNode(nodeAt(node, path).node), to })),
    );
}

function selectedAt(
  { object, path }: Spot,
  isPort: boolean,
  around: LanguageContext,
): DefinitionLocation[] {
  const [selector = {}, namespace] = [selectorOf(object)?.value, namespaceOf(object)];
  const written = around.writtenSelected(selector, namespace).slice(0, MOST_PLACES);
  if (written.length > 0) {
    const port = { value: valueAt(object, path), path };
    return written.flatMap((each) =>
      (isPort ? equalTo(port, locateContainerPorts(each.object)) : [podLabelsOf(each.object)]).map(
        (field) => inFile(each, field?.path),
      ),
    );
  }
  const { items } = around.liveSelected(selector, namespace);
  const workloads = items.filter((each) => !sameKind(each, POD));
  return (workloads.length > 0 ? workloads : items).map(({ apiVersion, kind, name }) => ({
    live: { apiVersion, kind, name, namespace: around.namespaceOr(namespace) },
  }));
}

/** Where the workspace's files use the object, the key, the labels or the part at an offset. */
export async function usesAt(
  source: Source,
  offset: number,
  around: LanguageContext,
): Promise<DefinitionLocation[]> {
  const spot = spotAt(source.text, offset, around.situation.type);
  if (!spot) return [];
  const { object, path } = spot;
  const isHere = (field?: { path: FieldPath }) => isDeepStrictEqual(field?.path, path);
  around.isWorkspaceRead();

  const inners = innerReferencesOf(object);
  const part = inners
    .flatMap((use) => equalTo(use, use.declared).filter((each) => isHere(use) || isHere(each)))
    .at(0);
  if (part) {
    return inners
      .filter((use) => use.value === part.value && use.declared.includes(part))
      .map((use) => inText(source, spot.node, use.path));
  }
  const [labels, selector] = [podLabelsOf(object), selectorOf(object)];
  if (selector && startsWithPath(path, selector.path)) return selectedAt(spot, false, around);
  if (labels && startsWithPath(path, labels.path)) {
    return KINDS_WITH_SELECTORS.flatMap((type) =>
      around.workspace.ofKind(type, namespaceOf(object)),
    )
      .flatMap((each) => {
        const theirs = selectorOf(each.object);
        return theirs && matchesSelector(theirs.value, labels.value) ? [{ each, theirs }] : [];
      })
      .slice(0, MOST_PLACES)
      .map(({ each, theirs }) => inFile(each, theirs.path));
  }
  const reference = referencesOf(object).find((each) => [each, ...each.keys].some(isHere));
  const key = (reference?.keys ?? dataKeysOf(object)).find(isHere)?.value;
  if (!reference && key === undefined && !isHere({ path: NAME })) return [];
  return referringTo(reference?.to ?? selfOf(object), key, around);
}

async function referringTo(named: Named, key: string | undefined, around: LanguageContext) {
  const [found, pause] = [[] as DefinitionLocation[], timeSlicer()];
  for (const written of around.workspace.all()) {
    if (found.length >= MOST_PLACES) break;
    if (!written.source.text.includes(named.name)) continue;
    for (const { to, keys, path } of referencesOf(written.object)) {
      if (!sameKind(to, named) || to.name !== named.name) continue;
      if (!mayShareNamespace(to.namespace, named.namespace)) continue;
      const fields = key === undefined ? [{ path }] : keys.filter(({ value }) => value === key);
      found.push(...fields.map((field) => inFile(written, field.path)));
    }
    await pause();
  }
  return found;
}

function selfOf(object: TypeRef): Named {
  const { apiVersion, kind } = object;
  return { apiVersion, kind, name: objectName(object) ?? '', namespace: namespaceOf(object) };
}

function onTarget(to: Named, around: LanguageContext): DefinitionLocation[] {
  const known = around.kinds().find((kind) => sameKind(kind, to));
  const namespace = known?.namespaced === false ? undefined : around.namespaceOr(to.namespace);
  return around.isLive(to) ? [{ live: { ...to, namespace } }] : [];
}

function equalTo<T extends Located>({ value }: Located, fields: readonly T[]): T[] {
  return fields.filter((field) => field.value === value);
}

/** Without a path, its name. */
function inFile({ source, offset }: WorkspaceObject, path?: FieldPath): DefinitionLocation {
  const spot = spotAt(source.text, offset);
  if (spot && path) return inText(source, spot.node, path);
  return { source, start: offset, end: spot?.word.end ?? offset };
}

function inText(source: Source, object: Sketch, path: FieldPath): DefinitionLocation {
  const { node } = nodeAt(object, path);
  const isDataKey = path.length === 2 && path[0] !== 'spec' && path[0] !== 'metadata';
  return { source, ...headOfNode((isDataKey && node.key) || node) };
}
