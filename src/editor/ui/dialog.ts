import * as vscode from 'vscode';

let focusedPage: vscode.WebviewPanel | undefined;

/** The editor does not say whether a page has the focus, so each page tells. */
export function notePageFocus(tab: vscode.WebviewPanel, hasFocus: boolean): void {
  if (hasFocus) focusedPage = tab;
  else if (focusedPage === tab) focusedPage = undefined;
}

/** Disposing of a page that has the focus would leave the focus nowhere. Closing its tab passes it on. */
export function closePage(page: vscode.WebviewPanel): void {
  const { tabGroups } = vscode.window;
  const tab = tabGroups.activeTabGroup.activeTab;
  const dispose = () => void page.dispose();
  if (focusedPage === page && tab?.label === page.title)
    tabGroups.close(tab).then(dispose, dispose);
  else dispose();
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
