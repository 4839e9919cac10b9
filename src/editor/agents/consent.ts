import * as vscode from 'vscode';
import { OpsError, throwIfAborted, type Cluster } from '../../ops';
import { StoredMap } from '../manifests/stored';
import { inTurn } from '../review/question';
import { pick } from '../ui/prompts';
import { labelOf } from '../ui/text';
import type { Services } from '../window/services';
import { clustersAllowedBeforehand } from './access';
import { describeAgent, type Agent } from './agent';

/** `thisTime` and `no` last until the window closes. */
type Decision = 'always' | 'thisTime' | 'no';

/** The person's answer for one server. The alias is the one that was asked about. */
interface Consent {
  readonly server: string;
  readonly alias: string;
  readonly decision: Decision;
}

// An Enter that was meant for something else must not allow anything.
const CHOICES = [
  ['no', 'No', 'close', 'and do not ask again until this window closes'],
  ['thisTime', 'Allow This Time', 'check', 'until this window closes'],
  ['always', 'Allow Always', 'check-all', 'in this workspace'],
] as const;

/** Which servers agents may read from this workspace. It goes by server, as an alias can move. */
export class AgentConsents implements vscode.Disposable {
  readonly #changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.#changed.event;
  readonly #lasting: StoredMap<string>;
  readonly #passing = new Map<string, Consent>();
  /** How often the question about each server was closed without an answer. */
  readonly #dismissals = new Map<string, number>();

  constructor({ context }: Services) {
    this.#lasting = new StoredMap(context.workspaceState, 'agentServer.v1');
  }

  get all(): Consent[] {
    return [...this.#lasting.keys(), ...this.#passing.keys()].flatMap(
      (server) => this.#of(server) ?? [],
    );
  }

  /** Rejects unless the person has allowed the cluster, or does so now. */
  async require(cluster: Cluster, agent: Agent, signal: AbortSignal): Promise<void> {
    const { alias, connection } = cluster;
    if (clustersAllowedBeforehand().includes(alias)) return;
    const { decision } = this.#of(connection.server) ?? (await this.#ask(cluster, agent, signal));
    if (decision !== 'no') return;
    throw new OpsError('Protected', `The user has not allowed agents to use ${alias}.`, {
      cluster: alias,
      hint: 'Do not try another way. They can change their answer in the Agents view of Kube Ops.',
    });
  }

  async forget(server: string): Promise<void> {
    this.#passing.delete(server);
    await this.#lasting.set(server, undefined);
    this.#changed.fire();
  }

  dispose(): void {
    this.#changed.dispose();
  }

  #of(server: string): Consent | undefined {
    const alias = this.#lasting.get(server);
    return alias === undefined ? this.#passing.get(server) : { server, alias, decision: 'always' };
  }

  #ask(cluster: Cluster, agent: Agent, signal: AbortSignal): Promise<Consent> {
    const { alias, connection } = cluster;
    const { server } = connection;
    agent.tell(`Waiting for the user to allow ${alias} in the editor.`);
    const dismissals = this.#dismissals.get(server) ?? 0;
    const dismissed = () =>
      new OpsError('Cancelled', `The user closed the question about ${alias} without an answer.`, {
        hint: 'Ask them before you try again.',
      });
    return inTurn(async () => {
      throwIfAborted(signal);
      const answeredMeanwhile = this.#of(server);
      if (answeredMeanwhile) return answeredMeanwhile;
      // One Escape ends all the calls that were waiting for that answer.
      if ((this.#dismissals.get(server) ?? 0) > dismissals) throw dismissed();
      const choices = CHOICES.map(([value, label, icon, description]) => ({
        ...{ value, label, description },
        iconPath: new vscode.ThemeIcon(icon),
      }));
      const decision = await pick<Decision>(choices, {
        title: `${describeAgent(agent)} wants to read ${await labelOf(cluster)} (${server})`,
        placeholder: "What agents read goes to their model's provider, with credentials masked.",
        sticky: true,
        distrustsTyping: true,
        signal,
      }).catch(() => {
        throwIfAborted(signal);
        this.#dismissals.set(server, dismissals + 1);
        throw dismissed();
      });
      if (decision === 'always') await this.#lasting.set(server, alias);
      else this.#passing.set(server, { server, alias, decision });
      this.#changed.fire();
      return { server, alias, decision };
    });
  }
}
