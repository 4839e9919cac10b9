// What a person should know about an environment's source before they apply it.
import * as vscode from 'vscode';
import { describeSet, groupBy, listSome, type Notice, type ResolvedManifest } from '../../ops';
import { unsavedNotices } from '../manifests/unsaved';
import type { Environment } from './settings';

export async function noticesAboutSource(
  environment: Environment,
  objects: readonly ResolvedManifest[],
): Promise<Notice[]> {
  const { source, variables, values } = environment;
  return [
    ...(await unsavedNotices([source, variables, ...values])),
    ...otherNamespaceNotices(environment, objects),
  ];
}

/** A few objects in other namespaces are usual. A build that has none in the environment's is not. */
function otherNamespaceNotices(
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
      message: `${vscode.workspace.asRelativePath(file)} puts its objects in ${where}, but the namespace of ${describeSet(environment)} is ${environment.namespace}.`,
    };
  });
}
