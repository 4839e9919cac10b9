// When each revision of a workload began, and which tool made it, as far as the cluster still shows.
import { isWithin, ownersOf } from '../fields';
import { listSome, refOf, type KubeObject } from '../model';
import { historyOf, numbered, templateShape, type Revision } from './history';
import { TEMPLATE, templateChanges, type TemplateChange } from './template-changes';
import { creatorOf, lostAuthor, type Author, type ObjectWrite } from './writes';

export interface RevisionEdit extends ObjectWrite {
  readonly number: number;
  readonly revision: Revision;
  /** What it is compared with. */
  readonly earlier?: { readonly number: number; readonly of: Revision };
}

const CHANGES_NAMED = 6;

/** Newest first. `holders` may include the ReplicaSets or ControllerRevisions of others. */
export function revisionLog(
  cluster: string,
  workload: KubeObject,
  holders: readonly KubeObject[],
): RevisionEdit[] {
  const ref = refOf(cluster, workload);
  const steps = numbered(historyOf(ref, workload, holders).revisions);
  const shape = templateShape(workload);
  const log: RevisionEdit[] = [];
  const changedLater: TemplateChange[] = [];
  for (const [index, { number, of: revision }] of [...steps.entries()].reverse()) {
    const { name, created = '', template, images, changeCause } = revision;
    const before = steps.slice(0, index);
    const earlier = before.at(-1);
    const changes = earlier ? templateChanges(earlier.of.template, template, shape) : [];
    const formerly = before.find(({ of }) => of === revision)?.number;
    const isRestored =
      formerly !== undefined || before.some(({ of }) => (of.created ?? '') > created);
    const holder = holders.find(({ metadata }) => metadata.name === name);
    const bounds = [lastWriteTo(holder) ?? created, log.at(-1)?.time ?? []].flat();
    const asides = [
      isRestored && `back to ${formerly ?? 'an earlier one'}, at this time or before`,
      earlier && earlier.number !== number - 1 && `compared with ${earlier.number}`,
      changeCause !== earlier?.of.changeCause && !isRestored && changeCause,
    ].filter(Boolean);
    const what = earlier ? changes.map(({ phrase }) => phrase) : images;
    const aside = asides.length > 0 ? ` (${asides.join('; ')})` : '';
    const author = isRestored
      ? { whyNoTool: 'The cluster does not record who rolls back.' }
      : number === 1
        ? creatorOf(workload)
        : authorOf(workload, changes, changedLater);
    log.push({
      time: isRestored ? (bounds.sort()[0] ?? created) : created,
      ref,
      summary: `Revision ${number}: ${listSome(what, CHANGES_NAMED) || 'no difference'}${aside}`,
      ...author,
      number,
      revision,
      ...(earlier ? { earlier } : { isFirst: true }),
    });
    changedLater.push(...changes);
  }
  return log;
}

/** A holder that comes back keeps its age. It is written to then, but also when it is scaled. */
function lastWriteTo(holder: KubeObject | undefined): string | undefined {
  return (holder?.metadata.managedFields ?? [])
    .flatMap(({ subresource, time }) => (subresource === 'status' ? [] : (time ?? [])))
    .sort()
    .at(-1);
}

/** The one manager of what a revision set, unless a later revision has set that again. */
function authorOf(
  workload: KubeObject,
  changes: readonly TemplateChange[],
  later: readonly TemplateChange[],
): Author {
  if (changes.length === 0) return { whyNoTool: 'There is no earlier revision that differs.' };
  if (changes.every(({ isRemoval }) => isRemoval))
    return { whyNoTool: 'A removed field has no manager.' };
  const managers = new Set(
    changes
      .filter(({ steps }) =>
        later.every((other) => !isWithin(other.steps, steps) && !isWithin(steps, other.steps)),
      )
      .filter(({ isRemoval }) => !isRemoval)
      .flatMap(({ steps }) => ownersOf(workload, [...TEMPLATE, ...steps])),
  );
  if (managers.size > 1)
    return { whyNoTool: `The change was made by one of ${listSome([...managers])}.` };
  const [by] = managers;
  return by ? { by } : lostAuthor(workload);
}
