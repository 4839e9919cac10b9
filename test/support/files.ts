import { mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';

export type Files = Record<string, string | Uint8Array>;

export function writeFiles(folder: string, files: Files): void {
  mkdirSync(folder, { recursive: true });
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  }
}

/** A new folder with `files` (relative path to content) in it. It is removed when the run ends. */
export function tempFolder(files: Files = {}): string {
  const folder = mkdtempSync(join(process.env.KUBEOPS_TEST_TEMP ?? tmpdir(), 'files-'));
  writeFiles(folder, files);
  return folder;
}

export function tempFile(name: string, content: string | Uint8Array): string {
  return join(tempFolder({ [name]: content }), name);
}
