import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { mergeInto } from '../../src/pages/logs/buffer';
import { EarlierRuns } from '../../src/pages/logs/earlier-runs';
import { Excerpts } from '../../src/pages/logs/excerpts';
import { FilteredLog } from '../../src/pages/logs/filtered-log';
import { LineParser } from '../../src/pages/logs/parser';
import { LogReader } from '../../src/pages/logs/reader';
import { compareLines } from '../../webview/logs/line';
import { matches, spansOf } from '../../webview/logs/pattern';
import { ansiSegments, expandedSegments, jsonOf, textOf } from '../../webview/logs/segments';
import { Sources } from '../../webview/logs/sources';
import { omissionOf } from '../../webview/logs/summary';
import { ERRORS, linesOf, matcher, search, shownOf } from '../support/log-lines';

const keeps = (pattern, text) => matches(pattern, text) !== pattern.exclude;

test.for([
  ['{"level":"warn","msg":"ERROR in the text"}', 'warning'],
  ['{"level":50,"msg":"pino"}', 'error'],
  ['{"severity":"DEBUG"}', 'debug'],
  ['time=1 level=info msg=hello', 'info'],
  ['E0102 15:04:05.000000 1 main.go:7] klog', 'error'],
  ['2026/01/02 15:04:05 [warn] 1#1: nginx', 'warning'],
  ['\x1b[31mERROR\x1b[0m coloured', 'error'],
  ['panic: runtime error', 'error'],
  ['SEVERE: no stock', 'error'],
  ['fail: Shop.Cart[0]', 'error'],
  ['[02-Jan-2026 15:04:05 UTC] PHP Fatal error:  Uncaught Error', 'error'],
  ['[Fri Jan 02 15:04:05 2026] [core:error] [pid 7] AH00124', 'error'],
  ['GET /logs?level=debug 200', undefined],
  ['GET /logs?page=2&log.level=DEBUG 200', undefined],
  ['ERROR could not set level=debug', 'error'],
  ['msg="ERROR in the text" level=info', 'info'],
  ['no error happened', undefined],
  ['battery level: critical, isolation level=default', undefined],
  ['zoom level=5', undefined],
])('the level of %s is %s', ([text, level]) => {
  expect(new LineParser({}).line(text).level).toBe(level);
});

test("a line's time honours the node's zone, and never runs backwards", () => {
  const parser = new LineParser({ id: 0, pod: 'a', container: 'b' });
  const first = parser.line('2026-01-02T08:00:00.001500000+08:00 one\r');
  expect([first.time, first.text]).toEqual([Date.UTC(2026, 0, 2) + 1.5, 'one']);
  expect(parser.line('2026-01-02T07:59:59.000000000+08:00 two').time).toBe(first.time);
  expect(parser.line('2026-01-02T08:00:00.250000000+08:00 three').time).toBe(
    Date.UTC(2026, 0, 2) + 250,
  );
  expect(parser.line('2026-01-02T00:00:01Z four').time).toBe(Date.UTC(2026, 0, 2) + 1000);
});

test('the view holds the newest lines that pass, in order, within both limits', async () => {
  const batch = fc.array(fc.tuple(fc.nat(50), fc.stringMatching(/^[ab]{0,6}$/)), { maxLength: 12 });
  await fc.assert(
    fc.asyncProperty(fc.array(fc.oneof(batch, fc.constantFrom('', 'ab', '!b'))), async (steps) => {
      const log = new FilteredLog(matcher, () => {});
      const done = [log.clear({ lines: 20, bytes: 60 })];
      let serial = 0;
      for (const step of steps) {
        if (typeof step === 'string') done.push(log.setFilter({ pattern: search(step) }));
        else
          done.push(
            log.add(step.map(([time, text]) => ({ time, text, serial: serial++, source: {} }))),
          );
        await Promise.resolve();
      }
      await Promise.all(done);
      const { lines, dropped } = log.buffer;
      const { pattern } = log.filter;
      expect(lines).toEqual(lines.toSorted(compareLines));
      expect(lines.length + dropped).toBe(serial);
      expect(lines.length).toBeLessThanOrEqual(20);
      expect(textOf(lines).length).toBeLessThanOrEqual(60);
      expect(log.shown).toEqual(lines.filter(({ text }) => !pattern || keeps(pattern, text)));
    }),
    { seed: 7, numRuns: 200 },
  );
});

test('merging keeps every line, in order', () => {
  const times = fc.array(fc.nat(20));
  fc.assert(
    fc.property(times, times, (first, second) => {
      let serial = 0;
      const [lines, added] = [first, second].map((each) =>
        each.map((time) => ({ time, serial: serial++ })).sort(compareLines),
      );
      const expected = [...lines, ...added].sort(compareLines);
      mergeInto(lines, added);
      expect(lines).toEqual(expected);
    }),
    { seed: 7 },
  );
});

test('JSON that is too deep to print stays text', () => {
  const nested = (depth) => `{"a":${'['.repeat(depth)}${']'.repeat(depth)}}`;
  expect(jsonOf(nested(30))).toBeDefined();
  expect(jsonOf(nested(50_000))).toBeUndefined();
});

test('a filter is literal unless asked, and sees through colours and JSON', () => {
  expect(keeps(search('a.c'), 'abc')).toBe(false);
  expect(keeps(search('GET /x'), '\x1b[32mGET\x1b[0m /x')).toBe(true);
  expect(keeps(search('status=502'), '{"status":502}')).toBe(true);
  expect(keeps(search('\\!x'), 'a !x')).toBe(true);
  expect(spansOf(search('b*', { regex: true }), 'aBbab')).toEqual([
    [1, 3],
    [4, 5],
  ]);
});

test('colours come from the theme, the palette or the line', () => {
  const colours = ansiSegments('\x1b[91ma\x1b[38;5;196mb\x1b[38;5;244mc\x1b[38;2;1;2;3md').map(
    ({ color }) => color,
  );
  expect(colours).toEqual([
    'var(--vscode-terminal-ansiBrightRed)',
    'rgb(255, 0, 0)',
    'rgb(128, 128, 128)',
    'rgb(1, 2, 3)',
  ]);
});

test('an expanded JSON line keeps long integers and backslashes', () => {
  const text = textOf(
    expandedSegments(jsonOf(String.raw`{"id":9007199254740993,"path":"C:\\new"}`)),
  );
  expect(text).toBe('{\n  "id": 9007199254740993,\n  "path": "C:\\\\new"\n}');
});

test.for([
  [
    ['web-5d8-abcde', 'web-5d8-fghij'],
    ['abcde', 'fghij'],
  ],
  [
    ['web-5d8-abcde', 'web-77c-fghij'],
    ['5d8-abcde', '77c-fghij'],
  ],
  [
    ['shop-db-0', 'shop-db-1'],
    ['db-0', 'db-1'],
  ],
  [
    ['api-x', 'worker'],
    ['api-x', 'worker'],
  ],
])('the pods %s are called %s', ([pods, names]) => {
  const sources = new Sources(pods.map((pod, id) => ({ id, pod, container: 'c' })));
  expect(sources.all.map((source) => sources.labelOf(source))).toEqual(names);
});

describe('a stack trace', () => {
  const runOf = (name) => linesOf(`fixtures/logs/${name}.log`);
  /** A plain line that comes at once after a trace is taken for a part of it. */
  const paced = (run) => run.flatMap((text) => (text === 'still serving' ? [1000, text] : [text]));

  test.for(['python', 'node'])('of %s is an error down to its last line', async (name) => {
    const run = runOf(name);
    expect(await shownOf(paced(run), ERRORS)).toEqual(
      run.filter((text) => !text.endsWith('serving')),
    );
  });

  test('of Java has the level of its message, and is an error without one', async () => {
    const run = runOf('java');
    expect(await shownOf(run, ERRORS)).toEqual(
      run.slice(run.indexOf('SEVERE: reserve failed')).filter((text) => !text.endsWith('serving')),
    );
  });

  test.for([
    ['python', 'ZeroDivisionError', 1, 9],
    ['python', 'charge failed', 1, 9],
    ['python', 'KeyError', 10, undefined],
    ['java', 'retrying', 1, 11],
    ['node', 'errno', 1, 16],
    ['node', 'TypeError', 17, undefined],
  ])('of %s is kept or dropped whole for "%s"', async ([name, text, start, end]) => {
    const run = runOf(name);
    expect(await shownOf(paced(run), { pattern: search(text) })).toEqual(run.slice(start, end));
    expect(await shownOf(paced(run), { pattern: search(`!${text}`) })).toEqual(
      run.toSpliced(start, (end ?? Infinity) - start),
    );
  });

  test('of a Go panic ends where the next run begins', async () => {
    const panic = [
      'panic: runtime error: index out of range [3] with length 0',
      '',
      'goroutine 1 [running]:',
      'main.(*Cart).total(0x0, {0x4a2f00, 0x3})',
      '\t/app/main.go:9 +0x1d',
      'created by main.main in goroutine 1',
      'exit status 2',
    ];
    expect(await shownOf(['WARN slow', ...panic, { ended: 'Exited' }, 'serving'], ERRORS)).toEqual([
      ...panic,
      'Exited',
    ]);
  });

  test('that ends the program is an error even straight after a warning', async () => {
    const run = ['WARNING:root:low on memory', ...runOf('python').slice(10)];
    expect(await shownOf(run, ERRORS)).toEqual(run);
  });

  test('does not swallow lines that are merely indented', async () => {
    expect(await shownOf(['ERROR no', ' INFO yes', 1000, 'x', '  1'], ERRORS)).toEqual([
      'ERROR no',
    ]);
    expect(await shownOf(['  1', '  2'], { pattern: search('2') })).toEqual(['  2']);
  });
});

test('a filter says that older lines were not read, even when some lines match', () => {
  const state = { shown: 3, kept: 100, dropped: 0, isTailReached: true, tailLines: 100 };
  expect(omissionOf(state)).toEqual({
    text: 'older lines not read',
    hint: expect.stringContaining('Only the last 100 lines'),
  });
  expect(omissionOf({ ...state, shown: 100 })).toBeUndefined();
  expect(omissionOf({ ...state, isTailReached: false })).toBeUndefined();
  expect(omissionOf({ ...state, dropped: 2 }).text).toBe('2 older lines dropped');
});

test('the page is sent only the lines around those in sight, and each only once', () => {
  const lines = Array.from({ length: 200_000 }, (_, serial) => ({ time: 1, serial, text: 'x' }));
  const excerpts = new Excerpts();
  excerpts.look({ at: 'end', rows: 50 });
  const first = excerpts.next(lines.slice(0, -1));
  expect([first.above, first.lines.length]).toEqual([199_899, 100]);
  expect(excerpts.next(lines).lines.filter((line) => typeof line !== 'number')).toMatchObject([
    { serial: 199_999 },
  ]);

  excerpts.look({ at: 0.5, rows: 50 });
  const middle = excerpts.next(lines);
  expect(middle).toMatchObject({ jumpedTo: { serial: 100_000 }, above: 99_700 });
  expect(excerpts.next(lines.slice(1000))).toMatchObject({
    above: 98_700,
    lines: middle.lines.map(({ serial }) => serial),
  });
});

test('a run that the node has lost is read from what the view had, above its exit', () => {
  const read = (...events) => {
    const reading = new LogReader();
    reading.accept({ type: 'source', source: { id: 0, pod: 'a', container: 'b' }, state: 'ended' });
    // The kubelet gives the time of an exit in whole seconds.
    const exit = { type: 'mark', kind: 'problem', text: 'Exited', time: '2026-01-02T03:04:05Z' };
    for (const event of [{ type: 'run', run: 'first' }, ...events, exit])
      reading.accept({ ...event, source: 0 });
    return reading;
  };
  const earlier = new EarlierRuns();
  const first = read({ type: 'lines', lines: ['2026-01-02T03:04:05.500000000Z dying'] });
  earlier.keep(first, first.take(), 100);
  const shownFor = (lostRun) =>
    read(earlier.mend({ type: 'mark', kind: 'gap', text: 'Lost', lostRun }, { previous: true }))
      .take()
      .sort(compareLines)
      .map(({ text }) => text);
  expect(shownFor('first')).toEqual(['dying', 'Exited']);
  expect(shownFor('another')).toContain('Lost');
});
