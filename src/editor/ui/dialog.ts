import * as vscode from 'vscode';

let focusedPage: vscode.WebviewPanel | undefined;

/** The editor does not say whether a page has the focus, so each page tells. */
export function notePageFocus(tab: vscode.WebviewPanel, hasFocus: boolean): void {
  if (hasFocus) focusedPage = tab;
  else if (focusedPage === tab) focusedPage = undefined;
}

/** Asks in a modal dialog, and gives the title of the chosen button. */
export async function askInDialog(
  question: string,
  detail: string,
  buttons: readonly string[],
): Promise<string | undefined> {
  const isOverPage = focusedPage?.active;
  const answer = await vscode.window.showWarningMessage(
    question,
    { modal: true, detail },
    ...buttons,
  );
  // The dialog gives the focus back to the frame around a page, where no key reaches the page.
  if (isOverPage) await vscode.commands.executeCommand('workbench.action.focusActiveEditorGroup');
  return answer;
}
