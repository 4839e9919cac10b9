import { randomUUID } from 'node:crypto';
import { rename, writeFile } from 'node:fs/promises';
import { onceFree } from '../../ops';

/** A program may be reading it, and must never see half. */
export async function replaceFile(path: string, text: string): Promise<void> {
  const draft = `${path}.${randomUUID()}`;
  await writeFile(draft, text, { mode: 0o600 });
  await onceFree(() => rename(draft, path));
}
