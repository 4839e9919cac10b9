import * as vscode from 'vscode';
import type { LoginDisplay } from '../../ops';

/** Most runs only fetch a cached token, and are over before this. */
const QUIET_MS = 1500;
const SHOWN_CHARACTERS = 600;

/** Shows what a credential plugin prints, such as a device code, and lets the user stop it. */
export function showLogin(alias: string, command: string, cancel: () => void): LoginDisplay {
  let printed = '';
  let progress: vscode.Progress<{ message: string }> | undefined;
  let close: (() => void) | undefined;
  const literal = (text: string) => text.replaceAll('](', ']\u200b(');
  const render = () => progress?.report({ message: literal(printed.replace(/\s+/g, ' ').trim()) });
  const timer = setTimeout(() => {
    const title = literal(`Logging in to ${alias} with ${command}`);
    const options = { location: vscode.ProgressLocation.Notification, title, cancellable: true };
    void vscode.window.withProgress(options, (shown, token) => {
      token.onCancellationRequested(cancel);
      progress = shown;
      render();
      return new Promise<void>((resolve) => (close = resolve));
    });
  }, QUIET_MS);
  return {
    print(text) {
      printed = (printed + text).slice(-SHOWN_CHARACTERS);
      render();
    },
    dispose() {
      clearTimeout(timer);
      close?.();
    },
  };
}
