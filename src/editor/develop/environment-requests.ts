import * as vscode from 'vscode';
import type { EnvironmentView, Ref } from '../../ops';

export interface EnvironmentRequest extends EnvironmentView {
  /** The cluster's key. */
  readonly cluster: string;
  readonly ref: Ref;
  readonly container: string;
}

/** Carries what a person asks to see of a container's variables to the page that shows it. It keeps nothing. */
export class EnvironmentRequests implements vscode.Disposable {
  readonly #requested = new vscode.EventEmitter<EnvironmentRequest>();
  readonly onDidRequest = this.#requested.event;

  send(request: EnvironmentRequest): void {
    this.#requested.fire(request);
  }

  dispose(): void {
    this.#requested.dispose();
  }
}
