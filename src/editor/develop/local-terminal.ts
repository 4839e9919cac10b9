import * as vscode from 'vscode';
import type { Services } from '../window/services';
import { LocalRuns } from './local-runs';

/** The editor leaves any other alone, such as Spring's `${db.url}`. */
const EDITOR_VARIABLE =
  /\$\{(env|config|command|input|cwd|userHome|(line|column)Number|selectedText|pathSeparator|\/|(workspace|file|relativeFile|exec|extension)\w*)[:}]/;

/** Opens a shell of this machine with a run's variables. The run ends when it closes. */
export function openLocalTerminal(services: Services, id: string, name: string): void {
  const runs = services.use(LocalRuns);
  const { variables, report } = runs.require(id);
  const terminal = vscode.window.createTerminal({
    name,
    iconPath: new vscode.ThemeIcon('plug'),
    message: report.join('\r\n'),
    // The editor would otherwise store the variables, to bring the terminal back after a reload.
    isTransient: true,
    env: Object.fromEntries(Object.entries(variables).map(([key, value]) => [key, literal(value)])),
  });
  const listening = vscode.window.onDidCloseTerminal((closed) => {
    if (closed !== terminal) return;
    listening.dispose();
    runs.end(id);
  });
  terminal.show();
}

/**
 * The editor fills in its own `${…}` in a terminal's variables, and has no escape for that. So the
 * two signs are parted by a variable that it fills in with nothing. A remote window does it on both sides.
 */
function literal(value: string): string {
  if (!EDITOR_VARIABLE.test(value)) return value;
  const parted = (text: string, by: string) => text.replaceAll('${', () => `$\${env:${by}}{`);
  const once = parted(value, 'KUBEOPS_UNSET');
  return vscode.env.remoteName === undefined ? once : parted(once, 'KUBEOPS_ALSO_UNSET');
}
