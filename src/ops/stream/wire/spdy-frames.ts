import { constants, deflateRawSync, deflateSync } from 'node:zlib';

export const CONTROL = { synStream: 1, synReply: 2, reset: 3, ping: 6 } as const;
export const FIN = 1;

const HEAD_BYTES = 8;
const CONTROL_BIT = 0x8000_0000;
const VERSION = 3;
/** The real ones have a few bytes. */
const LONGEST_CONTROL_FRAME = 64 * 1024;

export type StreamHeaders = Readonly<Record<string, string>>;

function uint32(value: number): Buffer {
  const bytes = Buffer.alloc(4);
  bytes.writeUInt32BE(value);
  return bytes;
}

function frame(first: number, flags: number, body: Uint8Array): Buffer {
  return Buffer.concat([uint32(first), uint32(flags * 2 ** 24 + body.length), body]);
}

function controlFrame(type: number, body: Buffer): Buffer {
  return frame(CONTROL_BIT + VERSION * 2 ** 16 + type, 0, body);
}

export function dataFrame(stream: number, data: Uint8Array, flags = 0): Buffer {
  return frame(stream, flags, data);
}

export function pingFrame(id: number): Buffer {
  return controlFrame(CONTROL.ping, uint32(id));
}

/**
 * The headers of all frames form one zlib stream, so only the first has zlib's own header. That
 * header names no preset dictionary, and no reply's headers are read, so SPDY's is not needed.
 */
export function synStreamFrame(stream: number, headers: StreamHeaders, isFirst: boolean): Buffer {
  const pairs = Object.entries(headers);
  const texts = pairs
    .flat()
    .flatMap((text) => [uint32(Buffer.byteLength(text)), Buffer.from(text)]);
  const block = (isFirst ? deflateSync : deflateRawSync)(
    Buffer.concat([uint32(pairs.length), ...texts]),
    { finishFlush: constants.Z_SYNC_FLUSH },
  );
  const noParentOrPriority = Buffer.alloc(6);
  return controlFrame(
    CONTROL.synStream,
    Buffer.concat([uint32(stream), noParentOrPriority, block]),
  );
}

interface FrameSink {
  /** A frame's data comes in the pieces in which it arrives. */
  data(stream: number, piece: Buffer, endsStream: boolean): void;
  /** `id` is the first word of the frame: a stream's id, or a ping's. */
  control(type: number, flags: number, id: number): void;
}

/** Cuts the bytes of a connection into SPDY/3.1 frames, without copying their data. */
export class FrameReader {
  /** A head or a control frame that is not yet whole. */
  #held: Buffer = Buffer.alloc(0);
  #data?: { readonly stream: number; readonly flags: number; left: number };

  constructor(private readonly sink: FrameSink) {}

  /** Gives false if the bytes are not SPDY. */
  read(chunk: Buffer): boolean {
    let bytes = this.#held.length > 0 ? Buffer.concat([this.#held, chunk]) : chunk;
    for (;;) {
      if (this.#data) {
        const { stream, flags, left } = this.#data;
        const piece = bytes.subarray(0, left);
        const isWhole = piece.length === left;
        bytes = bytes.subarray(piece.length);
        this.#data.left -= piece.length;
        this.sink.data(stream, piece, isWhole && (flags & FIN) !== 0);
        if (!isWhole) break;
        this.#data = undefined;
      }
      if (bytes.length < HEAD_BYTES) break;
      const [first, flags, length] = [
        bytes.readUInt32BE(0),
        bytes.readUInt8(4),
        bytes.readUIntBE(5, 3),
      ];
      if (first < CONTROL_BIT) {
        this.#data = { stream: first, flags, left: length };
        bytes = bytes.subarray(HEAD_BYTES);
        continue;
      }
      const version = (first - CONTROL_BIT) >>> 16;
      if (version !== VERSION || length < 4 || length > LONGEST_CONTROL_FRAME) return false;
      if (bytes.length < HEAD_BYTES + length) break;
      this.sink.control(bytes.readUInt16BE(2), flags, bytes.readUInt32BE(HEAD_BYTES));
      bytes = bytes.subarray(HEAD_BYTES + length);
    }
    this.#held = bytes;
    return true;
  }
}
