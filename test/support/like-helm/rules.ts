// What must hold after a step. Each rule gives its breaches, as sentences.
import { isDeepStrictEqual } from 'node:util';
import type { Run } from './product';
import { contentOf, CRD, keyOf, NAMESPACE, RECORD_PREFIX, type Place, type State } from './state';

const json = JSON.stringify;
const isHook = ({ metadata }) => Boolean(metadata.annotations?.['helm.sh/hook']);
const hasKeepMark = ({ metadata }) => metadata.annotations?.['helm.sh/resource-policy'] === 'keep';

/** Whether `object` would go with `container`. */
function holds(container, object): boolean {
  if (container.kind === NAMESPACE.kind)
    return object.metadata.namespace === container.metadata.name;
  return container.kind === CRD.kind && container.spec.names.kind === object.kind;
}

const holdsAny = (container, keys: Iterable<string>, { objects }: State) =>
  [...keys].some((key) => objects.has(key) && holds(container, objects.get(key)));

/** Each object's successful writes, in order, as `created`, `configured` or `deleted`. */
function writesByObject({ writes }: Run): Map<string, string[]> {
  const all = new Map();
  const inOrder = writes.toSorted((a, b) =>
    a.requestReceivedTimestamp.localeCompare(b.requestReceivedTimestamp),
  );
  for (const { verb, objectRef, responseStatus } of inOrder) {
    if (responseStatus.code >= 300 || objectRef.name?.startsWith(RECORD_PREFIX)) continue;
    const stored = responseStatus.code === 201 ? 'created' : 'configured';
    const key = keyOf(objectRef);
    all.set(key, [...(all.get(key) ?? []), verb.startsWith('delete') ? 'deleted' : stored]);
  }
  return all;
}

export function writesIn(events, when: string): string[] {
  return events.map(({ verb, requestURI }) => `${when} wrote: ${verb} ${requestURI}`);
}

/** `foreign` are the keys of other people's objects. */
export function unreviewedDeletions(run: Run, before: State, after: State, foreign: Set<string>) {
  const sent = [...writesByObject(run)]
    .filter(([, writes]) => writes.find((each) => each !== 'configured') === 'deleted')
    .map(([key]) => key);
  // The log does not show what went with a Namespace or a CRD.
  const gone = [...before.objects]
    .filter(([key, { metadata }]) => after.objects.get(key)?.metadata.uid !== metadata.uid)
    .map(([key]) => key);
  return [...new Set([...sent, ...gone])].flatMap((key) => {
    if (foreign.has(key)) return `${key} is someone else's, and is gone`;
    return run.listed.includes(key) ? [] : `${key} was deleted, and the review did not list it`;
  });
}

/** The actions that would be true of an object with these writes. */
function actionsFor(writes: string[], before, after): string[] {
  if (writes.at(-1) === 'deleted') return ['deleted'];
  if (writes.includes('created')) return ['created'];
  if (!before || !after || !isDeepStrictEqual(contentOf(before), contentOf(after)))
    return ['configured'];
  const owners = ({ metadata }) =>
    metadata.managedFields?.filter(({ manager }) => !manager.startsWith('kube-'));
  // If only the owners of its fields have changed, both words are true.
  return ['unchanged', ...(isDeepStrictEqual(owners(before), owners(after)) ? [] : ['configured'])];
}

export function untrueOutcomes(run: Run, before: State, after: State): string[] {
  const written = writesByObject(run);
  // One write of an object may last and a later one fail, which is an outcome of its own.
  const outcomes = run.outcomes.filter(
    ({ key, action }) => action !== 'failed' || !written.has(key),
  );
  const told = new Map(outcomes.map(({ key, action }) => [key, action]));
  const breaches = [];
  if (told.size < outcomes.length)
    breaches.push(`an object has two outcomes: ${json(run.outcomes)}`);
  if (run.writes.length > 0 && run.releaseOutcomes !== 1)
    breaches.push(`the release has ${run.releaseOutcomes} outcomes`);
  for (const [key, writes] of written) {
    const actions = actionsFor(writes, before.objects.get(key), after.objects.get(key));
    if (!actions.includes(told.get(key)))
      breaches.push(`${key} was ${actions[0]} (${writes}), and its outcome is ${told.get(key)}`);
  }
  for (const [key, action] of told)
    if (['created', 'configured', 'deleted'].includes(action) && !written.has(key))
      breaches.push(`${key} was not written, and its outcome is ${action}`);
  if (run.error) return breaches;

  const members = after.deployed?.members ?? [];
  for (const key of members) if (!told.has(key)) breaches.push(`${key} has no outcome`);
  const left = before.latest?.status === 'deployed' ? before.latest.members : [];
  for (const key of left)
    if (!members.includes(key) && after.objects.has(key) && told.get(key) !== 'skipped')
      breaches.push(`${key} left the release and stays, and its outcome is ${told.get(key)}`);
  return breaches;
}

function withoutHandEdits(object, deeds: Set<string>) {
  const content = contentOf(object);
  const { name } = object.metadata;
  if (name === 'settings' && deeds.has('edit')) delete content.data.colour;
  if (name === 'settings' && deeds.has('label')) delete content.labels.seen;
  if (name === 'web' && deeds.has('scale')) delete content.spec.replicas;
  return content;
}

export interface Undone {
  /** Just before the change. */
  before: State;
  /** The same, or after a failed revision the last state that was deployed. None if there is none. */
  lastGood?: State;
  /** What colleagues have done since the state to restore. The twin is the judge of those fields. */
  deeds: Set<string>;
}

export function unrestored(
  { before, lastGood, deeds }: Undone,
  beforeUndo: State,
  after: State,
  { namespace, group }: Place,
  foreign: Set<string>,
): string[] {
  const breaches = [];
  const releaseOf = (revision) => revision && [revision.values, revision.members];
  const [wanted, got] = [lastGood?.deployed, after.latest].map((revision) =>
    revision?.status === 'uninstalled' ? undefined : releaseOf(revision),
  );
  if (!isDeepStrictEqual(wanted, got))
    breaches.push(`the undo left the release as ${json(got)}, not ${json(wanted)}`);

  const members = lastGood?.deployed.members ?? [];
  for (const key of members) {
    const [was, is] = [lastGood, after].map(
      ({ objects }) => objects.has(key) && withoutHandEdits(objects.get(key), deeds),
    );
    if (!isDeepStrictEqual(was, is))
      breaches.push(`the undo left ${key} as ${json(is)}, not ${json(was)}`);
  }
  for (const [key, object] of before.objects)
    if (!isHook(object) && beforeUndo.objects.has(key) && !after.objects.has(key))
      breaches.push(`${key} was there before the change, and the undo deleted it`);
  for (const [key, object] of after.objects) {
    const mayStay =
      before.objects.has(key) ||
      members.includes(key) ||
      foreign.has(key) ||
      isHook(object) ||
      hasKeepMark(object) ||
      holdsAny(object, foreign, after) ||
      [namespace, `gears.${group}`].includes(object.metadata.name);
    if (!mayStay) breaches.push(`${key} came with the change, and the undo left it`);
  }
  return breaches;
}

/** `spared` are the keys of what we may have though helm has deleted it. */
export function differencesFromTwin(
  ours: { state: State; place: Place },
  twin: { state: State; place: Place },
  spared: Set<string>,
): string[] {
  const neutral = (value, { namespace }: Place) =>
    JSON.parse(
      json(value)
        .replaceAll(namespace, 'NAMESPACE')
        .replace(/\brun-[a-z]{8}\b/g, 'run-RANDOM'),
    );
  const mayBeExtra = ([key, object]) => spared.has(key) || holdsAny(object, spared, ours.state);
  // Random names are all alike, so those that need a partner come first.
  const unpaired = [...ours.state.objects].sort((a, b) => mayBeExtra(a) - mayBeExtra(b));
  const breaches = [];
  for (const [key, object] of twin.state.objects) {
    const name = neutral(key, twin.place);
    const index = unpaired.findIndex(([each]) => neutral(each, ours.place) === name);
    const our = index >= 0 && neutral(contentOf(unpaired.splice(index, 1)[0][1]), ours.place);
    const their = neutral(contentOf(object), twin.place);
    if (!isDeepStrictEqual(our, their))
      breaches.push(`${name} is ${json(our)}, and helm's is ${json(their)}`);
  }
  for (const entry of unpaired)
    if (!mayBeExtra(entry)) breaches.push(`we have ${entry[0]}, and helm has not`);

  const [our, their] = [ours, twin].map(({ state: { latest } }) =>
    latest && latest.status !== 'uninstalled' ? [latest.status, latest.values] : null,
  );
  if (!isDeepStrictEqual(our, their))
    breaches.push(`the release is ${json(our)}, and helm's is ${json(their)}`);
  return breaches;
}
