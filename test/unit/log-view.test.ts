import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { LogOutbox } from '../../src/editor/pods/log-outbox';
import { FilteredLog, NO_FILTER } from '../../webview/logs/filtered-log';
import { compareLines, levelOf, LineParser, mergeInto } from '../../webview/logs/line';
import { keeps, patternOf, spansOf } from '../../webview/logs/pattern';
import { ansiSegments, expandedSegments, jsonOf, textOf } from '../../webview/logs/segments';
import { Sources } from '../../webview/logs/sources';

const search = (text, options = {}) =>
  patternOf({ text, regex: false, matchCase: false, ...options });

test.for([
  ['{"level":"warn","msg":"ERROR in the text"}', 'warning'],
  ['{"level":50,"msg":"pino"}', 'error'],
  ['{"severity":"DEBUG"}', 'debug'],
  ['time=1 level=info msg=hello', 'info'],
  ['E0102 15:04:05.000000 1 main.go:7] klog', 'error'],
  ['2026/01/02 15:04:05 [warn] 1#1: nginx', 'warning'],
  ['\x1b[31mERROR\x1b[0m coloured', 'error'],
  ['panic: runtime error', 'error'],
  ['no error happened', undefined],
  ['battery level: critical, isolation level=default', undefined],
  ['zoom level=5', undefined],
])('the level of %s is %s', ([text, level]) => {
  expect(levelOf(text)).toBe(level);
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
  const matcher = { keep: async (pattern, texts) => texts.map((text) => keeps(pattern, text)) };
  await fc.assert(
    fc.asyncProperty(fc.array(fc.oneof(batch, fc.constantFrom('', 'ab', '!b'))), async (steps) => {
      const log = new FilteredLog(matcher, { changed() {}, patternFailed() {} });
      const done = [log.clear({ lines: 20, bytes: 60 })];
      let serial = 0;
      for (const step of steps) {
        if (typeof step === 'string')
          done.push(log.setFilter({ ...NO_FILTER, pattern: search(step) }));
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
  const sources = new Sources();
  pods.forEach((pod, id) =>
    sources.accept({ type: 'source', source: { id, pod, container: 'c' }, state: 'waiting' }),
  );
  expect(sources.all.map((source) => sources.labelOf(source))).toEqual(names);
});

test('reading waits while the page is behind', async () => {
  const posted = [];
  const outbox = new LogOutbox((message) => posted.push(message));
  const event = { type: 'lines', source: 0, text: 'x'.repeat(2 ** 20) };
  for (let batch = 0; batch < 3; batch++) await outbox.sink(event);
  const resumed = vi.fn();
  const waiting = outbox.sink(event).then(resumed);
  await new Promise(setImmediate);
  expect([posted.length, resumed.mock.calls.length]).toEqual([3, 0]);
  outbox.taken(posted[0].batch);
  await waiting;
  expect(posted).toHaveLength(4);
});

test("a batch joins each container's lines, and keeps them in order with its marks", async () => {
  let outbox;
  const posted = new Promise((resolve) => (outbox = new LogOutbox(resolve)));
  const lines = (source, text) => ({ type: 'lines', source, text });
  const mark = { type: 'mark', source: 0, kind: 'gap', text: 'rotated' };
  const events = [lines(0, 'a'), lines(1, 'é世'), lines(0, 'b'), mark, lines(0, 'c')];
  for (const event of events) await outbox.sink(event);
  const sent = (await posted).events.map(({ utf8, ...event }) =>
    utf8 ? { ...event, text: new TextDecoder().decode(utf8.buffer) } : event,
  );
  expect(sent).toEqual([lines(0, 'a\nb'), lines(1, 'é世'), mark, lines(0, 'c')]);
});
