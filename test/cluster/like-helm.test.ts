// Twins go through the same random history of a release: one by plain helm, the other by us.
import { describe, expect, test } from 'vitest';
import { onSandbox, useNamespace } from '../support';
import { FAULT_PLACES, PART_NAMES } from '../support/charts';
import { helms } from '../support/helm';
import { historiesOf } from '../support/like-helm/histories';
import { DEED_NAMES } from '../support/like-helm/site';
import { Twins } from '../support/like-helm/twins';

/** Its histories have every feature, in few steps. */
const FIXED_SEED = 1758;
const SEED = Number(process.env.KUBEOPS_TEST_SEED ?? FIXED_SEED);
/** A history mostly waits for its turn when other files share the cores. */
const TIMEOUT = 300_000;

const CHANGES = ['install', 'upgrade', 'failure', 'rollback', 'uninstall'];
const FEATURES = [
  ...PART_NAMES,
  ...DEED_NAMES,
  ...CHANGES,
  ...CHANGES.map((change) => `undo of ${change}`),
  ...['upgrade', 'uninstall'].map((change) => `${change} that endangers others' objects`),
  ...FAULT_PLACES.map((place) => `failure in ${place}`),
  ...['crds folder', 'subchart on', 'subchart off', 'missing namespace'],
  ...['kept history', 'forced conflicts', 'refusal', 'undo to a hand edit'],
];

const accounts = useNamespace('accounts');
const covered = new Set<string>();

const cases = helms.flatMap((helm, index) =>
  historiesOf(SEED * 1000 + index).map((history) => ({
    helm,
    history,
    name: `helm ${helm.version} as ${history.isAdministrator ? 'administrator' : 'namespace admin'}`,
  })),
);

describe.runIf(onSandbox)(`seed ${SEED}`, () => {
  test.concurrent.for(cases)(
    'we do what was reviewed, and end like $name',
    { timeout: TIMEOUT },
    async ({ helm, history }, context) => {
      const { steps, ...traits } = history;
      const twins = await Twins.open(context, helm, accounts.name, history);
      const story = [`Seed ${SEED}, helm ${helm.version}, ${JSON.stringify(traits)}`];
      for (const step of steps) {
        story.push(JSON.stringify(step));
        const { breaches, features, parting } = await twins.take(step).catch((cause) => {
          throw new Error(story.join('\n'), { cause });
        });
        context.expect(breaches, `${story.join('\n')}\n`).toEqual([]);
        for (const feature of features) covered.add(feature);
        if (parting) return void (await context.annotate(`${story.join('\n')}\n${parting}`));
        if (features.length === 0) story.push('  (had nothing to act on)');
      }
    },
  );

  test.runIf(SEED === FIXED_SEED)('the histories have had every feature', () => {
    expect(FEATURES.filter((feature) => !covered.has(feature))).toEqual([]);
  });
});
