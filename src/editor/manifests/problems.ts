import * as vscode from 'vscode';
import {
  locateServerMessages,
  describeRefOn,
  describeRemoval,
  groupBy,
  locate,
  locationAt,
  messagesOf,
  reasonOf,
  refKey,
  RENDERED,
  templateLineOf,
  toOpsError,
  writtenFileOf,
  type ServerMessage,
  type OpsError,
  type Outcome,
  type ResolvedManifest,
  type ScannedManifests,
  type Source,
  type Span,
} from '../../ops';
import type { Services } from '../window/services';
import { openDocumentOf, OpenManifests, uriOf } from './open-manifests';

const LINE_END = 10_000;
/** These say what the server thinks of an object. Any other failure says nothing of the text. */
const VERDICTS = ['Rejected', 'Conflict', 'Forbidden', 'NotFound', 'Failed'];

export function diagnostic(
  range: vscode.Range,
  message: string,
  severity: ServerMessage['severity'],
) {
  const { Error, Warning } = vscode.DiagnosticSeverity;
  const made = new vscode.Diagnostic(range, message, severity === 'error' ? Error : Warning);
  return Object.assign(made, { source: 'Kube Ops' });
}

/** A problem, and the lines in which an edit may put it right. */
interface Mark {
  readonly problem: vscode.Diagnostic;
  readonly about: vscode.Range;
  /** The key of the object that the server spoke of. */
  readonly object?: string;
}

/** What the last apply or diff of each object ran into, in Problems. */
export class ApplyProblems implements vscode.Disposable {
  readonly #problems = vscode.languages.createDiagnosticCollection('kubeops-apply');
  readonly #marks = new Map<string, readonly Mark[]>();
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
    for (const [uri, marks] of [...this.#marks]) {
      const others = marks.filter(({ object = '' }) => !tried.has(object));
      this.#show(vscode.Uri.parse(uri), others);
    }
    for (const [file, marks] of groupBy(found, ({ file }) => file))
      this.#show(uriOf(file), [...this.#marksOf(uriOf(file)), ...marks]);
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
    if (!file || file.endsWith(RENDERED)) return;
    const [document, uri] = [openDocumentOf(file), uriOf(file)];
    const open = document && (await this.services.use(OpenManifests).read(document));
    const about = new vscode.Range(line - 1, column - 1, line - 1, LINE_END);
    const isChecked = open && (await isFaultAt(open, line));
    const marks = isChecked
      ? []
      : [{ about, problem: diagnostic(about, reasonOf(error), 'error') }];
    this.#show(uri, [...this.#marksOf(uri).filter(({ object }) => object), ...marks]);
  }

  clear(uri: vscode.Uri): void {
    this.#show(uri, []);
  }

  #marksOf(uri: vscode.Uri): readonly Mark[] {
    return this.#marks.get(uri.toString()) ?? [];
  }

  #show(uri: vscode.Uri, marks: readonly Mark[]): void {
    if (marks.length > 0) this.#marks.set(uri.toString(), marks);
    else this.#marks.delete(uri.toString());
    this.#problems.set(
      uri,
      marks.map(({ problem }) => problem),
    );
  }

  dispose(): void {
    this.#registrations.dispose();
  }
}

/** A problem moves with its lines, and goes when one of them is edited. */
function afterEdit(
  marks: readonly Mark[],
  { range, text }: vscode.TextDocumentContentChangeEvent,
): readonly Mark[] {
  const shift = text.split('\n').length - 1 - (range.end.line - range.start.line);
  const moved = ({ start, end }: vscode.Range) =>
    new vscode.Range(start.translate(shift), end.translate(shift));
  const wholeLines =
    range.end.character === 0 && (text ? text.endsWith('\n') : range.start.character === 0);
  return marks.flatMap((mark) => {
    const { start, end } = mark.about;
    if (end.line < range.start.line) return mark;
    const above = range.end.line < start.line || (range.end.line === start.line && wholeLines);
    if (!above) return [];
    const problem = Object.assign(mark.problem, { range: moved(mark.problem.range) });
    return { ...mark, problem, about: moved(mark.about) };
  });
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
  return serverMessages.flatMap((serverMessage) => {
    const { source } = serverMessage;
    const file = writtenFileOf(source);
    if (!file) return [];
    const problem = diagnostic(
      rangeIn(source, serverMessage),
      serverMessage.message,
      serverMessage.severity,
    );
    problem.code = describeRefOn(ref);
    return {
      file,
      problem,
      about: problem.range.union(rangeIn(source, serverMessage.about)),
      object: refKey(ref),
    };
  });
}

/** A span's place in the file that a person edits. What was built has no line there but the first. */
export function rangeIn(source: Source, { start, end }: Span): vscode.Range {
  const from = locationAt(source, start);
  if (source.generated) {
    const line = templateLineOf(source, from.line) - 1;
    return new vscode.Range(line, 0, line, LINE_END);
  }
  const to = locationAt(source, start + source.text.slice(start, end).trimEnd().length);
  return new vscode.Range(from.line - 1, from.column - 1, to.line - 1, to.column - 1);
}
