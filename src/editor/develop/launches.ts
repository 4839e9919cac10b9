import * as vscode from 'vscode';
import { Timer, toOpsError, valueAt } from '../../ops';
import { notify, showError } from '../ui/notify';
import type { Services } from '../window/services';
import {
  ownVariablesOf,
  targetOf,
  withVariables,
  wouldTypeVariables,
} from './launch-configuration';
import { LocalRuns } from './local-runs';

/** Has the run's id, in a configuration that has been given its variables. */
const MARK = '__kubeopsRun';
/** The editor does not say when a launch is given up, as when its task fails. */
const LONGEST_START_MS = { plain: 60_000, withTask: 15 * 60_000 };
const CONSOLE_NOTE =
  'The program runs in the Debug Console, as a terminal would get its variables on the command line.';

interface Launch {
  readonly name: string;
  readonly report: readonly string[];
  readonly longestStartMs: number;
  /** Ends the run if no session comes. */
  readonly deadline: Timer;
  /** The id of the session that it ends with. Its children have the same configuration. */
  session?: string;
}

/** Ties each launch that has the `kubeops` key to a local run, from F5 until its session ends. */
export class Launches implements vscode.Disposable {
  readonly #launches = new Map<string, Launch>();
  readonly #runs: LocalRuns;
  readonly #listening: vscode.Disposable;

  constructor(private readonly services: Services) {
    this.#runs = services.use(LocalRuns);
    this.#listening = vscode.Disposable.from(
      vscode.debug.registerDebugAdapterTrackerFactory('*', {
        createDebugAdapterTracker: (session) => this.#follow(session),
      }),
      vscode.debug.onDidStartDebugSession((session) => this.#tell(session)),
      vscode.debug.onDidTerminateDebugSession((session) => this.#ended(session)),
    );
  }

  /** Undefined stops the launch. A program must not start with half of its environment by mistake. */
  async resolve(
    configuration: vscode.DebugConfiguration,
    token?: vscode.CancellationToken,
  ): Promise<vscode.DebugConfiguration | undefined> {
    // A debugger may start a child session with a copy of its parent's configuration.
    if (this.#launches.has(runOf(configuration))) return configuration;
    const { name, preLaunchTask } = configuration;
    // An earlier try that never got a session may hold ports that this one needs.
    for (const [id, earlier] of this.#launches)
      if (earlier.name === name && !earlier.session) this.#end(id);
    try {
      const id = await vscode.commands.executeCommand<string>('kubeops.startLocalRun', {
        ...targetOf(configuration),
        own: ownVariablesOf(configuration),
      });
      if (token?.isCancellationRequested) {
        this.#runs.end(id);
        return undefined;
      }
      const { variables, report } = this.#runs.require(id);
      const launch = {
        name,
        report: [...report, ...(wouldTypeVariables(configuration) ? [CONSOLE_NOTE] : [])],
        longestStartMs: LONGEST_START_MS[preLaunchTask ? 'withTask' : 'plain'],
        deadline: new Timer(() => this.#end(id)),
      };
      this.#launches.set(id, launch);
      launch.deadline.start(launch.longestStartMs);
      return { ...withVariables(configuration, variables), [MARK]: id };
    } catch (thrown) {
      const error = toOpsError(thrown);
      const message = `The "kubeops" key of "${name}" cannot be used. ${error.message}`;
      showError(this.services, error.with({}, message));
      return undefined;
    }
  }

  dispose(): void {
    this.#listening.dispose();
    for (const id of this.#launches.keys()) this.#end(id);
  }

  #follow(session: vscode.DebugSession): vscode.DebugAdapterTracker | undefined {
    const id = runOf(session.configuration);
    const launch = this.#launches.get(id);
    if (id && !launch && !session.parentSession)
      notify('warning', `The forwards and files of "${session.name}" are gone. Start it again.`);
    if (!launch || launch.session) return undefined;
    launch.session = session.id;
    launch.deadline.cancel();
    let isRestarting = false;
    return {
      // For most debuggers a restart ends the session, and starts it again without asking us.
      onWillReceiveMessage: (message) => {
        if (isRestarting || !endsForRestart(message)) return;
        isRestarting = true;
        launch.session = undefined;
        launch.deadline.start(launch.longestStartMs);
      },
      onWillStopSession: () => {
        if (!isRestarting) this.#ended(session);
      },
    };
  }

  #tell(session: vscode.DebugSession): void {
    const launch = this.#launches.get(runOf(session.configuration));
    if (launch?.session === session.id)
      vscode.debug.activeDebugConsole.appendLine(launch.report.join('\n'));
  }

  #ended(session: vscode.DebugSession): void {
    const id = runOf(session.configuration);
    if (this.#launches.get(id)?.session === session.id) this.#end(id);
  }

  #end(id: string): void {
    this.#launches.get(id)?.deadline.dispose();
    this.#launches.delete(id);
    this.#runs.end(id);
  }
}

function endsForRestart(message: unknown): boolean {
  const command = valueAt(message, ['command']);
  const ends = command === 'terminate' || command === 'disconnect';
  return ends && valueAt(message, ['arguments', 'restart']) === true;
}

function runOf(configuration: vscode.DebugConfiguration): string {
  const id: unknown = configuration[MARK];
  return typeof id === 'string' ? id : '';
}
