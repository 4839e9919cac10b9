import { Applications } from '../../editor/applications/applications';
import { offeringRecreate } from '../../editor/manifests/recreate-offer';
import { notify, runInteractively } from '../../editor/ui/notify';
import { confirm } from '../../editor/ui/prompts';
import {
  describeAll,
  describeSet,
  hasCode,
  isChanging,
  isRelease,
  leftBy,
  messagesOf,
  toOpsError,
  withNotices,
  type ApplicationOptions,
  type Notice,
  type Outcome,
  type SetRefusal,
} from '../../ops';
import { HAS_APPLICATIONS } from '../../tree/applications';
import { APPLICATIONS_VIEW } from '../../tree/view-ids';
import {
  boolean,
  command,
  flag,
  group,
  onRows,
  onViewTitle,
  optional,
  orAsk,
  perform,
  writeOptions,
  type Call,
} from '../framework';
import { applyReviewed, recreateFlag, showPreview } from '../manifests/preview';
import { showingRefusal } from '../releases/refusal';
import { deployed, pruneKinds, type Deployed } from './params';

const options = group({
  prune: orAsk(
    optional(
      'prune',
      boolean,
      'Delete the objects that are no longer in the source. Default: false, or true when run from a menu. Without it, a chart that would delete something is refused.',
    ),
    () => true,
  ),
  pruneKinds,
  recreate: recreateFlag,
  forceConflicts: flag(
    'forceConflicts',
    'Take over fields from other field managers, and objects from other applications.',
  ),
});

function plan(call: Call, target: Deployed, options: ApplicationOptions) {
  return call.work(`Reading ${describeSet(target.environment)}`, (signal) =>
    showingRefusal(
      call,
      target.environment.source,
      target.planApply({ ...options, validate: true }, signal),
    ),
  );
}

/** Whether to take objects or a release from another application is a question of its own. */
async function planOrTakeOver(call: Call, target: Deployed, options: ApplicationOptions) {
  try {
    return await plan(call, target, options);
  } catch (error) {
    if (!hasCode(error, 'Conflict') || !(error.result as SetRefusal | undefined)?.inOtherSets)
      throw error;
    const { inOtherSets } = error.result as SetRefusal;
    const question = `Take over ${describeAll(inOtherSets)} for ${describeSet(target.environment)}?`;
    await confirm(question, 'Take Over', [error.message, 'You review the changes next.']);
    return plan(call, target, { ...options, takeOver: true });
  }
}

/** For where there is no review to show them. */
function warnOf(notices: readonly Notice[]): void {
  if (notices.length > 0) notify('warning', messagesOf(notices).join(' '));
}

/** Whether an apply that failed had been accepted, and was not cancelled afterwards. */
function wasCarriedOut(thrown: unknown): boolean {
  const { code, outcomes = [] } = toOpsError(thrown);
  return code !== 'Cancelled' && outcomes.some(({ changeId }) => changeId);
}

/** Without a chart's release, whose warnings go to the first object. */
function ofObjects(outcomes: readonly Outcome[]): Outcome[] {
  const [first, ...rest] = outcomes.filter(({ ref }) => !isRelease(ref));
  const ofRelease = outcomes.flatMap(({ ref, notices }) => (isRelease(ref) ? notices : []));
  return first ? [withNotices(first, ofRelease), ...rest] : [];
}

export const applyApplication = command({
  id: 'applyApplication',
  title: 'Apply Application…',
  icon: 'cloud-upload',
  summary:
    'Applies an application to an environment, as one change. A chart is installed or upgraded.',
  returns:
    'Outcomes, with `deleted` for what was pruned and `skipped` for what left the source but was kept',
  effect: 'write',
  palette: HAS_APPLICATIONS,
  menus: onRows({ on: ['environment'], section: 'change', order: 1, inline: true }),
  params: { deployed, options, write: writeOptions },
  run: async ({ deployed, options, write }, call) => {
    const planned = await plan(call, deployed, { ...options, wait: write.wait });
    const outcomes = await perform(call, planned.plan, write);
    return ofObjects(outcomes);
  },
  interact: ({ deployed, options, write }, call) =>
    offeringRecreate(call.services, async (more) => {
      const remember = () => call.services.use(Applications).noteApplied(deployed.environment);
      const planned = await planOrTakeOver(call, deployed, {
        ...options,
        ...more,
        wait: write.wait,
      });
      const outcomes = await applyReviewed(call, planned.plan, planned.objects, write).catch(
        async (error: unknown) => {
          if (wasCarriedOut(error)) await remember();
          throw error;
        },
      );
      if (!write.dryRun) await remember();
      if (!outcomes.some(({ action }) => isChanging(action))) warnOf(planned.notices);
      return ofObjects(outcomes);
    }),
});

export const applyAgain = command({
  id: 'applyAgain',
  title: 'Apply Again',
  icon: 'debug-restart',
  summary: 'Repeats the last apply of an application, with the usual review.',
  effect: 'write',
  palette: HAS_APPLICATIONS,
  // On Windows, Ctrl+Alt is AltGr, which types a letter in many layouts.
  keybinding: { key: 'ctrl+alt+a', win: 'ctrl+k a', mac: 'cmd+alt+a', when: HAS_APPLICATIONS },
  menus: onViewTitle(APPLICATIONS_VIEW, 2),
  params: {},
  run: (_values, { services }) =>
    runInteractively('applyApplication', services.use(Applications).lastApplied),
});

export const diffApplication = command({
  id: 'diffApplication',
  title: 'Diff Application',
  icon: 'diff',
  summary: 'Says what applying an application to an environment would change.',
  returns: 'Outcomes of a dry run',
  effect: 'read',
  palette: HAS_APPLICATIONS,
  menus: onRows({ on: ['environment'], section: 'inspect', order: 1, inline: true }),
  params: { deployed, options },
  run: async ({ deployed, options }, call) => {
    const planned = await plan(call, deployed, options);
    return ofObjects(
      await perform(call, planned.plan, { dryRun: true, wait: false, timeout: Infinity }),
    );
  },
  interact: async ({ deployed, options }, call) => {
    const { plan: planned, objects, notices } = await plan(call, deployed, options);
    warnOf(notices);
    return [...ofObjects(await showPreview(call, planned, objects)), ...leftBy(planned)];
  },
});

export const deleteApplication = command({
  id: 'deleteApplication',
  title: 'Delete Application from Environment…',
  summary: 'Deletes what an application has applied to an environment. A chart is uninstalled.',
  returns: 'Outcomes',
  effect: 'write',
  palette: HAS_APPLICATIONS,
  menus: onRows({ on: ['environment'], section: 'danger' }),
  params: { deployed, pruneKinds, write: writeOptions },
  run: async ({ deployed, pruneKinds, write }, call) => {
    const planned = await call.work(`Reading ${describeSet(deployed.environment)}`, (signal) =>
      deployed.planDelete({ pruneKinds }, signal),
    );
    const review = {
      by: 'diff',
      action: `Delete on ${deployed.cluster.alias}`,
      typeNames: true,
    } as const;
    return ofObjects(await perform(call, planned, { ...write, review }));
  },
});
