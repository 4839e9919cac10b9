import type { PanelRequest } from '../panels/panel';
import {
  describeFreshness,
  describeRef,
  describeUnread,
  messageWithHint,
  type KubeObject,
  type LiveLookup,
  type Lookup,
  type Named,
  type OpsError,
} from '../../ops';

/** What a map or a timeline is about: one object, or else a whole namespace. */
export interface AroundRequest extends PanelRequest {
  readonly object?: Named;
  readonly namespace?: string;
}

export function describeAround(word: string, { cluster, object, namespace = '' }: AroundRequest) {
  return {
    title: `${word}: ${object?.name ?? namespace}`,
    subject: object ? describeRef({ ...object, cluster }) : `Namespace ${namespace}`,
  };
}

/** One look at a page's subject. It gives nothing while more is on its way, and says what it could not see. */
export function lookAround<T>(
  live: LiveLookup | undefined,
  error: OpsError | undefined,
  request: AroundRequest,
  find: (subject: KubeObject | string, lookup: Lookup) => T,
): { found?: T; problem?: string } | undefined {
  if (!live) return error && { problem: messageWithHint(error) };
  const looked = live.look((lookup) => {
    const subject = request.object ? lookup.get(request.object) : request.namespace;
    return { subject, found: subject ? find(subject, lookup) : undefined };
  });
  if (!looked) return undefined;
  const { subject, found } = looked.found;
  const problems = [
    subject === null && `${describeAround('', request).subject} does not exist.`,
    describeFreshness(looked.freshness),
    describeUnread(looked),
  ];
  return { found, problem: problems.filter(Boolean).join(' ') };
}
