import { expect, test } from 'vitest';
import { refKey } from '../../src/ops';
import { ReviewChoices } from '../../src/pages/review/choices';
import { warningsOf } from '../../src/pages/review/warnings';

const ref = (kind, name) => ({ cluster: 'dev', apiVersion: 'v1', kind, namespace: 'shop', name });
const orphan = (kind, name, fate, reason?) => ({ ref: ref(kind, name), object: {}, fate, reason });
const reviewOf = (orphans, contested = [], notices = []) => ({
  plan: { orphans },
  contested,
  notices,
});

test('a tick is remembered while its object cannot be deleted', () => {
  const [pvc, namespace] = [ref('PersistentVolumeClaim', 'data'), ref('Namespace', 'shop')];
  const orphans = (ofPvc, ofNamespace) =>
    reviewOf([orphan(pvc.kind, 'data', ofPvc), orphan('Namespace', 'shop', ofNamespace)]);
  const choices = new ReviewChoices();
  const chosenAfter = (isTicked, review) => {
    choices.note({ type: 'tick', keys: [refKey(pvc)], isTicked });
    return choices.revise(review).chosen.map((each) => each.ref);
  };
  expect(choices.revise(orphans('pruned', 'pruned'))).toBeUndefined();
  expect(chosenAfter(false, orphans('pruned', 'pruned'))).toEqual([namespace]);
  expect(choices.revise(orphans('unchosen', 'kept'))).toBeUndefined();
  expect(chosenAfter(true, orphans('unchosen', 'kept'))).toEqual([pvc, namespace]);
});

test('a choice about a conflict can be changed, and needs a preview only if it changes the write', () => {
  const choices = new ReviewChoices();
  const after = (choice, isLeft) => {
    choices.note({ type: 'resolve', keys: ['replicas'], choice });
    return choices.revise(reviewOf([], [{ key: 'replicas', isLeft }]))?.left;
  };
  expect(after('take', false)).toBeUndefined();
  expect(after('leave', false)).toEqual(new Set(['replicas']));
  expect(choices.taken).toEqual(new Set());
  expect(after('take', true)).toEqual(new Set());
});

test('warnings come worst first, each once', () => {
  const codes = ['PodsUnchecked', 'ServerWarning', 'PodsCannotStart', 'ServerWarning', 'Overtaken'];
  const notices = codes.map((code) => ({ code, message: code }));
  expect(warningsOf(reviewOf([], [], notices))).toEqual([
    { severity: 'error', text: 'Overtaken' },
    { severity: 'error', text: 'PodsCannotStart' },
    { severity: 'warning', text: 'ServerWarning' },
    { severity: 'info', text: 'PodsUnchecked' },
  ]);
});
