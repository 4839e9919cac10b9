// The table of faults as a real cluster had it, read at any time that a test likes.
import { describe, expect, test } from 'vitest';
import { groupKind, POD } from '../../src/ops';
import { healthOf, verdictOf } from '../../src/ops/health';
import { screen } from '../../src/ops/problems/suspects';
import { CASES, FAULTS, LOOK_ALIKES } from '../support/verdicts/cases';
import { readRecording } from '../support/verdicts/recording';

const recording = readRecording();
const MINUTE = 60_000;
const verdictAt = (subject, time) =>
  verdictOf(recording.objectOf(subject), recording.lookup(), time);
const titled = (cases) => cases.map((each) => [each.title, each]);

const around = { cluster: recording.rows.cluster, hasAll: () => true };
const screenings = [
  screen(recording.namespace, recording.rows.namespaced, around),
  screen('', recording.rows.cluster, around),
];
const suspected = screenings
  .flatMap(({ suspects }) => suspects)
  .flatMap((suspect) => [suspect, ...suspect.affected])
  .map(({ type, row }) => `${type.kind} ${row.metadata.name}`);

test('the table is as large as it should be', () => {
  expect(FAULTS.length).toBeGreaterThanOrEqual(40);
  expect(LOOK_ALIKES.length).toBeGreaterThanOrEqual(20);
});

test('a failing pod gets a verdict whether or not its workload is followed too', () => {
  const judgedAmong = (kinds) => {
    const { suspects, unclearPods } = screen(recording.namespace, new Map(kinds), around);
    return [...suspects, ...unclearPods]
      .filter(({ type, row }) => type.kind === POD.kind && !row.health.final)
      .map(({ row }) => row.metadata.name);
  };
  const all = [...recording.rows.namespaced];
  const alone = judgedAmong(all.filter(([kind]) => kind === groupKind(POD)));
  expect(alone.length).toBeGreaterThan(10);
  expect(new Set(judgedAmong(all))).toEqual(new Set(alone));
});

describe.for(titled(CASES.filter(({ cause }) => cause)))('%s', ([title, each]) => {
  const { subject, state, cause, reason, isSlow } = each;
  const later = recording.time + (isSlow ? 6 * MINUTE : 0);

  test('is a fault once its grace has passed, and its row does not clear it', () => {
    const { health, fault, headline } = verdictAt(subject, later);
    expect(fault).toMatchObject({ cause, message: expect.stringMatching(reason) });
    expect(health.state).toBe(state);
    expect(headline).toBeTruthy();
    expect(suspected).toContain(title);
  });

  test('is never ready before that, and never older than it is', () => {
    const created = Date.parse(recording.objectOf(subject).metadata.creationTimestamp);
    expect(verdictAt(subject, created).health.state).not.toBe('ready');
    const { since = new Date(created).toISOString() } = verdictAt(subject, later).fault;
    // A symptom may be as old as its cause, which was created with it.
    expect(Date.parse(since)).toBeGreaterThanOrEqual(created - 10_000);
  });
});

test.for([
  ['Service', 'shpo', 15],
  ['Ingress', 'nowhere', 15],
  ['Pod', 'placeless', 15],
  ['Deployment', 'unbound', 30],
  ['Secret', 'held', 30],
  ['Deployment', 'unready', 60],
  ['Deployment', 'slow-init', 180],
  ['Ingress', 'unserved', 180],
  ['Gizmo', 'endless', 300],
])('%s %s has a grace of %d s', ([kind, name, seconds]) => {
  const { subject } = CASES.find(({ title }) => title === `${kind} ${name}`);
  const created = Date.parse(recording.objectOf(subject).metadata.creationTimestamp);
  expect(verdictAt(subject, created + (seconds - 1) * 1000).fault).toBeUndefined();
  expect(verdictAt(subject, created + (seconds + 14) * 1000).fault).toBeDefined();
});

test.for(titled(CASES.filter(({ cause }) => !cause)))(
  '%s is no fault, now or in a day',
  ([title, { subject, state, reason }]) => {
    expect(verdictAt(subject, recording.time).health).toMatchObject({
      state,
      reason: expect.stringMatching(reason),
    });
    for (const minutes of [0, 1, 6, 1440]) {
      const { health, fault } = verdictAt(subject, recording.time + minutes * MINUTE);
      expect([health.state, fault]).toEqual([state, undefined]);
    }
    if (state === 'ready' && subject.kind === 'Deployment') expect(suspected).not.toContain(title);
  },
);

test("the server's cells give each pod the state that its whole object does", () => {
  const rows = [...recording.rows.namespaced.get(groupKind(POD)).rows.values()];
  const states = (judge) => rows.map((row) => `${row.metadata.name} ${judge(row).state}`);
  expect(states(({ health }) => health)).toEqual(
    states(({ metadata }) => healthOf(recording.objectOf({ ...POD, name: metadata.name }))),
  );
  expect(new Set(rows.map(({ health }) => health.state)).size).toBe(4);
});

describe('a container that is killed for memory again and again', () => {
  const { rows } = recording.rows.namespaced.get(groupKind(POD));
  const name = [...rows.keys()].find((each) => each.startsWith('memory-'));
  const ago = (seconds) => new Date(recording.time - seconds * 1000).toISOString();
  const killed = (seconds) => ({
    terminated: {
      reason: 'OOMKilled',
      exitCode: 137,
      startedAt: ago(seconds + 8),
      finishedAt: ago(seconds),
    },
  });
  const verdictWhen = (state, lastState) => {
    const pod = structuredClone(recording.objectOf({ ...POD, name }));
    const ready = 'running' in state;
    Object.assign(pod.status.containerStatuses[0], { state, lastState, ready, restartCount: 4 });
    pod.status.conditions = [{ type: 'Ready', status: ready ? 'True' : 'False' }];
    return verdictOf(pod, recording.lookup(), recording.time);
  };

  test.for([
    ['killed', killed(1), killed(60)],
    ['held back', { waiting: { reason: 'CrashLoopBackOff' } }, killed(20)],
    ['running again', { running: { startedAt: ago(3) } }, killed(50)],
  ])('keeps one reason while it is %s', ([, state, lastState]) => {
    expect(verdictWhen(state, lastState)).toMatchObject({
      health: { state: 'failed' },
      headline: 'out of memory',
    });
  });

  test('says so once it has recovered', () => {
    expect(verdictWhen({ running: { startedAt: ago(120) } }, killed(150))).toMatchObject({
      health: { state: 'ready', reason: expect.stringContaining('has recovered') },
      headline: 'recovered',
    });
  });
});

describe('a crash', () => {
  const ago = (seconds) => new Date(recording.time - seconds * 1000).toISOString();
  const verdictWhen = (status, now = recording.time) => {
    const changed = readRecording(({ metadata, status: own }) => {
      if (!metadata.name.startsWith('crash-') || !own?.containerStatuses) return;
      Object.assign(own.containerStatuses[0], { lastState: {}, ...status });
      own.conditions = [{ type: 'Ready', status: status.ready ? 'True' : 'False' }];
    });
    const subject = { apiVersion: 'apps/v1', kind: 'Deployment', name: 'crash' };
    return verdictOf(changed.objectOf(subject), changed.lookup(), now);
  };
  const terminated = { exitCode: 3, reason: 'Error', startedAt: ago(21), finishedAt: ago(1) };

  test('is no loop the first time', () => {
    const once = { state: { terminated }, ready: false, restartCount: 0 };
    expect(verdictWhen(once).fault).toBeUndefined();
    expect(verdictWhen(once).findings[0].message).not.toContain('loop');
  });

  test('that is one of many is not given as the start of the loop', () => {
    const { fault } = verdictWhen({ state: { terminated }, ready: false, restartCount: 5 });
    expect(fault).toMatchObject({ cause: 'CrashLoop', since: undefined });
  });

  test('stays a loop when the kubelet has removed the last run', () => {
    const again = { state: { running: { startedAt: ago(3) } }, ready: true, restartCount: 3 };
    expect(verdictWhen(again).fault?.cause).toBe('CrashLoop');
    expect(verdictWhen(again, recording.time + MINUTE).fault).toBeUndefined();
  });
});

test('a Secret that has come since the kubelet last tried is not called missing', () => {
  const cured = readRecording(({ metadata }) => {
    if (metadata.name === 'keys') metadata.name = 'absent';
  });
  const subject = cured.objectOf({ apiVersion: 'apps/v1', kind: 'Deployment', name: 'no-secret' });
  expect(verdictOf(subject, cured.lookup(), cured.time)).toMatchObject({
    health: { state: 'progressing' },
    findings: [{ tentative: true, message: expect.stringContaining('exists now') }],
  });
});
