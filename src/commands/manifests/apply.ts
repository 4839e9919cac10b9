import * as z from 'zod';
import { ApplyOnSave } from '../../editor/manifests/on-save';
import { uriOf } from '../../editor/manifests/open-manifests';
import { offeringRecreate } from '../../editor/manifests/recreate-offer';
import { IN_MANIFEST } from '../../editor/manifests/status';
import { runInteractively } from '../../editor/ui/notify';
import {
  FIELD_MANAGER,
  filesOf,
  planBatch,
  type ApplyOptions,
  type Batch,
  type Outcome,
  type Plan,
} from '../../ops';
import {
  command,
  flag,
  group,
  onRows,
  optional,
  perform,
  seconds,
  text,
  textList,
  withDefault,
  writeOptions,
  type Call,
} from '../framework';
import { batchParam, reloadBatch } from './batch';
import { inEditor, inExplorer } from './menus';
import { applyReviewed, recreateFlag, showPreview } from './preview';

const applyOptions = group({
  fieldManager: withDefault(
    'fieldManager',
    text,
    FIELD_MANAGER,
    'The field manager that owns the applied fields.',
  ),
  forceConflicts: flag('forceConflicts', 'Take over fields that other field managers own.'),
  recreate: recreateFlag,
  validate: flag('validate', 'Dry-run every object before the first write.'),
  timeouts: optional(
    'timeouts',
    z.record(z.string(), seconds).meta({ title: 'an object whose values are seconds' }),
    'With `wait`: timeouts for single objects, such as `{ "Deployment/web": 900 }`.',
  ),
  ignoreLabels: optional('ignoreLabels', textList, 'Labels that keep their live value.'),
  ignoreAnnotations: optional(
    'ignoreAnnotations',
    textList,
    'Annotations that keep their live value.',
  ),
  ignoreFields: optional(
    'ignoreFields',
    textList,
    'Fields, as JSON pointers, that keep their live value.',
  ),
});

const params = { options: applyOptions, write: writeOptions, batch: batchParam() };

export const apply = command({
  id: 'apply',
  title: 'Apply Manifest…',
  icon: 'cloud-upload',
  summary: 'Applies manifests with server-side apply. Interactively, it opens the review first.',
  returns: 'Outcomes',
  effect: 'write',
  menus: [
    inExplorer(1),
    inEditor(1),
    { menu: 'editor/title', when: IN_MANIFEST, group: 'navigation@1' },
    ...onRows({ on: ['cluster', 'namespace'], section: 'change', order: 1 }),
  ],
  params,
  run: async ({ batch, options, write }, call) => {
    const forceConflicts =
      options.forceConflicts && (write.dryRun || call.policy.mayForceConflicts);
    const planned = await plan(call, { batch, options: { ...options, forceConflicts } });
    return perform(call, planned, write);
  },
  interact: ({ batch: asFirstRead, options, write }, call) =>
    offeringRecreate(call.services, async (more) => {
      // The offer can be taken much later, when the file has changed.
      const batch = more ? await reloadBatch(call) : asFirstRead;
      const applying = { batch, options: { ...options, ...more } };
      if (write.dryRun) return showChanges(applying, call);
      const outcomes = await applyReviewed(call, await plan(call, applying), batch.objects, write);
      for (const file of filesOf(batch.objects.map(({ manifest }) => manifest)))
        call.services.use(ApplyOnSave).forgetResult(uriOf(file));
      return outcomes;
    }),
});

/** A menu gives a command the file and never the selection, so this one starts afresh. */
export const applySelection = command({
  id: 'applySelection',
  title: 'Apply Selection…',
  effect: 'write',
  palette: false,
  menus: [
    inEditor(
      2,
      `editorHasSelection && ${IN_MANIFEST} || editorHasSelection && editorLangId == markdown`,
    ),
  ],
  params: {},
  run: () => runInteractively('apply'),
});

export const diff = command({
  id: 'diff',
  title: 'Diff Manifest with Cluster',
  icon: 'diff',
  summary: "Compares the live objects with the server's dry run of an apply.",
  returns: 'Outcomes of a dry run, each with `before`',
  effect: 'read',
  menus: [inExplorer(2), inEditor(3)],
  params,
  run: async (values, call) =>
    perform(call, await plan(call, values), { ...values.write, dryRun: true }),
  interact: (values, call) => showChanges(values, call),
});

interface Applying {
  readonly batch: Batch;
  readonly options: ApplyOptions;
}

function plan(call: Call, { batch, options }: Applying): Promise<Plan> {
  return call.work(`Reading from ${batch.cluster.alias}`, (signal) =>
    planBatch(batch, options, signal),
  );
}

async function showChanges(values: Applying, call: Call): Promise<readonly Outcome[]> {
  return showPreview(call, await plan(call, values), values.batch.objects);
}
