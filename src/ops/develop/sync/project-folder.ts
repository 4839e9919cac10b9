import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { isWithinFolder } from '../../model';

const MARKS = [
  'Dockerfile',
  'package.json',
  'go.mod',
  'pyproject.toml',
  'requirements.txt',
  'pom.xml',
];

/** The nearest folder above a file that looks like the root of a program, within one of `roots`. */
export function projectFolderOf(file: string, roots: readonly string[]): string | undefined {
  const folder = dirname(file);
  if (folder === file || !roots.some((root) => isWithinFolder(folder, root))) return undefined;
  return MARKS.some((mark) => existsSync(join(folder, mark)))
    ? folder
    : projectFolderOf(folder, roots);
}
