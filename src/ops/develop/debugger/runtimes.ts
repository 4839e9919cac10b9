// What differs between the runtimes, apart from how their processes are told apart.
import { LOOPBACK } from '../../model';

export type Runtime = 'node' | 'python' | 'go' | 'java';

/** The same folder on this machine, and in the container. For Go that is where it was built. */
export interface PathMapping {
  readonly localRoot: string;
  readonly remoteRoot: string;
}

interface RuntimeFacts {
  readonly title: string;
  /** Its debug server's usual port. */
  readonly port: number;
  /** The `type` of its launch configurations, and the extension that usually provides that. */
  readonly debugType: string;
  readonly extension: { readonly id: string; readonly title: string };
  /** The endings of the files by which its folder is found in the workspace. */
  readonly endings: readonly string[];
  readonly options: (port: number, mapping: PathMapping | undefined) => object;
}

export const RUNTIMES: Record<Runtime, RuntimeFacts> = {
  node: {
    title: 'Node',
    port: 9229,
    debugType: 'node',
    extension: { id: 'ms-vscode.js-debug', title: 'JavaScript Debugger' },
    endings: ['.js', '.cjs', '.mjs', '.ts', '.cts', '.mts', 'package.json'],
    options: (port, mapping) => ({
      address: LOOPBACK,
      port,
      ...mapping,
      // Otherwise the program's children would be told to load a file of this machine.
      attachExistingChildren: false,
      autoAttachChildProcesses: false,
      skipFiles: ['<node_internals>/**'],
      ...(mapping && {
        cwd: mapping.localRoot,
        outFiles: [`${mapping.localRoot}/**/*.(m|c|)js`, '!**/node_modules/**'],
        resolveSourceMapLocations: ['**', '!**/node_modules/**'],
      }),
    }),
  },
  python: {
    title: 'Python',
    port: 5678,
    debugType: 'debugpy',
    extension: { id: 'ms-python.debugpy', title: 'Python Debugger' },
    endings: ['.py'],
    options: (port, mapping) => ({
      connect: { host: LOOPBACK, port },
      pathMappings: mapping ? [mapping] : [],
    }),
  },
  go: {
    title: 'Go',
    port: 2345,
    debugType: 'go',
    extension: { id: 'golang.go', title: 'Go' },
    endings: ['.go', 'go.mod'],
    options: (port, mapping) => ({
      mode: 'remote',
      debugAdapter: 'dlv-dap',
      host: LOOPBACK,
      port,
      substitutePath: mapping ? [{ from: mapping.localRoot, to: mapping.remoteRoot }] : [],
    }),
  },
  java: {
    title: 'Java',
    port: 5005,
    debugType: 'java',
    extension: { id: 'vscjava.vscode-java-debug', title: 'Debugger for Java' },
    // Its debugger finds a source by the name of its class.
    endings: [],
    options: (port) => ({ hostName: LOOPBACK, port }),
  },
};

export const DEBUGPY_OPTIONS = ['-m', 'debugpy', '--listen', `${LOOPBACK}:${RUNTIMES.python.port}`];
export const JDWP_OPTION = `-agentlib:jdwp=transport=dt_socket,server=y,suspend=n,address=${LOOPBACK}:${RUNTIMES.java.port}`;
export const DELVE_COMMAND = [
  ...['dlv', 'exec', '--headless', `--listen=${LOOPBACK}:${RUNTIMES.go.port}`],
  // A forward connects as the node's root, and not as the container's user.
  ...['--accept-multiclient', '--continue', '--only-same-user=false'],
];

/** A launch configuration for a debug server that is reached on a local port. */
export function attachConfiguration(runtime: Runtime, port: number, mapping?: PathMapping) {
  const { debugType, options } = RUNTIMES[runtime];
  return { type: debugType, request: 'attach', ...options(port, mapping) };
}
