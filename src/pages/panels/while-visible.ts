import type * as vscode from 'vscode';
import type { Disposable } from '../../ops';

/** Holds what `start` gives for as long as a tab is in sight, so that a hidden page asks the cluster for nothing. */
export class WhileVisible<Held extends Disposable> implements Disposable {
  held?: Held;
  readonly #listening: Disposable;

  constructor(
    private readonly tab: vscode.WebviewPanel,
    private readonly start: () => Held,
  ) {
    this.#listening = tab.onDidChangeViewState(() => this.#update());
    this.#update();
  }

  dispose(): void {
    this.#listening.dispose();
    this.#release();
  }

  #update(): void {
    if (this.tab.visible) this.held ??= this.start();
    else this.#release();
  }

  #release(): void {
    this.held?.dispose();
    this.held = undefined;
  }
}
