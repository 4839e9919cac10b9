import * as vscode from 'vscode';
import {
  APPLICATIONS_SETTING,
  applicationsFrom,
  environmentOfFile,
  isRecord,
  OpsError,
  type Application,
  type Environment,
  type WrittenApplication,
} from '../../ops';
import { StoredMap } from '../manifests/stored';
import type { Services } from '../window/services';

const LAST_APPLIED = 'lastApplied.v1';

type Names = Pick<Environment, 'application' | 'environment'>;

/** The workspace's applications, and for each, the environment that its files are about. */
export class Applications implements vscode.Disposable {
  #all?: readonly Application[];
  readonly #state: vscode.Memento;
  readonly #chosen: StoredMap<string>;
  readonly #changed = new vscode.EventEmitter<void>();
  readonly #registrations: vscode.Disposable;

  readonly onDidChange = this.#changed.event;

  constructor({ context }: Services) {
    this.#state = context.workspaceState;
    this.#chosen = new StoredMap(this.#state, 'environment.v1');
    const reread = () => {
      this.#all = undefined;
      this.#changed.fire();
    };
    this.#registrations = vscode.Disposable.from(
      this.#changed,
      vscode.workspace.onDidChangeConfiguration(
        (event) => event.affectsConfiguration(APPLICATIONS_SETTING) && reread(),
      ),
      vscode.workspace.onDidChangeWorkspaceFolders(reread),
    );
  }

  get all(): readonly Application[] {
    return (this.#all ??= this.hasAny ? applicationsFrom(writtenApplications()) : []);
  }

  /** Known without reading any, which would load more than activation should. */
  get hasAny(): boolean {
    return writtenApplications().length > 0;
  }

  require(name: string): Application {
    const found = this.all.find((each) => each.name === name);
    if (found?.fault) throw found.fault;
    if (found) return found;
    throw new OpsError('NotFound', `${APPLICATIONS_SETTING} has no application "${name}".`, {
      hint: vscode.workspace.isTrusted
        ? 'Run "Kube Ops: Add Application".'
        : "An untrusted workspace's applications are ignored.",
    });
  }

  environmentOf({ scheme, fsPath }: vscode.Uri): Environment | undefined {
    if (scheme !== 'file' || this.all.length === 0) return undefined;
    return environmentOfFile(this.all, fsPath, (name) => this.#chosen.get(name));
  }

  async choose({ application, environment }: Environment): Promise<void> {
    await this.#chosen.set(application, environment);
    this.#changed.fire();
  }

  get lastApplied(): Names | undefined {
    return this.#state.get(LAST_APPLIED);
  }

  async noteApplied({ application, environment }: Names): Promise<void> {
    await this.#state.update(LAST_APPLIED, { application, environment });
  }

  dispose(): void {
    this.#registrations.dispose();
  }
}

function writtenApplications(): WrittenApplication[] {
  return (vscode.workspace.workspaceFolders ?? []).flatMap(({ uri }) => {
    const setting = vscode.workspace.getConfiguration(undefined, uri).get(APPLICATIONS_SETTING);
    const entries = Object.entries(isRecord(setting) ? setting : {});
    return entries.map(([name, written]) => ({ name, written, folder: uri.fsPath }));
  });
}
