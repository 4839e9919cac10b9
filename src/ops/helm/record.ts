import { promisify } from 'node:util';
import { gunzip, gzip } from 'node:zlib';
import {
  isRecord,
  isSecret,
  OpsError,
  parseJson,
  qualifiedName,
  stringifyJson,
  valueAt,
  type KubeObject,
  type TypeRef,
} from '../model';
import type { Values } from './values';

const MOST_UNPACKED_MIB = 64;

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
  if (isRecord(valueAt(record, ['info'])) && isRecord(valueAt(record, ['chart', 'metadata'])))
    return record as ReleaseRecord;
  throw new TypeError('Not a release.');
}

export async function decodeRecord(holder: KubeObject): Promise<ReleaseRecord> {
  try {
    const data = valueAt(holder, ['data', 'release']) as string;
    const packed = Buffer.from(isSecret(holder) ? atob(data) : data, 'base64');
    const options = { maxOutputLength: MOST_UNPACKED_MIB * 2 ** 20, chunkSize: 2 ** 17 };
    const isGzip = packed.readUInt16BE() === 0x1f8b;
    return parseRecord((isGzip ? await promisify(gunzip)(packed, options) : packed).toString());
  } catch {
    // The parser's own message would quote the contents.
    throw new OpsError(
      'Failed',
      `${holder.kind} ${qualifiedName(holder.metadata)} is damaged, or unpacks to more than ${MOST_UNPACKED_MIB} MiB.`,
    );
  }
}

/** The `data` of a Secret or a ConfigMap that holds the record. */
export async function encodeRecord(holder: TypeRef, record: ReleaseRecord) {
  const packed = (await promisify(gzip)(stringifyJson(record))).toString('base64');
  return { release: isSecret(holder) ? btoa(packed) : packed };
}
