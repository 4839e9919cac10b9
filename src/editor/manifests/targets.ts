import * as vscode from 'vscode';
import type { IgnoreOptions } from '../../ops';
import { FileWatcher } from '../window/file-watcher';
import { isWithinFolder } from '../window/local-paths';
import type { Services } from '../window/services';
import { Applications, isBuilt } from '../applications/applications';
import type { Environment } from '../applications/settings';
import { followingFiles } from './moves';
import { ruleFor, RULES_SETTING, type SaveRule } from './rules';
import { StoredMap } from './stored';

export interface Destination {
  /** An alias. */
  readonly cluster: string;
  /** For the objects that name none. */
  readonly namespace?: string;
}

/** Where a file goes, by the user's choice for that file, else by a rule, else by its application. */
export interface FileTarget extends Destination, IgnoreOptions {
  readonly onSave: boolean;
  /** The rule that has the file applied on save, unless the user turned that on by hand. */
  readonly rule?: SaveRule;
  /** Set if the file is an application's, and goes where this does. */
  readonly environment?: Environment;
  /** It is a base, a patch, or a file of values or variables, and stands for all of `environment`. */
  readonly isPartOfBuild?: boolean;
}

interface Choice {
  readonly destination?: Destination;
  readonly onSave?: boolean;
}

export class FileTargets implements vscode.Disposable {
  readonly #choices: StoredMap<Choice>;
  readonly #changed = new vscode.EventEmitter<void>();
  readonly #registrations: vscode.Disposable;

  readonly onDidChange = this.#changed.event;

  constructor(private readonly services: Services) {
    this.#choices = new StoredMap(services.context.workspaceState, 'fileTarget.v1');
    this.#registrations = vscode.Disposable.from(
      this.#changed,
      services.onDidChangeClusters(() => this.#changed.fire()),
      vscode.workspace.onDidGrantWorkspaceTrust(() => this.#changed.fire()),
      vscode.workspace.onDidChangeConfiguration((event) => {
        if (event.affectsConfiguration(RULES_SETTING)) this.#changed.fire();
      }),
      services.use(Applications).onDidChange(() => this.#changed.fire()),
      // A copy goes where its original does, but nobody asked for it to be applied on save.
      followingFiles(
        services.use(FileWatcher),
        this.#choices,
        () => this.#changed.fire(),
        ({ destination }) => ({ destination }),
      ),
    );
  }

  /** Undefined if nothing says where the file goes. */
  of(uri: vscode.Uri): FileTarget | undefined {
    const rule = ruleFor(uri);
    const { destination, onSave } = this.#choices.get(uri.toString()) ?? {};
    if (!destination) {
      const environment = this.services.use(Applications).environmentOf(uri);
      if (environment && (!rule || isSameDestination(rule, environment)))
        return { ...targetIn(environment, uri, rule), onSave: onSave ?? rule !== undefined };
      return rule && { ...rule, onSave: onSave ?? true, rule };
    }
    const { ignoreLabels, ignoreAnnotations, ignoreFields } = rule ?? {};
    return {
      ...destination,
      onSave: onSave ?? false,
      ignoreLabels,
      ignoreAnnotations,
      ignoreFields,
    };
  }

  /** Turns apply-on-save off, as nobody asked for it on the new destination. */
  choose(uri: vscode.Uri, destination: Destination): Promise<void> {
    return this.#store(uri, { destination });
  }

  setOnSave(uri: vscode.Uri, onSave: boolean): Promise<void> {
    return this.#store(uri, { ...this.#choices.get(uri.toString()), onSave });
  }

  forget(uri: vscode.Uri): Promise<void> {
    return this.#store(uri, undefined);
  }

  async #store(uri: vscode.Uri, choice: Choice | undefined): Promise<void> {
    await this.#choices.set(uri.toString(), choice);
    this.#changed.fire();
  }

  dispose(): void {
    this.#registrations.dispose();
  }
}

function isSameDestination(rule: SaveRule, { cluster, namespace }: Environment): boolean {
  return rule.cluster === cluster && (rule.namespace ?? namespace) === namespace;
}

function targetIn(environment: Environment, { fsPath }: vscode.Uri, rule: SaveRule | undefined) {
  const { cluster, namespace, source, variables } = environment;
  const both = (list: keyof IgnoreOptions) => [
    ...(environment[list] ?? []),
    ...(rule?.[list] ?? []),
  ];
  return {
    cluster,
    namespace,
    rule,
    environment,
    isPartOfBuild: isBuilt(environment) || fsPath === variables || !isWithinFolder(fsPath, source),
    ignoreLabels: both('ignoreLabels'),
    ignoreAnnotations: both('ignoreAnnotations'),
    ignoreFields: both('ignoreFields'),
  };
}

/** `dev/shop`, or `dev` */
export function describeDestination({ cluster, namespace }: Destination): string {
  return namespace ? `${cluster}/${namespace}` : cluster;
}
