import { relative } from 'node:path';
import { isMatch } from 'picomatch';

/** A glob counts from the folder, or from the root. It has forward slashes on every system. */
export function matchesGlob(glob: string, folder: string, file: string): boolean {
  const windows = process.platform === 'win32';
  // The editor lowers a drive's letter, and Windows tells no names apart by case.
  const options = { dot: true, windows, nocase: windows };
  return [relative(folder, file), file].some((path) => isMatch(path, glob, options));
}
