// What a person should know about a source before they apply it.
import { existsSync } from 'node:fs';
import { isAbsolute } from 'node:path';
import { inputTestOf, type ResolvedManifest } from '../manifest';
import { describeSet, groupBy, listSome, type Notice } from '../model';
import type { Environment } from './application';
import type { ProjectHost } from './host';

/**
 * A warning for each file of these sources that has unsaved changes. A source is a file, a folder, a
 * kustomization or a chart. One that is not on disk, such as a chart of a repository, is left out.
 */
export async function unsavedNotices(
  host: ProjectHost,
  sources: readonly (string | undefined)[],
): Promise<Notice[]> {
  const unsaved = host.unsavedFiles();
  if (unsaved.length === 0) return [];
  const isInput = await inputTestOf(
    sources.flatMap((path) => (path && isAbsolute(path) && existsSync(path) ? path : [])),
  );
  return unsaved.filter(isInput).map((file) => ({
    code: 'Unsaved',
    message: `${host.displayPath(file)} has unsaved changes, which are not applied.`,
  }));
}

/** A few objects in other namespaces are usual. A build that has none in the environment's is not. */
export function otherNamespaceNotices(
  host: ProjectHost,
  environment: Environment,
  objects: readonly ResolvedManifest[],
): Notice[] {
  const builds = groupBy(objects, ({ manifest }) => manifest.document.source.builtBy);
  return [...builds].flatMap(([file = environment.source, built]) => {
    const namespaces = [...new Set(built.flatMap(({ ref }) => ref.namespace ?? []))];
    if (namespaces.length === 0 || namespaces.includes(environment.namespace)) return [];
    const where = `${namespaces.length > 1 ? 'namespaces' : 'namespace'} ${listSome(namespaces)}`;
    return {
      code: 'OtherNamespace',
      message: `${host.displayPath(file)} puts its objects in ${where}, but the namespace of ${describeSet(environment)} is ${environment.namespace}.`,
    };
  });
}
