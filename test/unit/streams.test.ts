import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import fc from 'fast-check';
import { pack } from 'tar-stream';
import { describe, expect, test, vi } from 'vitest';
import { WebSocket, WebSocketServer } from 'ws';
import { WebSocketChannels } from '../../src/ops/stream/wire/websocket-channels';
import { CopyProgress } from '../../src/ops/stream/copy/progress';
import { unpack } from '../../src/ops/stream/copy/unpack';
import { Heartbeat } from '../../src/ops/stream/wire/heartbeat';
import { LogCursor } from '../../src/ops/stream/logs/cursor';
import { LineSplitter, LONGEST_LINE } from '../../src/ops/stream/logs/lines';
import { tempFolder } from '../support/files';

const stamp = (ms) => new Date(Date.UTC(2026, 0, 1) + ms).toISOString().replace('Z', '000000Z');

describe('resuming a log', () => {
  test('gives each line once, whatever the cuts, ties and small disorders of time', () => {
    const entries = fc.array(fc.tuple(fc.constantFrom(0, 0, 1, 400, 3000), fc.boolean()), {
      minLength: 1,
      maxLength: 40,
    });
    fc.assert(
      fc.property(entries, fc.array(fc.nat(40)), (entries, cuts) => {
        let now = 10;
        const log = entries.map(([step, late], index) => {
          now += step;
          return late ? `${stamp(now - 1)} stderr ${index}` : `${stamp(now)} line ${index >> 2}`;
        });
        const cursor = new LogCursor();
        const seen = [];
        for (const cut of [...cuts, log.length]) {
          const since = Date.parse(cursor.rewind() ?? '2000');
          const served = log
            .slice(0, cut)
            .filter((line) => Date.parse(line.split(' ')[0]) >= since);
          const { fresh, gap } = cursor.advance(served);
          expect(gap).toBe(false);
          seen.push(...fresh);
        }
        expect(seen).toEqual(log);
      }),
      { seed: 7, numRuns: 500 },
    );
  });

  test('sees a gap when its last line is gone, but not in a new run', () => {
    const cursor = new LogCursor();
    cursor.advance([`${stamp(0)} a`]);
    cursor.rewind();
    expect(cursor.advance([`${stamp(5)} b`]).gap).toBe(true);
    cursor.nextRun();
    cursor.rewind();
    expect(cursor.advance([`${stamp(9)} c`])).toEqual({ fresh: [`${stamp(9)} c`], gap: false });
  });

  test('joins a character that is split between chunks, and cuts an endless line', () => {
    const splitter = new LineSplitter();
    expect(
      [...Buffer.from('世\né\nrest')].flatMap((byte) => splitter.push(Buffer.of(byte))),
    ).toEqual(['世', 'é']);
    for (let chunk = 0; chunk < 10; chunk++) splitter.push(Buffer.alloc(2 ** 20, 'x'));
    const [long, next] = splitter.push(Buffer.from('\nnext\n'));
    expect([long.slice(LONGEST_LINE), next]).toEqual([' [the rest of this line was cut]', 'next']);
  });
});

async function socketPair({ onTestFinished }, options) {
  const server = new WebSocketServer({ host: '127.0.0.1', port: 0, ...options });
  await once(server, 'listening');
  const socket = new WebSocket(`ws://127.0.0.1:${server.address().port}`);
  onTestFinished(() => {
    socket.terminate();
    server.close();
  });
  const [[peer]] = await Promise.all([once(server, 'connection'), once(socket, 'open')]);
  return { socket, peer };
}

test('long input goes in several messages, as the server limits their size', async (context) => {
  const { socket, peer } = await socketPair(context);
  const lengths = [];
  peer.on('message', ({ length }) => lengths.push(length - 1));
  await new Promise((sent) =>
    new WebSocketChannels(socket).send(0, Buffer.alloc(2 ** 21 + 5), sent),
  );
  await expect.poll(() => lengths).toEqual([2 ** 20, 2 ** 20, 5]);
});

test.for([
  ['is cut after a minute', () => {}, 60],
  ['gets five minutes behind much input', ({ heartbeat }) => heartbeat.sent(1_000_000), 320],
  ['is kept while its reader is behind', ({ socket }) => socket.pause(), undefined],
])('a socket that answers no ping %s', async ([, prepare, expected], context) => {
  const { socket } = await socketPair(context, { autoPong: false });
  vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval'] });
  context.onTestFinished(() => void vi.useRealTimers());
  prepare({ socket, heartbeat: new Heartbeat(socket) });
  let cutAfter;
  for (let seconds = 1; seconds < 1000 && !cutAfter; seconds++) {
    vi.advanceTimersByTime(1000);
    if (socket.readyState !== WebSocket.OPEN) cutAfter = seconds;
  }
  expect(cutAfter).toBe(expected);
});

describe("a container's archive", () => {
  function archiveOf(headers) {
    const archive = pack();
    for (const header of headers) archive.entry(header, header.type ? undefined : 'content');
    archive.finalize();
    return buffer(archive);
  }

  /** Unpacks into `outer/root`, and gives all that is in `outer` afterwards. */
  async function unpacked(bytes) {
    const outer = tempFolder({ 'root/.keep': '', neighbour: 'mine' });
    const tally = new CopyProgress();
    const error = await unpack(
      Readable.from([await bytes(outer)]),
      join(outer, 'root'),
      tally,
    ).then(
      () => undefined,
      (error) => error,
    );
    return {
      error,
      skipped: tally.result.skipped,
      beside: readdirSync(outer).sort(),
      inside: readdirSync(join(outer, 'root')).sort(),
    };
  }

  const link = (name, linkname) => ({ name, linkname, type: 'symlink' });

  test.for([
    ['a path with ..', () => [{ name: 'a/../../escaped' }]],
    ['an absolute path', (outer) => [{ name: join(outer, 'escaped') }]],
    [
      'a hard link to a file outside',
      () => [{ name: 'a', type: 'link', linkname: '../neighbour' }],
    ],
  ])('is refused for %s', async ([, headers]) => {
    expect(await unpacked((outer) => archiveOf(headers(outer)))).toMatchObject({
      error: { code: 'Rejected' },
      beside: ['neighbour', 'root'],
      inside: ['.keep'],
    });
  });

  test('writes nothing through a link', async () => {
    const { beside } = await unpacked((outer) =>
      archiveOf([link('up', '..'), { name: 'up/a' }, link('abs', outer), { name: 'abs/b' }]),
    );
    expect(beside).toEqual(['neighbour', 'root']);
  });

  test('leaves out a link that leads outside by way of another', async () => {
    const { inside, skipped } = await unpacked(() =>
      archiveOf([link('here', '.'), link('out', 'here/..')]),
    );
    expect([inside, skipped]).toEqual([
      ['.keep', 'here'],
      ['out (a link to here/.., outside the copy)'],
    ]);
  });

  test('is an error if it ends inside a file', async () => {
    const { error } = await unpacked(async () =>
      (await archiveOf([{ name: 'a' }])).subarray(0, 515),
    );
    expect(error).toBeInstanceOf(Error);
  });
});
