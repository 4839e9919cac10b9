import * as vscode from 'vscode';
import {
  decodeText,
  describeRefOn,
  describeRemoval,
  doubtAbout,
  fileKey,
  groupBy,
  isKustomization,
  isWithinFolder,
  locate,
  locateServerMessages,
  locationAt,
  messagesOf,
  reasonOf,
  refKey,
  RENDERED,
  toOpsError,
  writtenFileOf,
  type OpsError,
  type Outcome,
  type ResolvedManifest,
  type ScannedManifests,
  type ServerMessage,
  type Source,
  type Span,
} from '../../ops';
import type { Services } from '../window/services';
import { fileOf, openDocumentOf, OpenManifests, rangeInSource, uriOf } from './open-manifests';
import { afterEdit, linesOf, markIn, stillIn, type Mark } from './problem-marks';

const LINE_END = 10_000;
/** These say what the server thinks of an object. Any other failure says nothing of the text. */
const VERDICTS = ['Rejected', 'Conflict', 'Forbidden', 'NotFound', 'Failed'];

const keyOf = (uri: vscode.Uri) => fileKey(fileOf(uri));

export function diagnostic(
  range: vscode.Range,
  message: string,
  severity: ServerMessage['severity'],
) {
  const { Error, Warning } = vscode.DiagnosticSeverity;
  const made = new vscode.Diagnostic(range, message, severity === 'error' ? Error : Warning);
  return Object.assign(made, { source: 'Kube Ops' });
}

/** What the last apply or diff of each object ran into, in Problems. */
export class ApplyProblems implements vscode.Disposable {
  readonly #problems = vscode.languages.createDiagnosticCollection('kubeops-apply');
  readonly #marks = new Map<string, { uri: vscode.Uri; marks: readonly Mark[] }>();
  readonly #watchers = new Map<string, vscode.Disposable>();
  readonly #registrations = vscode.Disposable.from(
    this.#problems,
    vscode.workspace.onDidChangeTextDocument(({ document: { uri }, contentChanges }) => {
      const marks = this.#marksOf(uri);
      if (marks.length > 0) this.#show(uri, contentChanges.reduce(afterEdit, marks));
    }),
    vscode.workspace.onDidDeleteFiles(({ files }) => files.forEach((uri) => this.clear(uri))),
  );

  constructor(private readonly services: Services) {}

  /** Replaces what was shown for `batch`. Of a file that was applied in part, the rest stays. */
  async report(batch: readonly ResolvedManifest[], outcomes: readonly Outcome[]): Promise<void> {
    const byRef = new Map(outcomes.map((outcome) => [refKey(outcome.ref), outcome]));
    const found: (Mark & { file: string })[] = [];
    for (const entry of batch) found.push(...(await marksOf(entry, byRef.get(refKey(entry.ref)))));
    const tried = new Set(batch.map(({ ref }) => refKey(ref)));
    for (const source of new Set(batch.map(({ manifest }) => manifest.document.source))) {
      const file = writtenFileOf(source);
      if (file && !source.selection) this.clear(uriOf(file));
    }
    for (const { uri, marks } of [...this.#marks.values()]) {
      const others = marks.filter(({ object = '' }) => !tried.has(object));
      this.#show(uri, others);
    }
    for (const [file, marks] of groupBy(found, ({ file }) => file))
      this.#show(uriOf(file), [...this.#marksOf(uriOf(file)), ...marks]);
    // The text may have been mended while the server was being asked.
    for (const file of new Set(found.map(({ file }) => file))) await this.#recheck(uriOf(file));
  }

  /** Reports how a commit of `batch` went. */
  async about(
    batch: readonly ResolvedManifest[],
    committing: Promise<Outcome[]>,
  ): Promise<Outcome[]> {
    const outcomes = await committing.catch((error: unknown) => this.rethrow(batch, error));
    await this.report(batch, outcomes);
    return outcomes;
  }

  /** Reports the outcomes of a failure, and gives it the line of the first refusal. */
  async rethrow(batch: readonly ResolvedManifest[], thrown: unknown): Promise<never> {
    const error = toOpsError(thrown);
    const { outcomes, ref } = error;
    if (!outcomes) throw error;
    await this.report(batch, outcomes);
    const entry = ref && batch.find((each) => refKey(each.ref) === refKey(ref));
    const refusal = outcomes.find(isRefused);
    const [first] =
      entry && refusal
        ? await locateServerMessages(entry.manifest, { ...refusal, warnings: [] })
        : [];
    if (!first) throw error;
    const { source } = first;
    const { line, character } = rangeIn(source, first).start;
    throw error.with({
      location: { file: writtenFileOf(source), line: line + 1, column: character + 1 },
    });
  }

  /** Shows an error that has a place in a file, unless the file's own checks do. */
  async reportError(error: OpsError): Promise<void> {
    const { file, line = 1, column = 1 } = error.location ?? {};
    // A kustomization's own checks also notice when the file that it lacks is made.
    if (!file || file.endsWith(RENDERED) || isKustomization(file)) return;
    const [document, uri] = [openDocumentOf(file), uriOf(file)];
    const open = document && (await this.services.use(OpenManifests).read(document));
    const about = new vscode.Range(line - 1, column - 1, line - 1, LINE_END);
    const isChecked = open && (await isFaultAt(open, line));
    const marks = isChecked
      ? []
      : [markIn(await currentLines(uri), diagnostic(about, reasonOf(error), 'error'), about)];
    this.#show(uri, [...this.#marksOf(uri).filter(({ object }) => object), ...marks]);
  }

  clear(uri: vscode.Uri): void {
    this.#show(uri, []);
  }

  clearFolder(folder: string): void {
    for (const uri of [...this.#marks.keys()].map((key) => vscode.Uri.parse(key)))
      if (isWithinFolder(uri.fsPath, folder)) this.clear(uri);
  }

  #marksOf(uri: vscode.Uri): readonly Mark[] {
    return this.#marks.get(keyOf(uri))?.marks ?? [];
  }

  async #recheck(uri: vscode.Uri): Promise<void> {
    const file = await currentLines(uri);
    this.#show(uri, stillIn(file, this.#marksOf(uri)));
  }

  /** Git or another tool may mend a file that is not open. */
  #watch(uri: vscode.Uri): vscode.Disposable {
    const folder = new vscode.RelativePattern(vscode.Uri.joinPath(uri, '..'), '*');
    const watcher = vscode.workspace.createFileSystemWatcher(folder);
    for (const event of [watcher.onDidChange, watcher.onDidCreate, watcher.onDidDelete])
      event((changed) => keyOf(changed) === keyOf(uri) && this.#recheck(uri));
    return watcher;
  }

  #show(uri: vscode.Uri, marks: readonly Mark[]): void {
    const key = keyOf(uri);
    if (marks.length > 0) {
      this.#marks.set(key, { uri, marks });
      this.#watchers.set(key, this.#watchers.get(key) ?? this.#watch(uri));
    } else {
      this.#marks.delete(key);
      this.#watchers.get(key)?.dispose();
      this.#watchers.delete(key);
    }
    this.#problems.set(
      uri,
      marks.map(({ problem }) => problem),
    );
  }

  dispose(): void {
    this.#registrations.dispose();
    for (const watcher of this.#watchers.values()) watcher.dispose();
  }
}

/** As the editor has them, or else the disk. A file that is gone has none. */
async function currentLines(uri: vscode.Uri): Promise<string[]> {
  const open = () => openDocumentOf(fileOf(uri))?.getText();
  const saved = open() ?? (await readSaved(uri).catch(() => ''));
  return linesOf(open() ?? saved);
}

async function readSaved(uri: vscode.Uri): Promise<string> {
  return decodeText(await vscode.workspace.fs.readFile(uri));
}

/** Whether a line cannot be read, or names an API version that is gone. */
async function isFaultAt({ errors, manifests }: ScannedManifests, line: number): Promise<boolean> {
  const removed = await Promise.all(
    manifests.filter(({ object }) => describeRemoval(object)).map(locate),
  );
  const places = [
    ...errors.map(({ location }) => location),
    ...removed.map(({ startOf }) => startOf(['apiVersion'])),
  ];
  return places.some((place) => place?.line === line);
}

function isRefused({ action, error }: Outcome): boolean {
  return action === 'failed' && VERDICTS.includes(error?.code ?? '');
}

async function marksOf({ manifest, ref }: ResolvedManifest, outcome?: Outcome) {
  if (!outcome) return [];
  const serverMessages = await locateServerMessages(manifest, {
    warnings: messagesOf(outcome.notices.filter(({ code }) => code === 'ServerWarning')),
    error: isRefused(outcome) ? outcome.error : undefined,
  });
  const marks = serverMessages.map(async (serverMessage) => {
    const { source, about } = serverMessage;
    const file = writtenFileOf(source);
    if (!file) return [];
    const place = source.placeOf?.(serverMessage);
    const problem = diagnostic(
      rangeIn(source, serverMessage),
      serverMessage.message + (place ? doubtAbout(place, '') : ''),
      serverMessage.severity,
    );
    problem.code = describeRefOn(ref);
    const last = about.start + source.text.slice(about.start, about.end).trimEnd().length;
    const range = problem.range
      .union(rangeIn(source, about))
      .union(rangeIn(source, { start: last, end: last }));
    const text = source.generated ? source.template : source.text;
    const lines = text === undefined ? await currentLines(uriOf(file)) : linesOf(text);
    return { ...markIn(lines, problem, range), file, object: refKey(ref) };
  });
  return (await Promise.all(marks)).flat();
}

/** A span's place in the file that a person edits. What was built has no line there but the first. */
export function rangeIn(source: Source, { start, end }: Span): vscode.Range {
  if (source.placeOf)
    return rangeInSource({ text: source.template ?? '' }, source.placeOf({ start, end }));
  if (source.generated) return new vscode.Range(0, 0, 0, LINE_END);
  const from = locationAt(source, start);
  const to = locationAt(source, start + source.text.slice(start, end).trimEnd().length);
  return new vscode.Range(from.line - 1, from.column - 1, to.line - 1, to.column - 1);
}
