// The rows of a review: one for each object that is written, and for each that could be pruned.
import type { Row, Section } from '../../../webview/review/protocol';
import { comparisonsOf, type Comparison } from '../../editor/review/diffs';
import {
  changesOf,
  fieldChanges,
  holdsData,
  isRelease,
  qualifiedName,
  refKey,
  replacesPods,
  sentence,
  type Change,
  type Orphan,
  type Outcome,
  type Ref,
  type Review,
} from '../../ops';

export interface ReviewedObject {
  readonly row: Row;
  readonly comparison?: Comparison;
}

const SECTIONS: Record<Outcome['action'], Section> = {
  created: 'create',
  configured: 'change',
  deleted: 'delete',
  unchanged: 'unchanged',
  absent: 'unchanged',
  skipped: 'keep',
  failed: 'refused',
  unknown: 'refused',
};

export function objectsOf({ plan, outcomes = [] }: Review): ReviewedObject[] {
  const changes = changesOf(plan);
  const orphans = new Map(plan.orphans?.map((orphan) => [refKey(orphan.ref), orphan]));
  const namespaces = new Set(changes.flatMap(({ ref }) => ref.namespace ?? []));
  const nameOf = (ref: Ref) => (namespaces.size > 1 ? qualifiedName(ref) : ref.name);
  const keys = new Set<string>();
  const written = changes.flatMap((change, index): ReviewedObject[] => {
    const outcome = outcomes[index];
    if (!outcome || change.isBookkeeping) return [];
    const own = refKey(change.ref);
    const key = keys.has(own) ? `${own} ${index}` : own;
    keys.add(key);
    // A release stands for no object, and the text of an evicted pod says nothing about its eviction.
    const [comparison] =
      isRelease(change.ref) || change.type === 'evict' ? [] : comparisonsOf([outcome]);
    const name = change.ref.name
      ? nameOf(change.ref)
      : `${outcome.object?.metadata.generateName ?? ''}…`;
    const row = { key, name, hasDiff: Boolean(comparison), ...describe(change, outcome) };
    return [{ row: { ...row, ...tickOf(orphans.get(own), row.note) }, comparison }];
  });
  const staying = [...orphans].flatMap(([key, orphan]): ReviewedObject[] => {
    if (keys.has(key)) return [];
    const { ref, object, fate } = orphan;
    const section = fate === 'kept' ? 'keep' : 'delete';
    const badges = holdsData(object) ? ['holds data'] : [];
    const row = {
      key,
      section,
      kind: ref.kind,
      name: nameOf(ref),
      fields: [],
      badges,
      hasDiff: false,
    } as const;
    return [{ row: { ...row, ...tickOf(orphan) } }];
  });
  return [...written, ...staying].sort(({ row: a }, { row: b }) => inOrder(a, b));
}

/** Rows with badges come first. Those that can be ticked keep their places from one preview to the next. */
function inOrder(a: Row, b: Row): number {
  const hasTick = ({ isTicked }: Row) => isTicked !== undefined;
  if (hasTick(a) && hasTick(b)) return a.key.localeCompare(b.key);
  return Number(hasTick(a)) - Number(hasTick(b)) || b.badges.length - a.badges.length;
}

function describe(
  change: Change,
  outcome: Outcome,
): Pick<Row, 'section' | 'kind' | 'fields' | 'note' | 'badges'> {
  const { ref, action, before = null, object, error, recreated } = outcome;
  const isWritten = object && (action === 'created' || action === 'configured');
  // A release's `deployed` is for its undo, and only repeats the revision here.
  const fields = (isWritten ? fieldChanges(before, object) : []).filter(
    ({ field }) => !isRelease(ref) || field !== 'deployed',
  );
  const isDataLost = action === 'deleted' && change.before && holdsData(change.before);
  const badges = [
    ...(recreated ? ['recreated'] : []),
    ...(isWritten && replacesPods(before, object) ? ['restarts pods'] : []),
    ...(isDataLost ? ['holds data'] : []),
    ...(change.type === 'helmEffect' && change.hook ? ['hook'] : []),
  ];
  const summary = fields.length === 0 || change.type === 'rollback' ? change.summary : undefined;
  const note =
    error?.message ??
    (summary
      ? sentence(summary.replace(/^./, (first) => first.toUpperCase()))
      : remarkOn(outcome, fields.length));
  return {
    section: recreated ? 'delete' : SECTIONS[action],
    kind: isRelease(ref) ? 'Helm release' : ref.kind,
    fields,
    note,
    badges,
  };
}

function remarkOn({ action }: Outcome, fields: number): string | undefined {
  if (action === 'absent') return 'It is already gone.';
  return action === 'configured' && fields === 0 ? 'Only its field managers change.' : undefined;
}

function tickOf(
  orphan: Orphan | undefined,
  note?: string,
): Pick<Row, 'isTicked' | 'note' | 'section'> | undefined {
  if (!orphan) return undefined;
  const { fate, reason, isInUse, isReplaced } = orphan;
  if (fate === 'kept')
    return isReplaced
      ? undefined
      : { section: 'keep', note: `It is kept, because ${reason ?? ''}.` };
  if (fate === 'unchosen')
    return { section: 'delete', isTicked: false, note: 'It is kept unless you tick it.' };
  const when = isInUse ? 'It is deleted once the pods that use it have gone.' : note;
  return { section: 'delete', isTicked: true, note: when };
}
