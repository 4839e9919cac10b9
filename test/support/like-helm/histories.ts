// Random histories of a release. A run has time for few steps, so they are not drawn one by one:
// a deck of short episodes is shuffled, and dealt to an administrator and a namespace's admin.
import fc from 'fast-check';
import { anyParts, anyValues, FAULT_PLACES, type Chart, type Traits } from '../charts';

export type Step =
  | ({ do: 'upgrade'; set: object; resetValues: boolean } & Chart)
  /** `back` counts the revisions that were once deployed, from the newest. */
  | { do: 'rollback'; back: number }
  | { do: 'uninstall' | 'undo' | 'uninstall and keep history' }
  | { do: 'edit' | 'scale' | 'label' | 'intrude' | 'leave heirlooms' };

export interface History extends Traits {
  lacksNamespace: boolean;
  steps: Step[];
}

const CONTAINERS = ['namespace', 'CRD in templates'];

const just = (what) => fc.constant({ do: what });
const [undo, uninstall] = [just('undo'), just('uninstall')];
const rollback = fc.record({ do: fc.constant('rollback'), back: fc.nat(2) });

/** Steps, or sequences of them, one after another. */
const sequence = (...steps) => fc.tuple(...steps).map((all) => all.flat());

function upgrade(traits: Traits, { add = [], drop = [], fault = undefined } = {}) {
  return fc.record({
    do: fc.constant('upgrade'),
    parts: anyParts(traits).map((parts) =>
      [...new Set([...parts, ...add])].filter((part) => !drop.includes(part)),
    ),
    set: anyValues,
    resetValues: fc.boolean(),
    ...(fault && { fault }),
  });
}

function failure(place: string) {
  const ways = ['invalid', 'clash', 'clash', 'clash', ...(place === 'object' ? [] : ['job'])];
  const fault = fc.record({
    place: fc.constant(place),
    way: fc.constantFrom(...ways),
    name: fc.constant(`bad-${place}`),
  });
  return (traits) =>
    sequence(
      upgrade(traits, { fault }),
      fc.oneof(undo, undo, rollback, sequence(upgrade(traits), undo)),
    );
}

const meddling = fc.subarray(['edit', 'scale', 'label'], { minLength: 2 });
const meddle = meddling.map((all) => all.map((what) => ({ do: what })));

const EPISODES = [
  ...FAULT_PLACES.map(failure),
  (traits) => sequence(just('leave heirlooms'), upgrade(traits, { add: ['heirlooms'] }), undo),
  (traits) =>
    sequence(upgrade(traits), meddle, fc.oneof(undo, rollback, sequence(upgrade(traits), undo))),
  (traits) =>
    sequence(
      upgrade(traits, { add: ['hook that is a Job'] }),
      just('uninstall and keep history'),
      fc.oneof(upgrade(traits), rollback),
      undo,
    ),
];

function intrusion(traits: Traits) {
  const dropping = upgrade(traits, { drop: CONTAINERS });
  return sequence(
    upgrade(traits, { add: CONTAINERS }),
    just('intrude'),
    fc.oneof(dropping, sequence(dropping, undo), undo, uninstall),
  );
}

function anyHistory(isAdministrator: boolean, episodes): fc.Arbitrary<History> {
  const forAdministrator = isAdministrator
    ? fc.constantFrom(true, true, false)
    : fc.constant(false);
  return fc.tuple(forAdministrator, forAdministrator).chain(([hasCrdsFolder, lacksNamespace]) => {
    const traits = { isAdministrator, hasCrdsFolder };
    // Only then can the first episode fail to install, or find objects before it.
    const opening = fc.oneof(fc.constant([]), upgrade(traits));
    const ending = fc.oneof(fc.constant([]), sequence(uninstall, undo));
    return sequence(opening, ...episodes.map((episode) => episode(traits)), ending).map(
      (steps) => ({ ...traits, lacksNamespace, steps }),
    );
  });
}

const shuffled = (all) => fc.shuffledSubarray(all, { minLength: all.length });

/** An administrator's history and a namespace admin's, which have each episode between them. */
export function historiesOf(seed: number): History[] {
  const pair = shuffled(EPISODES).chain(([first, second, ...rest]) =>
    fc.tuple(
      shuffled([first, second, intrusion]).chain((episodes) => anyHistory(true, episodes)),
      anyHistory(false, rest),
    ),
  );
  return fc.sample(fc.noBias(pair), { seed, numRuns: 1 })[0];
}
