import * as vscode from 'vscode';
import { announce } from '../../editor/ui/notify';
import { Panels } from '../../pages/panels/panels';
import {
  describeUnread,
  handOverAsMarkdown,
  lookUpOnce,
  NAMESPACE,
  ownChanges,
  readHandOver,
  relativesOf,
  requireLive,
  requireObject,
  sameKind,
  timelineOf,
  type Cluster,
  type KubeObject,
  type Lookup,
  type Ref,
} from '../../ops';
import type { AroundRequest } from '../../pages/around/look';
import { MAP } from '../../pages/around/map';
import { TIMELINE } from '../../pages/around/timeline';
import {
  clusterParam,
  command,
  kindArg,
  namespaceArg,
  onRows,
  optional,
  reading,
  targetParam,
  wholeNumber,
  type Call,
  type Param,
} from '../framework';

const target = targetParam({ verb: 'get' });

interface Around {
  readonly cluster: Cluster;
  readonly ref?: Ref;
  readonly namespace?: string;
}

const targetOrNamespace: Param<Around> = {
  args: target.args.map((arg) => ({
    ...arg,
    isRequired: false,
    doc:
      arg.key === 'namespace'
        ? `Without a kind and a name, it covers the whole namespace. ${arg.doc}`
        : arg.doc,
  })),
  async resolve(call) {
    const namespace = call.given(namespaceArg);
    if (namespace && !call.given(kindArg) && !call.args.name)
      return { cluster: await call.value(clusterParam), namespace };
    const { cluster, ref } = await call.value(target);
    return sameKind(ref, NAMESPACE) ? { cluster, namespace: ref.name } : { cluster, ref };
  },
};

/** What the user may not read is left out. Any other fault is thrown, as the answer would be wrong. */
export async function lookUp<T>(
  { signal, onGap }: Call,
  cluster: Cluster,
  find: (lookup: Lookup) => T,
): Promise<T> {
  const { found, unread } = requireLive(await lookUpOnce(cluster, signal, find));
  const gap = describeUnread({ unread });
  if (gap) onGap?.(gap);
  return found;
}

async function requestFor(call: Call, { cluster, ref, namespace }: Around): Promise<AroundRequest> {
  if (!ref) return { cluster: cluster.key, namespace };
  await reading(call, { cluster, ref }, requireObject);
  const { cluster: alias, ...object } = ref;
  return { cluster: cluster.key, object };
}

export const related = command({
  id: 'related',
  title: 'Related',
  summary:
    'Lists what an object owns, uses and selects, and the objects that own, use or select it. It leaves out kinds that you are not allowed to list.',
  returns:
    '`[{ ref, relation, missing, health, reason }]`. `relation` is `owns`, `ownedBy`, `uses`, `usedBy`, `selects` or `selectedBy`. At most 20 entries have `health` and `reason`',
  effect: 'read',
  palette: false,
  params: { target },
  run: async ({ target }, call) => {
    const object = await reading(call, target, requireObject);
    return lookUp(call, target.cluster, (lookup) => relativesOf(object, lookup));
  },
});

export const showMap = command({
  id: 'showMap',
  title: 'Show Map',
  icon: 'type-hierarchy',
  summary: 'Opens a live map of an object or a namespace, and marks each problem on it.',
  effect: 'read',
  rowKeys: ['m'],
  menus: onRows({ verb: 'get', section: 'inspect', order: 5, more: true }),
  params: { around: targetOrNamespace },
  run: async ({ around }, call) =>
    call.services.use(Panels).show(MAP, await requestFor(call, around)),
});

const sinceSeconds = optional('sinceSeconds', wholeNumber(1), 'Only what is newer than this.');

export const timeline = command({
  id: 'timeline',
  title: 'Timeline',
  summary:
    'Says what happened in a namespace, or to an object and everything that it owns or uses.',
  returns:
    '`[{ time, ref, summary, by, whyNoTool, source, group, times }]`, newest first. `time` is null if the cluster does not record it, and those entries come first. `by` is the tool that made a change, and if that is not known, `whyNoTool` says why. `times` counts an event that was repeated. `source` is `event`, `revision`, `fields`, `absence` (an object that is needed is missing), `container`, `helm` or `journal`. `group` is `change`, `event` or `routine`',
  effect: 'read',
  palette: false,
  params: { around: targetOrNamespace, sinceSeconds },
  run: async ({ around: { cluster, ref, namespace = '' }, sinceSeconds }, call) => {
    const [subject, own] = await Promise.all([
      ref ? requireObject<KubeObject>(cluster, ref, call.signal) : namespace,
      ownChanges(call.services.journal, cluster),
    ]);
    const entries = await lookUp(call, cluster, (lookup) =>
      timelineOf(subject, { own, sinceSeconds }, lookup),
    );
    return entries.map(
      ({
        revision,
        killedAt,
        isWarning,
        neededBy,
        reason,
        time = null,
        by = null,
        times = 1,
        ...entry
      }) => ({
        time,
        ...entry,
        by,
        times,
      }),
    );
  },
});

export const showTimeline = command({
  id: 'showTimeline',
  title: 'Show Timeline',
  icon: 'history',
  summary: 'Opens the live timeline of an object or a namespace.',
  effect: 'read',
  rowKeys: ['h'],
  menus: onRows({ verb: 'get', section: 'inspect', order: 4 }),
  params: { around: targetOrNamespace, sinceSeconds },
  run: async ({ around, sinceSeconds }, call) =>
    call.services.use(Panels).show(TIMELINE, { ...(await requestFor(call, around)), sinceSeconds }),
});

export const report = command({
  id: 'report',
  title: 'Copy as Markdown',
  icon: 'markdown',
  summary:
    'Writes a report on an object or a namespace: the cause, the evidence, the timeline, your changes and when it recovered. Credentials are masked.',
  returns: 'Markdown text',
  effect: 'read',
  params: { around: targetOrNamespace, sinceSeconds },
  run: ({ around: { cluster, ref, namespace = '' }, sinceSeconds }, call) =>
    call.work('Writing the hand-over', async (signal) => {
      const own = await ownChanges(call.services.journal, cluster);
      const options = { own, sinceSeconds, signal };
      return handOverAsMarkdown(await readHandOver(cluster, ref ?? namespace, options));
    }),
  show: async (markdown) => {
    await vscode.env.clipboard.writeText(markdown);
    announce('Copied the hand-over as Markdown.');
  },
});
