// For the tests that run under Wine.
import { closeSync, openSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { tempFolder } from '../files';

export { beforeAll, test } from '../host';

/** libuv's flag for a file that no other handle may share. */
const EXCLUSIVE = 0x10000000;

/** The text of a .cmd file that starts one of `stand-ins.ts`. */
export function shimOf(name: 'helm' | 'kustomize' | 'login'): string {
  const script = join(__dirname, 'stand-ins.js');
  return `@"${process.execPath}" "${script}" ${name} %*\r\n@exit /b %errorlevel%\r\n`;
}

/** Puts a new folder with these files first on the PATH, until the test ends. */
export function putOnPath({ onTestFinished }, files: Record<string, string>): string {
  const inFolder = Object.entries(files).map(([name, text]) => [`My Tools/${name}`, text]);
  const folder = join(tempFolder(Object.fromEntries(inFolder)), 'My Tools');
  const { PATH } = process.env;
  process.env.PATH = `"${folder}"${delimiter}${PATH}`;
  onTestFinished(() => (process.env.PATH = PATH));
  return folder;
}

/** Holds a file as a virus scanner or Excel does, until the test ends or the result is called. */
export function lock({ onTestFinished }, file: string): () => void {
  const handles = [openSync(file, EXCLUSIVE)];
  const release = () => handles.splice(0).forEach((handle) => closeSync(handle));
  onTestFinished(release);
  return release;
}
