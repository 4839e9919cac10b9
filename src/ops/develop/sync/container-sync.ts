import { shorten, toOpsError } from '../../model';
import {
  ABSENT,
  editRemoteFolder,
  exec,
  EXECUTABLE,
  surveyRemoteFiles,
  type ContainerAccess,
} from '../../stream';
import { foldersOf, type LocalFolder } from './local-folder';

const COMMAND_SECONDS = 300;
const QUOTED_OUTPUT = { lines: 5, characters: 500 };
const FOLDER = 'folder';

export interface SyncDestination {
  readonly toDirectory: string;
  /** It runs after each change to a container's files. A string is run by `/bin/sh -c`. */
  readonly afterSync?: string | readonly string[];
}

/** One run of one container. A restart loses its files, so the next run starts with a new one of these. */
export class ContainerSync {
  /** Whether anything may have been written to it. */
  isTouched = false;
  /** The digest of what each file is known to hold there, or `FOLDER`. */
  readonly #held = new Map<string, string>();
  /** The same of all that this wrote or created, which is all that it may delete. */
  readonly #put = new Map<string, string>();
  #isCommandDue = false;

  constructor(
    private readonly entry: ContainerAccess,
    private readonly destination: SyncDestination,
  ) {}

  /** Makes the container's files like the folder's, and gives the names of those that it sent. */
  async update(folder: LocalFolder, signal: AbortSignal): Promise<string[]> {
    const { files } = folder;
    const folders = new Set([...files.keys()].flatMap(foldersOf));
    const removals = await this.#removals(folder, (name, what) =>
      what === FOLDER ? folders.has(name) : files.has(name),
    );
    const leaving = new Set(removals.map(([name]) => name));
    const absent = await this.#survey([...folders, ...files.keys()], folders, leaving, signal);
    // A file that can be run only in the container stays so.
    const isHeld = (name: string, digest: string) =>
      [digest, EXECUTABLE + digest].includes(this.#held.get(name) ?? '');
    const names = [...files].flatMap(([name, digest]) => (isHeld(name, digest) ? [] : name));
    if (names.length + removals.length === 0) return [];

    // Until the answer has come, any of it may or may not have happened.
    for (const name of [...names, ...leaving]) this.#held.delete(name);
    const sent = new Map(absent.filter((name) => folders.has(name)).map((name) => [name, FOLDER]));
    async function* writes() {
      for (const name of names) {
        const content = await folder.read(name);
        if (!content) continue;
        sent.set(name, content.digest);
        yield { name, ...content };
      }
    }
    const noteWritten = () => {
      for (const [name, what] of sent) this.#put.set(name, what);
      this.isTouched = this.#isCommandDue = true;
    };
    const edit = { removals, writes: writes() };
    await editRemoteFolder(this.entry, this.destination.toDirectory, edit, signal).catch(
      (error: unknown) => {
        if (toOpsError(error).answerLost) noteWritten();
        throw error;
      },
    );
    for (const name of leaving) this.#put.delete(name);
    for (const [name, what] of sent) this.#held.set(name, what);
    noteWritten();
    return names;
  }

  /** Runs the command if files have changed since it last did. Gives what went wrong with it. */
  async runCommandIfDue(signal: AbortSignal): Promise<{ failure?: string } | undefined> {
    const { afterSync: command } = this.destination;
    if (!command || !this.#isCommandDue) return undefined;
    const result = await exec(this.entry, { command, timeout: COMMAND_SECONDS }, signal);
    this.#isCommandDue = false;
    if (result.timedOut)
      return { failure: `The command after the sync did not end within ${COMMAND_SECONDS} s.` };
    if (result.exitCode === 0) return {};
    const lines = (result.stderr.trim() || result.stdout.trim()).split('\n');
    const output = shorten(lines.slice(-QUOTED_OUTPUT.lines).join(' '), QUOTED_OUTPUT.characters);
    return {
      failure: `The command after the sync exited with code ${result.exitCode}. ${output}`.trim(),
    };
  }

  /** Learns what the container holds under the names that are new, and gives those that it lacks. */
  async #survey(
    names: string[],
    folders: ReadonlySet<string>,
    leaving: ReadonlySet<string>,
    signal: AbortSignal,
  ): Promise<string[]> {
    const isKnown = (name: string) =>
      this.#held.has(name) && folders.has(name) === (this.#held.get(name) === FOLDER);
    const unknown = names.filter((name) => !isKnown(name));
    if (unknown.length === 0) return [];
    const found = await surveyRemoteFiles(
      this.entry,
      this.destination.toDirectory,
      unknown,
      signal,
    );
    for (const name of unknown) {
      // What was seen through a link goes with that link.
      if ([name, ...foldersOf(name)].some((each) => leaving.has(each))) continue;
      const word = found.get(name) ?? (folders.has(name) ? FOLDER : ABSENT);
      if (word !== ABSENT) this.#held.set(name, word);
    }
    return unknown.filter((name) => this.#held.get(name) !== FOLDER);
  }

  /** A folder comes after what is in it. */
  async #removals(
    folder: LocalFolder,
    isWanted: (name: string, what: string) => boolean,
  ): Promise<[string, string][]> {
    const removals: [string, string][] = [];
    for (const [name, what] of this.#put)
      if (!isWanted(name, what) && !(await folder.has(name, what === FOLDER)))
        removals.push([name, what]);
    return removals.sort(([a], [b]) => b.length - a.length);
  }
}
