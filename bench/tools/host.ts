import { mkdir, mkdtemp, writeFile } from 'node:fs/promises';
import type { Session } from 'node:inspector/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { EditorWindow } from '../../scripts/editor/window';
import { ROOT } from '../../scripts/machine/paths';
import { residentMemory } from './memory';

/** What the benchmark keeps in the extension host from one call to the next. */
declare const global: {
  delays: ReturnType<typeof import('node:perf_hooks').monitorEventLoopDelay>;
  profiler: Session;
};

interface PageInternals {
  _connection: {
    toImpl(page: unknown): {
      delegate: { _mainFrameSession: { _client: { send(method: string): Promise<void> } } };
    };
  };
}

/** A window's own start goes on for a while after its extension host answers. */
const SETTLE_MS = 2000;

export interface Timed {
  ms: number;
  /** The longest time for which the extension host's event loop did not turn. */
  hold: number;
}

/** The editor, with instruments in its extension host. */
export class MeasuredEditor extends EditorWindow {
  /** When set, each `observe` writes a CPU profile that is named after it. */
  profileAs?: string;
  #profiles = 0;

  /** A window in which Kube Ops has not started yet. Gives the path of its empty folder. */
  async freshWindow(settings: object = {}): Promise<string> {
    const folder = await mkdtemp(join(this.home, 'workspace-'));
    await this.openFolder(folder, {
      'kubeops.showContexts': false,
      'kubeops.attention.automatic': false,
      ...settings,
    });
    await sleep(SETTLE_MS);
    return folder;
  }

  /** Opens a file and replaces its text, which stays unsaved. */
  async replaceText(file: string, text: string): Promise<void> {
    await this.evaluate(
      async ({ window, Range, Uri }, { file, text }) => {
        const shown = await window.showTextDocument(Uri.file(file));
        await shown.edit((edit) =>
          edit.replace(new Range(0, 0, shown.document.lineCount, 0), text),
        );
      },
      { file, text },
    );
  }

  /** Until the extension host has had next to nothing to do for a moment. */
  untilIdle(): Promise<void> {
    return this.evaluate(async () => {
      for (let busyMicroseconds = Infinity; busyMicroseconds > 15_000;) {
        const before = process.cpuUsage();
        await new Promise((resolve) => setTimeout(resolve, 500));
        busyMicroseconds = process.cpuUsage(before).user;
      }
    });
  }

  /** Runs `work`, and adds the longest hold of the extension host to its result. */
  async observe<T extends object>(work: () => Promise<T>): Promise<T & { hold: number }> {
    if (this.profileAs) await this.#startProfile();
    await this.evaluate(() => {
      const { monitorEventLoopDelay } = process.getBuiltinModule('node:perf_hooks');
      (global.delays = monitorEventLoopDelay({ resolution: 4 })).enable();
      // The monitor measures from its first tick.
      return new Promise((resolve) => setTimeout(resolve, 10));
    });
    const result = await work();
    const hold = await this.evaluate(async () => {
      await new Promise((resolve) => setTimeout(resolve, 10));
      global.delays.disable();
      return global.delays.max / 1e6;
    });
    if (this.profileAs) await this.#saveProfile(this.profileAs);
    return { ...result, hold };
  }

  /**
   * Playwright has the browser send it a copy of all that the page receives, which in a flood costs
   * more than the page's own work. It has no public way to turn that off.
   */
  async untraced<T>(work: () => Promise<T>): Promise<T> {
    const { _client: session } = (this.page as unknown as PageInternals)._connection.toImpl(
      this.page,
    ).delegate._mainFrameSession;
    await session.send('Network.disable');
    return work().finally(() => session.send('Network.enable'));
  }

  /** Times a command of Kube Ops from inside the host. Of a list, only its length comes back. */
  timeCommand(id: string, args: object): Promise<Timed & { length?: number }> {
    return this.observe(() =>
      this.evaluate(
        async ({ commands }, call) => {
          const started = performance.now();
          const result = await commands.executeCommand(`kubeops.${call.id}`, call.args);
          const ms = performance.now() - started;
          return { ms, length: Array.isArray(result) ? result.length : undefined };
        },
        { id, args },
      ),
    );
  }

  /** In MB, after a full garbage collection. */
  async memory(): Promise<{ heap: number; resident: number }> {
    const heap = await this.evaluate(async () => {
      const session = new (process.getBuiltinModule('node:inspector/promises').Session)();
      session.connect();
      await session.post('HeapProfiler.collectGarbage');
      setImmediate(() => session.disconnect());
      const { heapUsed, external } = process.memoryUsage();
      return (heapUsed + external) / 1e6;
    });
    return { heap, resident: residentMemory(await this.hostPid()).now };
  }

  /** When profiling, writes a snapshot in which to look for what holds on to a leak. */
  async saveHeap(): Promise<void> {
    if (!this.profileAs) return;
    await this.evaluate(
      (_, path) => process.getBuiltinModule('node:v8').writeHeapSnapshot(path),
      await resultPath(`${this.profileAs}.heapsnapshot`),
    );
  }

  /** Shows what the window had when a scenario failed. */
  async savePicture(name: string): Promise<void> {
    await this.page.screenshot({ path: await resultPath(`bench-${name}.png`) });
  }

  #startProfile(): Promise<void> {
    return this.evaluate(async () => {
      global.profiler = new (process.getBuiltinModule('node:inspector/promises').Session)();
      global.profiler.connect();
      await global.profiler.post('Profiler.enable');
      await global.profiler.post('Profiler.start');
    });
  }

  async #saveProfile(name: string): Promise<void> {
    const { profile } = await this.evaluate(() => global.profiler.post('Profiler.stop'));
    const path = await resultPath(`${name}-${++this.#profiles}.cpuprofile`);
    await writeFile(path, JSON.stringify(profile));
  }
}

async function resultPath(name: string): Promise<string> {
  const folder = join(ROOT, 'test-results');
  await mkdir(folder, { recursive: true });
  return join(folder, name);
}
