import {
  manifestOfParts,
  OpsError,
  planCreate,
  planReplace,
  readInput,
  sourceNotices,
  inlineSourcesOf,
  type Batch,
  type Placed,
} from '../../ops';
import {
  apiVersionArg,
  argsOf,
  clusterParam,
  command,
  group,
  kindArg,
  missing,
  optional,
  perform,
  record,
  text,
  writeOptions,
} from '../framework';
import { batchParam } from '../manifests/batch';
import { inputParam } from '../manifests/input';
import { appendHashParam, metadataParam } from './new-object';

const nameArg = optional('name', text, 'Instead of `manifest`, with `kind`: the name.');
const specArg = optional(
  'spec',
  record,
  "With `name`: the spec. A Service's `ports` may be bare numbers.",
);
const parts = group({ name: nameArg, metadata: metadataParam, spec: specArg });

/** An input, or one object that is given in parts. */
const input: typeof inputParam = {
  args: argsOf(inputParam, kindArg, apiVersionArg, parts),
  async resolve(call) {
    const given = await call.value(parts);
    if (!Object.values(given).some(Boolean)) return call.value(inputParam);
    if (call.args.manifest ?? call.args.source) {
      throw new OpsError(
        'InvalidArgument',
        '"name", "metadata" and "spec" do not go with "manifest" or "source".',
      );
    }
    const kind = call.given(kindArg);
    if (!kind) throw missing('kind');
    if (!(given.name ?? given.metadata?.name ?? given.metadata?.generateName))
      throw missing('name');
    const { alias, discovery } = await call.value(clusterParam);
    return call.work(`Connecting to ${alias}`, async (signal) => {
      const type = await discovery.resolve(kind, call.given(apiVersionArg), signal);
      const texts = inlineSourcesOf(manifestOfParts(type, given));
      return readInput({ texts }, signal);
    });
  },
};

const params = { appendHash: appendHashParam, options: writeOptions, batch: batchParam({ input }) };

function placedOf({ objects }: Batch): Placed[] {
  return objects.map((each) => ({ ...each, notices: sourceNotices(each) }));
}

export const createFromManifest = command({
  id: 'create',
  title: 'Create from Manifest…',
  summary:
    'Creates objects. Unlike `apply`, it refuses a name that already exists, and accepts `generateName`.',
  returns: 'Outcomes',
  effect: 'write',
  params,
  run: ({ batch, appendHash, options }, call) => {
    const review = { by: 'diff', action: `Create on ${batch.cluster.alias}` } as const;
    return perform(call, planCreate(batch.cluster, placedOf(batch), { appendHash }), {
      ...options,
      review,
      follow: true,
    });
  },
});

export const replace = command({
  id: 'replace',
  title: 'Replace from Manifest…',
  summary: 'Replaces existing objects completely, so that what a manifest leaves out is removed.',
  returns: 'Outcomes',
  effect: 'write',
  params,
  run: async ({ batch, appendHash, options }, call) => {
    const { cluster } = batch;
    const plan = await call.work(`Reading from ${cluster.alias}`, (signal) =>
      planReplace(cluster, placedOf(batch), { appendHash }, signal),
    );
    return perform(call, plan, {
      ...options,
      review: { by: 'diff', action: `Replace on ${cluster.alias}` },
      follow: true,
    });
  },
});
