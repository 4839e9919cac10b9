import { randomUUID } from 'node:crypto';
import * as vscode from 'vscode';
import {
  describeRef,
  describeRefOn,
  forwardedBy,
  listSome,
  openLocalRun,
  OpsError,
  planLocalRun,
  type Cluster,
  type LocalRun,
  type Ref,
} from '../../ops';
import { OpenSessions } from '../pods/open-sessions';
import { notify } from '../ui/notify';
import { withProgress } from '../ui/prompts';
import type { Services } from '../window/services';
import { refuseIfUntrusted, requireRunConsent } from './run-consent';
import { makeRunFolder } from './run-folders';

interface RunRequest {
  readonly cluster: Cluster;
  readonly ref: Ref;
  readonly container?: string;
  /** The names of the variables that the program gets from elsewhere. */
  readonly own?: readonly string[];
}

/** The window's local runs, by id. Each start passes trust, consent and protection. */
export class LocalRuns implements vscode.Disposable {
  readonly #runs = new Map<string, { run: LocalRun; listed: vscode.Disposable }>();

  constructor(private readonly services: Services) {}

  async start({ cluster, ref, ...options }: RunRequest, signal: AbortSignal): Promise<string> {
    const { services } = this;
    refuseIfUntrusted();
    const plan = await withProgress(`Reading ${describeRef(ref)}`, (reading) =>
      planLocalRun(cluster, ref, options, reading),
    );
    await requireRunConsent(services, cluster, ref);
    const forwarded = forwardedBy(plan);
    const action = [
      `Run a local program with the environment of ${describeRef(ref)}`,
      ...(forwarded.length > 0 ? [`forward ${listSome(forwarded.map(describeRef))}`] : []),
    ].join(', and ');
    const permits = await services.policy.permitAll(cluster, action, forwarded, signal);
    const run = await withProgress(`Forwarding the Services of ${ref.name}`, (opening) =>
      openLocalRun(plan, permits, makeRunFolder, AbortSignal.any([opening, signal])),
    );
    const id = randomUUID();
    const close = () => this.end(id);
    const listed = services.use(OpenSessions).add({ kind: 'local run', cluster, close });
    this.#runs.set(id, { run, listed });
    services.log.info(run.report.join('\n'));
    if (run.faults.length > 0) {
      const faults = run.faults.slice(0, 3).join(' ');
      notify(
        'warning',
        `A part of the environment of ${describeRefOn(ref)} is missing. ${faults}`,
        {
          'Show All': () => services.log.show(),
        },
      );
    }
    return id;
  }

  require(id: string): LocalRun {
    const run = this.#runs.get(id)?.run;
    if (!run) throw new OpsError('Cancelled', 'The local run has ended.');
    return run;
  }

  end(id: string): void {
    const { run, listed } = this.#runs.get(id) ?? {};
    this.#runs.delete(id);
    listed?.dispose();
    run?.dispose();
  }

  dispose(): void {
    for (const id of this.#runs.keys()) this.end(id);
  }
}
