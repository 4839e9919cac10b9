import * as vscode from 'vscode';
import { describeSet, type Environment } from '../../ops';
import { chartDocumentOf, type ChartDocument } from '../charts/chart-documents';
import { FileTargets } from '../manifests/targets';
import { commandLink } from '../ui/notify';
import { withoutIcons } from '../ui/text';
import type { Services } from '../window/services';
import { EnvironmentStatus } from './status';

/** For a chart that is in no application, the command asks for the release. */
function releaseCommands({ folder, valueFiles }: ChartDocument): vscode.Command[] {
  const args = { chart: folder, values: [...valueFiles] };
  return [
    commandLink('Apply…', 'upgradeRelease', args),
    commandLink('Diff…', 'upgradeRelease', { ...args, dryRun: true }),
  ];
}

/** Over a base, a patch or a chart's file: how the whole build stands, and its Apply, Diff and Preview. */
export class BuildLenses implements vscode.CodeLensProvider, vscode.Disposable {
  readonly #followed = new Map<Environment, EnvironmentStatus>();
  readonly #changed = new vscode.EventEmitter<void>();
  readonly onDidChangeCodeLenses = this.#changed.event;
  readonly #registrations: vscode.Disposable;

  constructor(private readonly services: Services) {
    const refresh = () => {
      this.#dropHidden();
      this.#changed.fire();
    };
    this.#registrations = vscode.Disposable.from(
      this.#changed,
      vscode.languages.registerCodeLensProvider(
        { scheme: 'file', pattern: '**/*.{yaml,yml,json,tpl}' },
        this,
      ),
      vscode.window.onDidChangeVisibleTextEditors(refresh),
      services.use(FileTargets).onDidChange(refresh),
    );
  }

  provideCodeLenses(document: vscode.TextDocument): vscode.CodeLens[] {
    if (!vscode.workspace.getConfiguration('kubeops', document).get<boolean>('codeLens')) return [];
    const [built, chart] = [this.#buildOf(document), chartDocumentOf(this.services, document.uri)];
    const commands = [
      ...(chart ? [commandLink('Preview', 'previewRendered', document.uri)] : []),
      ...(built ? this.#commandsOf(built, document) : chart ? releaseCommands(chart) : []),
    ];
    return commands.map((command) => new vscode.CodeLens(new vscode.Range(0, 0, 0, 0), command));
  }

  #commandsOf(built: Environment, { isDirty }: vscode.TextDocument): vscode.Command[] {
    const status =
      this.#followed.get(built) ??
      new EnvironmentStatus(this.services, built, () => this.#changed.fire());
    this.#followed.set(built, status);
    const args = { application: built.application, environment: built.environment };
    const diff = isDirty ? 'Diff Saved Files' : 'Diff';
    return [
      commandLink(withoutIcons(`Apply ${describeSet(built)}`), 'applyApplication', args),
      commandLink(withoutIcons(`${diff} (${status.summary})`), 'diffApplication', args),
    ];
  }

  #buildOf({ uri }: vscode.TextDocument): Environment | undefined {
    const target = this.services.use(FileTargets).of(uri);
    return target?.isPartOfBuild ? target.environment : undefined;
  }

  #dropHidden(): void {
    const visible = vscode.window.visibleTextEditors.map(({ document }) => this.#buildOf(document));
    for (const [environment, status] of this.#followed) {
      if (visible.includes(environment)) continue;
      status.dispose();
      this.#followed.delete(environment);
    }
  }

  dispose(): void {
    for (const status of this.#followed.values()) status.dispose();
    this.#registrations.dispose();
  }
}
