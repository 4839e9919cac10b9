// Where the local file system differs from a container's.
import type { Stats } from 'node:fs';

/** These would start another folder, a drive or a hidden stream, lose their end, or open a device. */
const UNFIT_FOR_WINDOWS = /[\\:<>"|?*\p{Cc}]|[. ]$|^(?:con|prn|aux|nul|com\d|lpt\d) *(?:\.|$)/iu;

export function onWindows(): boolean {
  return process.platform === 'win32';
}

/** Whether a local file can have this name from a container. */
export function isFitName(name: string): boolean {
  return !onWindows() || !UNFIT_FOR_WINDOWS.test(name);
}

/** Windows has no modes, and what Node makes up for it would lock folders and open files to all. */
export function modeOf(stats: Pick<Stats, 'mode' | 'isDirectory'>): number {
  if (!onWindows()) return stats.mode & 0o777;
  return stats.isDirectory() ? 0o755 : 0o644;
}

/** Elsewhere than on Windows, a backslash is a part of a name. */
export function withSlashes(localPath: string): string {
  return onWindows() ? localPath.replaceAll('\\', '/') : localPath;
}
