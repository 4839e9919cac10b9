import { readFile, stat } from 'node:fs/promises';
import { decodeText, isRecord, messageOf } from '../model';
import { invalidConfig, type FileOrText } from './profile';

const MAX_FILE_MIB = 16;
const FILE_PROBLEMS: Record<string, string> = {
  ENOENT: 'does not exist',
  ENOTDIR: 'does not exist',
  EACCES: 'you are not allowed to read',
};

export function systemCode(error: unknown): string {
  return error instanceof Error && 'code' in error ? String(error.code) : '';
}

export function decodeBase64Text(text: string, source: string): string {
  const compact = text.replace(/\s/g, '');
  if (!/^[\w+/-]*={0,2}$/.test(compact) || compact.length % 4 === 1) {
    throw invalidConfig(source, 'is not valid base64');
  }
  return decodeText(Buffer.from(compact, 'base64'));
}

export async function readContent({ value, source }: FileOrText): Promise<string> {
  if ('text' in value) return value.text;
  let problem: string;
  try {
    const stats = await stat(value.file);
    if (!stats.isFile()) problem = 'is not a file';
    else if (stats.size > MAX_FILE_MIB * 2 ** 20) problem = `is over ${MAX_FILE_MIB} MiB`;
    else return decodeText(await readFile(value.file));
  } catch (error) {
    problem =
      FILE_PROBLEMS[systemCode(error)] ??
      `cannot be read (${systemCode(error) || messageOf(error)})`;
  }
  throw invalidConfig(source, `names ${value.file}, which ${problem}`);
}

/** The JSON object in a text, if that is what it holds. A parser's error message would quote the text. */
export function jsonObject(text: string): Record<string, unknown> | undefined {
  try {
    const value: unknown = JSON.parse(text);
    return isRecord(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

/** What a JSON Web Token says, unverified. Any other token says nothing. */
export function jwtClaimsOf(token: string): Record<string, unknown> {
  return jsonObject(Buffer.from(token.split('.')[1] ?? '', 'base64url').toString()) ?? {};
}

export function nonEmptyText(value: unknown): string | undefined {
  return typeof value === 'string' && value !== '' ? value : undefined;
}
