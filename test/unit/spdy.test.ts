import { once } from 'node:events';
import { Duplex } from 'node:stream';
import { expect, test } from 'vitest';
import { dataFrame, FIN, pingFrame } from '../../src/ops/stream/wire/spdy-frames';
import { SpdySocket } from '../../src/ops/stream/wire/spdy-socket';

const RESET_OF_STREAM_1 = Buffer.from('80030003000000080000000100000005', 'hex');
const hello = dataFrame(1, Buffer.from('hello'));

async function receive(chunks) {
  const written = [];
  const wire = new Duplex({
    read() {},
    write(chunk, _encoding, done) {
      written.push(chunk);
      done();
    },
  });
  const socket = new SpdySocket(wire);
  socket.openStream({ streamtype: 'data' });
  let text = '';
  socket.on('message', (data) => (text += data)).resume();
  for (const chunk of [...chunks, null]) wire.push(chunk);
  const [code] = await once(socket, 'close');
  return { text, code, answers: written.slice(1) };
}

test('frames are read wherever the bytes are cut, and a ping is answered', async () => {
  const bytes = Buffer.concat([hello, pingFrame(2), dataFrame(1, Buffer.from('!'), FIN)]);
  for (let cut = 1; cut < bytes.length; cut++)
    expect(await receive([bytes.subarray(0, cut), bytes.subarray(cut)])).toEqual({
      text: 'hello!',
      code: 1000,
      answers: [pingFrame(2)],
    });
});

test.for([
  ['ends early', []],
  ['is reset', [RESET_OF_STREAM_1]],
  ['is not SPDY', [Buffer.alloc(16, 0xff), dataFrame(1, Buffer.from('!'), FIN)]],
])('a stream that %s is not taken for whole', async ([, rest]) => {
  expect(await receive([hello, ...rest])).toMatchObject({ text: 'hello', code: 1006 });
});
