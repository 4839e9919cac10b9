import { runInteractively } from '../../editor/ui/notify';
import { planDeleteManifests } from '../../ops';
import { command, perform, writeOptions } from '../framework';
import { deletionOptions } from '../objects/delete';
import { batchParam } from './batch';
import { inputParam } from './input';
import { inExplorer } from './menus';

export const readManifest = command({
  id: 'readManifest',
  title: 'Read Manifest',
  summary: 'Reads manifests as kubectl does. It needs no cluster.',
  returns: 'the objects',
  effect: 'read',
  palette: false,
  params: { input: inputParam },
  run: ({ input }) => input.map(({ object }) => object),
});

export const deleteManifest = command({
  id: 'deleteManifest',
  title: 'Delete Manifest from Cluster…',
  summary: "Deletes a manifest's objects, in the opposite order to an apply.",
  returns: 'Outcomes',
  effect: 'write',
  menus: [inExplorer(3)],
  params: {
    options: deletionOptions,
    write: writeOptions,
    batch: batchParam({ allowUnserved: true }),
  },
  run: async ({ batch: { cluster, objects }, options, write }, call) => {
    const plan = await call.work(`Reading from ${cluster.alias}`, (signal) =>
      planDeleteManifests(cluster, objects, options, signal),
    );
    const review = { by: 'diff', action: `Delete from ${cluster.alias}`, typeNames: true } as const;
    return perform(call, plan, { ...write, review, follow: true });
  },
});

export const revealManifest = command({
  id: 'revealManifest',
  title: 'Reveal Manifest in Tree',
  effect: 'read',
  palette: false,
  params: { batch: batchParam() },
  run: ({ batch }) => runInteractively('reveal', batch.objects[0]?.ref),
});
