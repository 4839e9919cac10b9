// The programs that .cmd files start under Wine: `node stand-ins.js <name> <arguments>`.
import { execFileSync, type StdioOptions } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, openSync, readFileSync, realpathSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { onLinux } from './linux';

async function passOn(program, args: string[], stdin = '') {
  // The Linux program would not find a file by a name in another case.
  const spelt = args.map((arg) =>
    arg.replace(/\b[CD]:\\[^"]*/i, (path) => (existsSync(path) ? realpathSync.native(path) : path)),
  );
  const { code, stdout, stderr } = await onLinux({ program, args: spelt, stdin });
  process.stdout.write(stdout);
  process.stderr.write(stderr);
  process.exitCode = code;
}

function processes() {
  // Not a pipe: wmic starts Wine's desktop, which would inherit it and keep it open.
  const file = join(tmpdir(), `processes-${process.pid}`);
  const stdio: StdioOptions = ['ignore', openSync(file, 'w'), 'ignore'];
  execFileSync('wmic', ['process', 'get', 'ParentProcessId,ProcessId'], { stdio });
  const table = readFileSync(file, 'utf16le');
  return [...table.matchAll(/^(\d+)\s+(\d+)/gm)].map(([, parent, pid]) => ({ parent, pid }));
}

const PROGRAMS = {
  helm: async (args) => passOn('helm', args, await text(process.stdin)),
  kustomize: ([, folder]) => passOn('kubectl', ['kustomize', folder]),

  /** As a browser login does, it holds a port that only one process can have, and may wait there. */
  async login([port = 0]) {
    const server = createServer().listen(Number(port), '127.0.0.1');
    await once(server, 'listening');
    if (existsSync(process.env.WAIT_IF ?? '')) {
      console.error(`Process ${process.pid} is waiting for the browser.`);
      await sleep(60_000);
    }
    const status = { token: process.env.LOGIN_TOKEN };
    const apiVersion = 'client.authentication.k8s.io/v1';
    console.log(JSON.stringify({ apiVersion, kind: 'ExecCredential', status }));
    server.close();
  },

  taskkill(args: string[]) {
    const all = args.includes('/t') ? processes() : [];
    const treeOf = (root: string) => [
      root,
      ...all.filter(({ parent }) => parent === root).flatMap(({ pid }) => treeOf(pid)),
    ];
    for (const pid of treeOf(args[args.indexOf('/pid') + 1])) {
      try {
        process.kill(Number(pid));
      } catch {
        // It has ended with its parent.
      }
    }
  },
};

const [name, ...args] = process.argv.slice(2);
void PROGRAMS[name](args);
