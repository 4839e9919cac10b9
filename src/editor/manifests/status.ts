import * as vscode from 'vscode';
import { describeRef, listSome, Timer } from '../../ops';
import type { Services } from '../window/services';
import { PROTECTION_WORDS, withoutIcons } from '../ui/text';
import { ApplyOnSave, type SaveResult } from './on-save';
import { OpenManifests } from './open-manifests';
import { labelOfTarget, placeOf, shownTarget, type ShownTarget } from './shown-target';
import { FileTargets } from './targets';

/** A context key: the active editor holds a manifest. */
export const IN_MANIFEST = 'kubeops.inManifest';
const TYPING_PAUSE_MS = 400;

const LOOKS: Record<SaveResult['state'], { icon: string; word: string; colour?: string }> = {
  applying: { icon: 'sync~spin', word: 'applying' },
  applied: { icon: 'check', word: 'applied' },
  held: { icon: 'warning', word: 'not applied', colour: 'statusBarItem.warningBackground' },
  partial: { icon: 'error', word: 'applied in part', colour: 'statusBarItem.errorBackground' },
  failed: { icon: 'error', word: 'failed', colour: 'statusBarItem.errorBackground' },
};

/** The active manifest's target, and how its last save went. A click changes the target. */
export class TargetStatus implements vscode.Disposable {
  readonly #item = vscode.window.createStatusBarItem(
    'kubeops.target',
    vscode.StatusBarAlignment.Left,
  );
  readonly #registrations: vscode.Disposable;
  readonly #timer = new Timer(() => void this.#update());
  #round = 0;

  constructor(private readonly services: Services) {
    this.#item.name = 'Kube Ops Target';
    this.#item.command = 'kubeops.chooseTarget';
    const now = () => this.#timer.debounce(0);
    this.#registrations = vscode.Disposable.from(
      this.#item,
      vscode.window.onDidChangeActiveTextEditor(now),
      services.use(FileTargets).onDidChange(now),
      services.use(ApplyOnSave).onDidChange(now),
      vscode.workspace.onDidOpenTextDocument(now),
      vscode.workspace.onDidChangeTextDocument(({ document }) => {
        if (document === vscode.window.activeTextEditor?.document)
          this.#timer.debounce(TYPING_PAUSE_MS);
      }),
    );
    now();
  }

  async #update(): Promise<void> {
    const round = ++this.#round;
    const document = vscode.window.activeTextEditor?.document;
    const open = document && (await this.services.use(OpenManifests).read(document));
    const result = document && this.services.use(ApplyOnSave).resultOf(document.uri);
    const environment = document && this.services.use(FileTargets).of(document.uri)?.environment;
    const shown = document && (open ?? result ?? environment) ? document : undefined;
    const target = shown && (await shownTarget(this.services, shown.uri));
    if (round !== this.#round) return;
    void vscode.commands.executeCommand('setContext', IN_MANIFEST, open !== undefined);
    if (!shown) {
      this.#item.hide();
      return;
    }
    const isCurrent = target?.onSave && result?.place === placeOf(target);
    const { text, notes, colour } = appearanceOf(target, isCurrent ? result : undefined);
    this.#item.text = text;
    this.#item.tooltip = [
      ...notes,
      'Click to change the target, or to turn apply on save on or off.',
    ].join('\n');
    this.#item.backgroundColor = colour ? new vscode.ThemeColor(colour) : undefined;
    this.#item.show();
  }

  dispose(): void {
    this.#timer.dispose();
    this.#round++;
    this.#registrations.dispose();
  }
}

function appearanceOf(target: ShownTarget | undefined, result: SaveResult | undefined) {
  if (!target) return { text: '$(server-environment) No target', notes: [], colour: undefined };
  const protection = PROTECTION_WORDS[target.alias?.protection ?? 'none'];
  const restriction = protection ?? (vscode.workspace.isTrusted ? undefined : 'not trusted');
  const label = labelOfTarget(target, target.namespace);
  const chosen = target.environment ? `${withoutIcons(target.environment.environment)}: ` : '';
  const look = result && LOOKS[result.state];
  const word = look?.word ?? (target.onSave && !restriction ? 'on save' : undefined);
  const notes = [
    `Kube Ops applies this file to ${label} (${target.alias?.server ?? 'no such cluster'}).`,
    `Apply-on-save is ${target.onSave && !restriction ? 'on' : 'off'}${restriction ? ` (${restriction})` : ''}.`,
    ...(result ? describeResult(result) : []),
  ];
  return {
    text: `$(${look?.icon ?? 'server-environment'}) ${chosen}${label}${word ? ` · ${word}` : ''}`,
    notes,
    colour: look?.colour ?? (protection && 'statusBarItem.warningBackground'),
  };
}

function describeResult(result: SaveResult): string[] {
  if (result.state === 'applying') return [];
  if (result.state !== 'applied') return [result.reason];
  return [
    `Last save: ${listSome(result.outcomes.map(({ ref, action }) => `${describeRef(ref)} ${action}`))}.`,
  ];
}
