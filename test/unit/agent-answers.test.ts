import { expect, test } from 'vitest';
import { answerOf, firstEntries, LONGEST_ANSWER } from '../../src/commands/agents/answer';
import { busiestFirst, fewAffected } from '../../src/commands/agents/condensing';

const pods = (length) =>
  Array.from({ length }, (_, index) => ({ kind: 'Pod', namespace: 'shop', name: `web-${index}` }));

function cutAnswer(result, condensing) {
  const answer = answerOf(result, { condensing }, []);
  expect(answer.length).toBeLessThanOrEqual(LONGEST_ANSWER);
  return JSON.parse(answer);
}

test("one problem's many pods do not push out the other problems", () => {
  const problems = [2000, 1].map((size) => ({ reason: `Of ${size}`, affected: pods(size) }));
  const unchecked = [{ kind: 'Job', reason: 'Forbidden' }];
  const { result, cut } = cutAnswer({ problems, unchecked }, fewAffected);
  expect(result).toEqual({
    problems: [
      { reason: 'Of 2000', affected: pods(5), affectedCount: 2000 },
      { reason: 'Of 1', affected: pods(1), affectedCount: 1 },
    ],
    unchecked,
  });
  expect(cut).toContain('at most 5');
});

test('the busiest pods are those that are kept', () => {
  const readings = pods(2000).map((ref, cpu) => ({ ref, cpu }));
  const { result, cut } = cutAnswer(readings, busiestFirst);
  expect(result[0].cpu).toBe(1999);
  expect(cut).toContain(`first ${result.length} of 2000`);
});

test('a long list is cut before it is masked, and gives the same answer', () => {
  const all = pods(20_000);
  const { first, total } = firstEntries(all, {});
  expect(first.length).toBeLessThan(1000);
  expect(answerOf(first, {}, [], total)).toBe(answerOf(all, {}, []));
});

test('a list that was cut says so, even if what is left has come to fit', () => {
  expect(JSON.parse(answerOf(pods(2), {}, [], 900))).toEqual({
    result: pods(2),
    cut: 'result has the first 2 of 900 entries.',
  });
});

test('what is masked takes no room from the other entries', () => {
  const data = { key: btoa('x'.repeat(LONGEST_ANSWER)) };
  const secrets = pods(20).map(({ name }) => ({
    apiVersion: 'v1',
    kind: 'Secret',
    metadata: { name },
    data,
  }));
  expect(firstEntries(secrets, {})).toEqual({ first: secrets });
});
