import * as vscode from 'vscode';
import {
  decodeText,
  isRecord,
  OpsError,
  readVariables,
  TEMPLATE_DIALECTS,
  toPlainJson,
  type TemplateContext,
  type TemplateDialect,
} from '../../ops';
import { FileWatcher } from '../window/file-watcher';
import type { Services } from '../window/services';
import { fileOf, openDocumentOf } from './open-manifests';
import { Applications } from '../applications/applications';
import { followingFiles } from './moves';
import { StoredByFile } from './stored-by-file';

const SETTING = 'kubeops.templateContext';
export const DIALECT_SETTING = 'kubeops.templateDialect';
export const TEMPLATE_SETTINGS = [SETTING, DIALECT_SETTING];

export function editorDialect(): TemplateDialect | undefined {
  const chosen = vscode.workspace.getConfiguration().get(DIALECT_SETTING);
  return TEMPLATE_DIALECTS.find((dialect) => dialect === chosen);
}

/** The variables that templates get in the editor. */
export class TemplateVariables implements vscode.Disposable {
  readonly #files: StoredByFile<string>;
  readonly #changed = new vscode.EventEmitter<void>();
  readonly #registrations: vscode.Disposable;

  /** Fires when a setting or a choice of file changes. */
  readonly onDidChange = this.#changed.event;

  constructor(private readonly services: Services) {
    const changed = () => this.#changed.fire();
    this.#files = new StoredByFile(services.context.workspaceState, 'templateVariables.v1');
    this.#registrations = vscode.Disposable.from(
      this.#changed,
      followingFiles(services.use(FileWatcher), this.#files, changed),
      services.use(Applications).onDidChange(changed),
      vscode.workspace.onDidChangeConfiguration(
        (event) => TEMPLATE_SETTINGS.some((name) => event.affectsConfiguration(name)) && changed(),
      ),
    );
  }

  /** The file that was chosen for a template, else that of its application's environment. */
  fileOf(template: vscode.Uri): vscode.Uri | undefined {
    const chosen = this.#files.get(template.toString());
    if (chosen) return vscode.Uri.parse(chosen);
    const { variables } = this.services.use(Applications).environmentOf(template) ?? {};
    return variables ? vscode.Uri.file(variables) : undefined;
  }

  async choose(template: vscode.Uri, file: vscode.Uri | undefined): Promise<void> {
    await this.#files.set(template.toString(), file?.toString());
    this.#changed.fire();
  }

  of(template: vscode.Uri | undefined): Promise<TemplateContext> {
    return variablesIn(template && this.fileOf(template), template, true);
  }

  dispose(): void {
    this.#registrations.dispose();
  }
}

/** The setting's variables, under those of a file. */
export async function variablesIn(
  uri: vscode.Uri | undefined,
  scope: vscode.Uri | undefined,
  asInEditor: boolean,
): Promise<TemplateContext> {
  const setting = vscode.workspace.getConfiguration(undefined, scope).get(SETTING);
  // The setting's value is a proxy, which the template engine cannot read.
  const fromSetting = toPlainJson(isRecord(setting) ? setting : {}) as TemplateContext;
  if (!uri) return fromSetting;
  const file = fileOf(uri);
  const text = (asInEditor ? openDocumentOf(file) : undefined)?.getText() ?? (await readSaved(uri));
  return { ...fromSetting, ...(await readVariables({ text, file })) };
}

function readSaved(uri: vscode.Uri): Thenable<string> {
  return vscode.workspace.fs.readFile(uri).then(decodeText, () => {
    throw new OpsError('NotFound', `The template's variables file ${fileOf(uri)} cannot be read.`, {
      hint: 'Run "Kube Ops: Choose Template Variables".',
    });
  });
}
