import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { stripVTControlCharacters } from 'node:util';
import { ended } from '../../scripts/machine/processes';
import {
  installBundle,
  KUBERNETES,
  programOf,
  type CondaBundle,
} from '../../scripts/machine/programs';
import { residentMemory } from './memory';

const PATIENCE_MS = 120_000;

function single(name: string, version: string): CondaBundle {
  return { name, version, packages: [name], programs: [name] };
}

export const PEERS = {
  kubectl: KUBERNETES,
  k9s: single('k9s', '0.50.18'),
  stern: single('stern', '1.34.0'),
  helm: { ...single('helm', '4.2.0'), packages: ['kubernetes-helm'] },
};

type Peer = keyof typeof PEERS;

export interface PeerRun {
  ms: number;
  /** Its peak resident memory. */
  megabytes: number;
}

/** The programs that Kube Ops is measured against, with a home of their own. */
export class Peers {
  readonly #env: NodeJS.ProcessEnv;

  constructor(
    private readonly home: string,
    kubeconfig: string,
  ) {
    this.#env = {
      HOME: home,
      PATH: '/usr/bin:/bin',
      TERM: 'xterm-256color',
      KUBECONFIG: kubeconfig,
      K9S_CONFIG_DIR: home,
      K9S_LOGS_DIR: home,
    };
  }

  /** Also fills kubectl's caches, as they are in daily use. */
  async install(): Promise<void> {
    for (const bundle of Object.values(PEERS)) await installBundle(bundle);
    await mkdir(this.home);
    await writeFile(join(this.home, 'config.yaml'), 'k9s:\n  skipLatestRevCheck: true\n');
    await this.kubectl(['explain', 'configmap']);
  }

  path(peer: Peer): string {
    return programOf(PEERS[peer], peer);
  }

  start(peer: Peer, args: readonly string[]) {
    return this.#spawn(this.path(peer), args);
  }

  kubectl(args: readonly string[], expectedCode = 0): Promise<PeerRun> {
    return this.run('kubectl', args, expectedCode);
  }

  /** From its start to its end. What it prints is thrown away. */
  async run(peer: Peer, args: readonly string[], expectedCode = 0): Promise<PeerRun> {
    const started = performance.now();
    const child = this.start(peer, args);
    child.stdout.resume();
    let megabytes = 0;
    const sampling = setInterval(() => {
      megabytes = Math.max(megabytes, residentMemory(child.pid).peak);
    }, 25);
    const [complaints] = await Promise.all([text(child.stderr), once(child, 'exit')]).finally(() =>
      clearInterval(sampling),
    );
    if (child.exitCode !== expectedCode)
      throw new Error(`${peer} ${args.join(' ')} failed: ${complaints}`);
    return { ms: performance.now() - started, megabytes };
  }

  /** Milliseconds from its start until it has printed this many lines. */
  async untilLines(peer: Peer, args: string[], lines: number): Promise<number> {
    const started = performance.now();
    const child = this.start(peer, args);
    const complaints = text(child.stderr);
    let seen = 0;
    try {
      for await (const chunk of child.stdout as AsyncIterable<Buffer>) {
        for (let at = chunk.indexOf(10); at >= 0; at = chunk.indexOf(10, at + 1)) seen++;
        if (seen >= lines) return performance.now() - started;
      }
    } finally {
      child.kill();
      await ended(child);
    }
    throw new Error(`${peer} printed ${seen} of ${lines} lines. ${await complaints}`);
  }

  /** From the start of k9s, on a terminal, until it draws a pod's name. */
  async k9s(namespace: string, pod: string): Promise<PeerRun> {
    const line =
      'stty rows 50 cols 200; echo $$ >k9s.pid; exec "$K9S" --splashless -c pods -n "$NS"';
    const started = performance.now();
    const terminal = this.#spawn('script', ['--quiet', '--flush', '--command', line, '/dev/null'], {
      K9S: this.path('k9s'),
      NS: namespace,
    });
    let drawn = '';
    for await (const chunk of terminal.stdout.iterator({ destroyOnReturn: false })) {
      drawn += String(chunk);
      if (!stripVTControlCharacters(drawn).includes(pod)) continue;
      const ms = performance.now() - started;
      const pid = Number(await readFile(join(this.home, 'k9s.pid'), 'utf8'));
      const megabytes = residentMemory(pid).peak;
      process.kill(pid, 'SIGKILL');
      terminal.stdout.resume();
      await ended(terminal);
      return { ms, megabytes };
    }
    throw new Error(`k9s did not show ${pod}: ${stripVTControlCharacters(drawn).slice(-500)}`);
  }

  #spawn(program: string, args: readonly string[], env: NodeJS.ProcessEnv = {}) {
    return spawn(program, args, {
      cwd: this.home,
      env: { ...this.#env, ...env },
      timeout: PATIENCE_MS,
    });
  }
}
