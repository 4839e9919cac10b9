import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest';
import { LatestQueue, Throttler, Timer } from '../../src/ops/model';

const START = 1_000_000;
const elapsed = () => Date.now() - START;

beforeEach(() => void vi.useFakeTimers({ now: START }));
afterEach(() => void vi.useRealTimers());

describe('Timer', () => {
  function recorded() {
    const runs: number[] = [];
    return { runs, timer: new Timer(() => runs.push(elapsed())) };
  }

  test('debounce waits until the requests stop', () => {
    const { runs, timer } = recorded();
    for (let request = 0; request < 3; request++) {
      timer.debounce(100);
      vi.advanceTimersByTime(60);
    }
    vi.runAllTimers();
    expect(runs).toEqual([220]);
  });

  test('start keeps the time of a pending run, and works again after it', () => {
    const { runs, timer } = recorded();
    timer.start(100);
    timer.start(10);
    timer.start(500);
    vi.runAllTimers();
    timer.start(10);
    vi.runAllTimers();
    expect(runs).toEqual([100, 110]);
  });

  test('it can be started after cancel, but not after dispose', () => {
    const { runs, timer } = recorded();
    timer.start(10);
    timer.cancel();
    timer.start(30);
    vi.runAllTimers();
    timer.start(10);
    timer.dispose();
    timer.debounce(10);
    vi.runAllTimers();
    expect(runs).toEqual([30]);
  });

  test('each key has its own time', () => {
    const runs: string[] = [];
    const timer = new Timer((key: string) => runs.push(`${key} at ${elapsed()}`));
    for (const key of ['a', 'b', 'c']) timer.start(100, key);
    vi.advanceTimersByTime(50);
    timer.debounce(100, 'a');
    timer.cancel('c');
    vi.runAllTimers();
    expect(runs).toEqual(['b at 100', 'a at 150']);
  });
});

describe('Throttler', () => {
  function recorded(work: (throttler: Throttler, run: number) => void = () => undefined) {
    const runs: number[] = [];
    const throttler: Throttler = new Throttler(() => work(throttler, runs.push(elapsed())), 100);
    return { runs, throttler };
  }

  test('runs at once, and then once after each pause', () => {
    const { runs, throttler } = recorded();
    for (let request = 0; request < 15; request++) {
      throttler.request();
      vi.advanceTimersByTime(10);
    }
    vi.runAllTimers();
    expect(runs).toEqual([0, 100, 200]);
  });

  test('keeps only the earliest time', () => {
    const { runs, throttler } = recorded();
    for (const ms of [900, 300, 600, Infinity]) throttler.request(START + ms);
    vi.runAllTimers();
    expect(runs).toEqual([300]);
  });

  test('the pause begins when a slow run ends, also if that run asked for the next', () => {
    const { runs, throttler } = recorded((own, run) => {
      if (run === 1) own.request();
      vi.setSystemTime(Date.now() + 500);
    });
    throttler.request();
    vi.runAllTimers();
    expect(runs).toEqual([0, 600]);
  });

  test('runs nothing after dispose', () => {
    const { runs, throttler } = recorded();
    throttler.request(START + 50);
    throttler.dispose();
    throttler.request();
    vi.runAllTimers();
    expect(runs).toEqual([]);
  });
});

describe('LatestQueue', () => {
  function recorded() {
    const runs: string[] = [];
    const task = (name: string) => async () => {
      runs.push(`${name} at ${elapsed()}`);
      await new Promise((resolve) => setTimeout(resolve, 100));
    };
    return { runs, task };
  }

  test('one task runs, and only the newest follows it', async () => {
    const { runs, task } = recorded();
    const queue = new LatestQueue();
    for (const name of ['first', 'second', 'third']) queue.run(task(name));
    await vi.runAllTimersAsync();
    queue.run(task('fourth'));
    expect(runs).toEqual(['first at 0', 'third at 100', 'fourth at 200']);
  });

  test('keys do not wait for each other', async () => {
    const { runs, task } = recorded();
    const queue = new LatestQueue<string>();
    for (const key of ['a', 'b', 'a']) queue.run(task(key), key);
    expect([queue.hasQueued('a'), queue.hasQueued('b')]).toEqual([true, false]);
    await vi.advanceTimersByTimeAsync(100);
    expect(runs).toEqual(['a at 0', 'b at 0', 'a at 100']);
    expect(queue.hasQueued('a')).toBe(false);
  });
});
