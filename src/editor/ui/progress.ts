import * as vscode from 'vscode';
import { Timer } from '../../ops';

const QUIET_MS = 300;

interface ProgressOptions {
  readonly title?: string;
  /** Work that is over by then shows nothing. */
  readonly quietMs?: number;
  /** Without it there is no Cancel button. */
  readonly onCancel?: () => void;
}

/** A notification of progress. Links in its texts work, so escape foreign text. */
export class ProgressNotification implements vscode.Disposable {
  readonly #quiet = new Timer(() => this.raise());
  #message = '';
  #percent = 0;
  #shown?: { progress: vscode.Progress<{ message: string; increment?: number }>; close(): void };

  constructor(private readonly options: ProgressOptions) {
    this.#quiet.start(options.quietMs ?? QUIET_MS);
  }

  /** Keeps its place, or stays hidden if the user has hidden it. */
  report(message: string, increment = 0): void {
    if (message === this.#message && increment === 0) return;
    this.#message = message;
    this.#percent += increment;
    this.#shown?.progress.report({ message, increment: increment || undefined });
  }

  /** Shows it afresh, for news that the user must not miss. */
  raise(): void {
    this.#quiet.cancel();
    this.#shown?.close();
    const { title, onCancel } = this.options;
    const options = {
      location: vscode.ProgressLocation.Notification,
      title,
      cancellable: Boolean(onCancel),
    };
    void vscode.window.withProgress(options, (progress, token) => {
      token.onCancellationRequested(() => onCancel?.());
      progress.report({ message: this.#message, increment: this.#percent || undefined });
      return new Promise<void>((close) => (this.#shown = { progress, close }));
    });
  }

  dispose(): void {
    this.#quiet.dispose();
    this.#shown?.close();
  }
}
