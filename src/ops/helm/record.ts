import { promisify } from 'node:util';
import { gunzip, gunzipSync, gzip } from 'node:zlib';
import pLimit from 'p-limit';
import {
  excessOfJson,
  isSecret,
  OpsError,
  parseJson,
  qualifiedName,
  stringifyJson,
  timeSlicer,
  valueAt,
  type KubeObject,
  type TypeRef,
} from '../model';
import { fitsRecord } from './record-shape';
import type { Values } from './values';

const MIB = 2 ** 20;
/** Any record may unpack to `least`, and a larger one by its own size. Real ones grow far less. */
const UNPACKED = { least: 8 * MIB, growth: 100, most: 64 * MIB };
const MOST_VALUES = 2_000_000;
/** For all clusters together, which bounds the memory however many are asked for. */
const inTurn = pLimit(2);
const pause = timeSlicer();
/** Up to this size, to unpack a record takes less time than to pass it to the thread pool. */
const SMALL_RECORD_BYTES = 64 * 1024;

interface Hook {
  readonly name: string;
  readonly kind: string;
  /** Its template. */
  readonly path?: string;
  readonly events?: readonly string[] | null;
  readonly manifest?: string;
}

interface StoredFile {
  readonly name: string;
  /** In base64. */
  readonly data?: string | null;
}

/** One revision, as helm stores and prints it. Its values, manifest and notes may hold secrets. */
export interface ReleaseRecord {
  readonly name: string;
  readonly namespace: string;
  readonly version: number;
  readonly info: {
    readonly status: string;
    readonly description?: string;
    readonly notes?: string;
    readonly last_deployed?: string;
    /** When it was uninstalled. */
    readonly deleted?: string;
  };
  /** Without its subcharts. */
  readonly chart: {
    readonly metadata: {
      readonly name: string;
      readonly version: string;
      readonly appVersion?: string;
      readonly dependencies?: readonly unknown[];
    };
    readonly lock?: { readonly dependencies?: readonly { readonly name: string }[] | null } | null;
    readonly values?: Values | null;
    readonly schema?: string | null;
    readonly templates?: readonly StoredFile[] | null;
    readonly files?: readonly StoredFile[] | null;
  };
  readonly config?: Values;
  readonly manifest?: string;
  readonly hooks?: readonly Hook[];
}

/** A folder, anything else that helm takes, or the copy that a revision has kept. */
export type HelmChart = string | ReleaseRecord['chart'];

export function parseRecord(text: string): ReleaseRecord {
  const record = parseJson(text);
  if (fitsRecord(record)) return record as ReleaseRecord;
  throw new TypeError('Not a release.');
}

export function decodeRecord(holder: KubeObject): Promise<ReleaseRecord> {
  const refusal = (problem: string) =>
    new OpsError('Failed', `${holder.kind} ${qualifiedName(holder.metadata)} ${problem}.`);
  return inTurn(async () => {
    await pause();
    try {
      const data = valueAt(holder, ['data', 'release']) as string;
      const packed = Buffer.from(isSecret(holder) ? atob(data) : data, 'base64');
      const text = (await unpack(packed, refusal)).toString();
      const excess = excessOfJson(text, MOST_VALUES);
      if (excess) throw refusal(excess);
      return parseRecord(text);
    } catch (error) {
      // The parser's own message would quote the contents.
      throw error instanceof OpsError ? error : refusal('is damaged');
    }
  });
}

async function unpack(packed: Buffer, refusal: (problem: string) => Error): Promise<Buffer> {
  if (packed.readUInt16BE() !== 0x1f8b) return packed;
  const { least, growth, most } = UNPACKED;
  const maxOutputLength = Math.min(most, least + growth * packed.length);
  try {
    if (packed.length <= SMALL_RECORD_BYTES) return gunzipSync(packed, { maxOutputLength });
    return await promisify(gunzip)(packed, { maxOutputLength, chunkSize: 2 ** 17 });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ERR_BUFFER_TOO_LARGE') throw error;
    throw refusal(`unpacks to more than the limit of ${Math.floor(maxOutputLength / MIB)} MiB`);
  }
}

/** The `data` of a Secret or a ConfigMap that holds the record. */
export async function encodeRecord(holder: TypeRef, record: ReleaseRecord) {
  const packed = (await promisify(gzip)(stringifyJson(record))).toString('base64');
  return { release: isSecret(holder) ? btoa(packed) : packed };
}
