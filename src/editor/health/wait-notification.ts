import * as vscode from 'vscode';
import { shorten } from '../../ops';
import type { Actions } from '../ui/notify';
import { ProgressNotification } from '../ui/progress';
import { withoutLinks } from '../ui/text';

const RUN_ACTION = '_kubeops.runWaitAction';
/** VS Code cuts a message at 1,000 characters, and counts the links in. */
const LONGEST_TEXT = 700;

/** The one notification of a wait. It changes as the wait goes on, and goes when that ends. */
export interface WaitNotification {
  dispose(): void;
  /** Keeps its place, or stays hidden if the user has hidden it. */
  update(text: string, actions?: Actions): void;
  /** Shows it afresh, for news that the user must not miss. */
  raise(): void;
}

/**
 * An extension can withdraw only a notification of progress. Its one button is Cancel, which could mean
 * the rollout as well as the wait, so it has none, and the actions are links in its text.
 */
export class WaitNotifications implements vscode.Disposable {
  readonly #actions = new Map<number, Actions>();
  #lastId = 0;
  readonly #command = vscode.commands.registerCommand(RUN_ACTION, (id: number, label: string) =>
    this.#actions.get(id)?.[label]?.(),
  );

  open(stop: () => void): WaitNotification {
    const id = ++this.#lastId;
    const shown = new ProgressNotification({});
    return {
      raise: () => shown.raise(),
      update: (text, offered) => {
        const actions = { ...offered, 'Stop Watching': stop };
        this.#actions.set(id, actions);
        const links = Object.keys(actions).map((label) => linkTo(id, label));
        shown.report(`${withoutLinks(shorten(text, LONGEST_TEXT))} ${links.join(' · ')}`.trim());
      },
      dispose: () => {
        shown.dispose();
        this.#actions.delete(id);
      },
    };
  }

  dispose(): void {
    this.#command.dispose();
  }
}

function linkTo(id: number, label: string): string {
  return `[${label}](command:${RUN_ACTION}?${encodeURIComponent(JSON.stringify([id, label]))})`;
}
