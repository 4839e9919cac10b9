import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import * as vscode from 'vscode';
import { isChart, isKustomization, KUSTOMIZATION_NAMES, listSome, OpsError } from '../../ops';
import { StoredMap } from '../manifests/stored';
import { isWithinFolder } from '../window/local-paths';
import type { Services } from '../window/services';
import {
  APPLICATIONS_SETTING,
  readApplications,
  writtenApplications,
  type Application,
  type Environment,
} from './settings';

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
    return (this.#all ??= readApplications());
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

  /** The chosen one of the environments that a file is part of. */
  environmentOf({ scheme, fsPath }: vscode.Uri): Environment | undefined {
    for (const application of scheme === 'file' ? this.all : []) {
      const candidates = environmentsWith(application, fsPath);
      const chosen = this.#chosen.get(application.name);
      if (candidates.length > 0)
        return candidates.find(({ environment }) => environment === chosen) ?? candidates[0];
    }
    return undefined;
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

export function requireEnvironment(
  { name, environments }: Application,
  wanted: string,
): Environment {
  const found = environments.find(({ environment }) => environment === wanted);
  if (found) return found;
  const known = listSome(environments.map(({ environment }) => environment)) || 'none';
  throw new OpsError(
    'NotFound',
    `The application ${name} has no environment "${wanted}". It has ${known}.`,
  );
}

/** A values file may lie in a chart that all environments share, so the closest claim counts. */
export function environmentsWith(
  { source, environments }: Application,
  file: string,
): Environment[] {
  const claims = [
    ({ values, variables }: Environment) => [...values, variables].includes(file),
    (each: Environment) => isWithinFolder(file, folderOf(each)),
    (each: Environment) => isWithinFolder(file, source) && isBuilt(each),
  ];
  return claims.map((claim) => environments.filter(claim)).find(({ length }) => length > 0) ?? [];
}

function folderOf({ source }: Environment): string {
  return isKustomization(basename(source)) ? dirname(source) : source;
}

/** Whether its objects come from kustomize or helm, so that no file can be applied by itself. */
export function isBuilt(environment: Environment): boolean {
  const folder = folderOf(environment);
  return KUSTOMIZATION_NAMES.some((name) => existsSync(join(folder, name))) || isChart(folder);
}
