import { expect, onTestFinished, test, vi } from 'vitest';
import { Matches } from '../../src/ops/drift/matches';

const live = { metadata: { name: 'web', uid: 'a', resourceVersion: '1' } };
const IN_SYNC = { live, fields: [], added: [] };

function noted(drift = IN_SYNC) {
  const cluster = { connection: { revision: 0 } };
  Matches.on(cluster).note('manifest', drift);
  return { cluster, matches: Matches.on(cluster) };
}

test('a match holds for one manifest, one version of one object, and one credential', () => {
  const { cluster, matches } = noted();
  expect(matches.recall('manifest', live)).toEqual(IN_SYNC);
  expect(matches.recall('another', live)).toBeUndefined();
  for (const changed of [{ uid: 'b' }, { resourceVersion: '2' }])
    expect(
      matches.recall('manifest', { metadata: { ...live.metadata, ...changed } }),
    ).toBeUndefined();
  expect(Matches.on({ ...cluster }).recall('manifest', live)).toBeUndefined();
  cluster.connection.revision++;
  expect(matches.recall('manifest', live)).toBeUndefined();
});

test.for([{ fields: [{}] }, { added: [{}] }, { refusal: new Error('Forbidden') }])(
  'a result with %o is no match',
  (more) => {
    expect(noted({ ...IN_SYNC, ...more }).matches.recall('manifest', live)).toBeUndefined();
  },
);

test('a match ends after five minutes, however often it is used', () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const { matches } = noted();
  vi.advanceTimersByTime(299_000);
  expect(matches.recall('manifest', live)).toEqual(IN_SYNC);
  vi.advanceTimersByTime(1000);
  expect(matches.recall('manifest', live)).toBeUndefined();
});
