// test/recordings/logs/README.md says what made each recording. The samples in this file are made up.
import { describe, expect, test } from 'vitest';
import { levelOf } from '../../src/pages/logs/levels';
import { ERRORS, linesOf, search, shownOf } from '../support/log-lines';

const recorded = (name) => linesOf(`recordings/logs/${name}.log`);
const isRoutine = (text) => /(?:serving|started|idle)(?:"\})?$/.test(text);

describe.for(['sqlalchemy', 'winston', 'logback', 'zap', 'mixed'])('the errors of %s', (name) => {
  const run = recorded(name);
  // Go's own logger first writes just after zap's trace, when nothing says yet that it starts entries.
  const inDoubt = run.findIndex((text) => /^\d{4}\//.test(text));
  const errors = run.filter((text, index) => !isRoutine(text) || index === inDoubt);

  test('are shown whole, without the routine lines', async () => {
    expect(await shownOf(run, ERRORS)).toEqual(errors);
  });

  test.for(['INFO GET /health', '{"level":30,"msg":"ok"}', '2027-01-01 08:00:00 WARN slow'])(
    'are not cut by %s, wherever it falls',
    async (stray) => {
      for (let at = 1; at < run.length; at++) {
        const shown = await shownOf(run.toSpliced(at, 0, stray), ERRORS);
        // A trace straight after a warning may be that warning's, so the two are shown together.
        const mayBeItsTrace =
          stray.includes('WARN') &&
          /^(?:\S+Exception|Traceback|goroutine|\S*Error| +\+ Ex)/.test(run[at]);
        const others = mayBeItsTrace ? shown.filter((text) => text !== stray) : shown;
        expect(others, `before line ${at + 1}`).toEqual(errors);
      }
    },
  );
});

test.for([
  ['sqlalchemy', 'parameters: (7,)', 'query failed', 'Background on this error'],
  ['winston', 'Require stack', 'node:internal/modules/cjs/loader:', 'Node.js v'],
  ['zap', 'no database', 'panic: no config', 'main.go'],
])('in %s, a filter for "%s" keeps the whole entry', async ([name, text, first, last]) => {
  const shown = await shownOf(recorded(name), { pattern: search(text) });
  expect([shown[0], shown.at(-1)]).toEqual([first, last].map((it) => expect.stringContaining(it)));
});

test.for([
  "[SQL: select * from events where level='INFO']",
  'DETAIL: Key (severity)=(DEBUG) already exists.',
  'Caused by: shop.Refused: the status was INFO',
  'response: {"level":"info"}',
  '{"code":502}',
  '2026-12-31 is not a working day',
  '    log(INFO, order)',
])('%s does not start an entry of a container that writes otherwise', async (text) => {
  const entry = ['ERROR failed', text, 'and more'];
  expect(await shownOf(['INFO a', ...entry, 'INFO b'], ERRORS)).toEqual(entry);
});

test.for([
  ['shop INFO a', 'shop ERROR b'],
  ['[main] INFO Shop - a', '[worker-1] ERROR Shop - b'],
  ['GET /cart 200', 'Error: b'],
  ['10.0.0.1 - - "GET / HTTP/1.1" 200', 'ERROR b'],
  ['{"@t":"2027-01-01T08:00:04Z","@mt":"a"}', '{"@t":"2027-01-01T08:00:04Z","@l":"Fatal"}'],
])('%s starts an entry of a container that writes such lines', async ([usual, error]) => {
  const run = ['up', 50, usual, 50, usual, error, usual, 'why'];
  expect(await shownOf(run, ERRORS)).toEqual([error, 'why']);
});

test('a tail that begins inside an entry does not teach that its lines start entries', async () => {
  const entry = ['ERROR b', 'DETAIL: b'];
  expect(await shownOf(['DETAIL: a', 2000, ...entry], ERRORS)).toEqual(entry);
});

test('an error does not take the plain lines of later seconds', async () => {
  const run = ['ERROR a', 600, 'one', 600, 'two', 600, 'three'];
  expect(await shownOf(run, ERRORS)).toEqual(['ERROR a', 'one']);
});

test('the indented lines of later entries do not keep an error open', async () => {
  const routine = [600, 'INFO b', '    c: 1'];
  const run = ['ERROR a', ...routine, ...routine, ...routine];
  expect(await shownOf(run, ERRORS)).toEqual(['ERROR a', '    c: 1']);
});

test('a slow trace goes on for as long as its frames come', async () => {
  const frames = [
    'Error: a',
    5000,
    '    at b (b.js:1)',
    'INFO c',
    600,
    '    at d (d.js:1)',
    600,
    'e',
  ];
  expect(await shownOf(frames, ERRORS)).toEqual(['Error: a', frames[2], frames[5], 'e']);
});

test('a warning keeps its own lines, and no error that follows it', async () => {
  const error = ['read failed: AssertionError: a', '1 !== 2', '    at b (b.js:1)'];
  const run = ['WARN slow', 'HINT: wait', ...error];
  expect(await shownOf(run, { leastLevel: 'warning' })).toEqual(run);
  expect(await shownOf(run, ERRORS)).toEqual(expect.arrayContaining(error));
});

test("a warning's Java trace is an error only while an error is waiting for its own", async () => {
  const warned = ['WARN slow', 'java.io.IOException: a', '\tat shop.Cart.pay(Cart.java:1)'];
  expect(await shownOf(['ERROR b', ...warned], ERRORS)).toEqual(['ERROR b', ...warned]);
  expect(await shownOf(['ERROR b', 2000, ...warned], ERRORS)).toEqual(['ERROR b']);
});

test.for([
  ['a long field', { error: 'no stock '.repeat(100) }],
  ['a level in an inner object', { request: { level: 'info' } }],
  ['a level in its message', { message: 'could not set level=debug' }],
  ['a field with a similar name', { 'old-level': 'info' }],
])("a JSON line's own level counts after %s", async ([, fields]) => {
  const [error, info] = ['error', 'info'].map((level) => JSON.stringify({ ...fields, level }));
  expect(await shownOf([info, 2000, error, info], ERRORS)).toEqual([error]);
});

test("the message under a .NET header is that header's", async () => {
  const entry = ['fail: Shop.Cart[0]', '      no stock', '         at Shop.Cart.Reserve()'];
  expect(await shownOf([...entry, 'info: Shop.Cart[0]', '      serving'], ERRORS)).toEqual(entry);
});

test.for([
  ['{"EventId":0,"LogLevel":"Critical","Category":"Shop"}', 'error'],
  ['{"EventId":0,"LogLevel":"Information","Message":"ERROR"}', 'info'],
  ['{"@t":"2027-01-01T08:00:04Z","@mt":"a","@l":"Warning"}', 'warning'],
  ['{"@t":"2027-01-01T08:00:04Z","@mt":"a","@l":"Verbose"}', 'debug'],
  ['[08:00:04 FTL] Host terminated', 'error'],
  ['2027-01-01 08:00:04.000 +00:00 [VRB] a', 'debug'],
  ['2027-01-01 08:00:04 [Error] a', 'error'],
  ['2027-01-01 08:00:04 [Information] ERROR is a word', 'info'],
  ['{"t":{"$date":"2027-01-01T08:00:04.000+00:00"},"s":"F",  "c":"CONTROL"}', 'error'],
  ['{"t":{"$date":"2027-01-01T08:00:04.000+00:00"},"s":"W",  "c":"NETWORK"}', 'warning'],
  ['{"t":{"$date":"2027-01-01T08:00:04.000+00:00"},"s":"D2", "attr":{"level":"error"}}', 'debug'],
  ['{"s":"E"}', undefined],
  ['{"log":{"level":"error"},"message":"a"}', 'error'],
  ['{"level":"error","message":"cut sh', 'error'],
  ['{"level":"info","msg":"http: panic serving 10.0.0.1:5: a"}', 'error'],
  ['silly: a', 'debug'],
  ['{"level":"verbose","message":"a"}', 'debug'],
  ['2027-01-01 08:00:04 warn: a', 'warning'],
  ['2027/01/01 08:00:04 retrying after error: a', undefined],
  ['2027/01/01 08:00:04 http2: panic serving 10.0.0.1:5: a', 'error'],
  ['level=INFO msg="http: panic serving 10.0.0.1:5: a"', 'error'],
])('the level of %s is %s', ([text, level]) => {
  expect(levelOf(text)).toBe(level);
});

test.for(['slow', '!slow'])('the filter "%s" keeps the rules between runs', async (text) => {
  const shown = await shownOf(
    ['slow', { ended: 'Exited slowly' }, { started: 'Restarted' }, 'up'],
    {
      pattern: search(text),
    },
  );
  expect(shown).toEqual(expect.arrayContaining(['Exited slowly', 'Restarted']));
});
