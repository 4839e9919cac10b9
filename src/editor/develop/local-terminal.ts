import * as vscode from 'vscode';
import type { Services } from '../window/services';
import { LocalRuns } from './local-runs';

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
    ...asGiven(variables),
  });
  const listening = vscode.window.onDidCloseTerminal((closed) => {
    if (closed !== terminal) return;
    listening.dispose();
    runs.end(id);
  });
  terminal.show();
}

/** The editor fills in its own `${…}` in a terminal's variables, unless it is given all of them. */
function asGiven(env: Record<string, string>): Pick<vscode.TerminalOptions, 'env' | 'strictEnv'> {
  if (!Object.values(env).some((value) => value.includes('${'))) return { env };
  const inherited = Object.entries(process.env).filter(
    ([name]) => !/^(ELECTRON|VSCODE)_/.test(name),
  );
  return { env: { ...Object.fromEntries(inherited), ...env }, strictEnv: true };
}
