// The runner of test/editor/host, which runs inside the extension host. The bundler also puts it
// in place of `vitest`, so the shared helpers, `useNamespace` among them, work there unchanged.
import { writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { inspect } from 'node:util';

const TIME_LIMIT_SECONDS = 120;

type Step = () => unknown;
type Body = (context: { onTestFinished: (step: Step) => void }) => unknown;

export interface HostResult {
  file: string;
  name: string;
  milliseconds: number;
  failure?: string;
}

const declared = { tests: [] as [string, Body][], before: [] as Step[], after: [] as Step[] };

export function test(name: string, body: Body): void {
  declared.tests.push([name, body]);
}

export function beforeAll(step: Step): void {
  declared.before.push(step);
}

export function afterAll(step: Step): void {
  declared.after.unshift(step);
}

/** Gives the first failure among `steps`, in words. */
async function attempt(steps: Step[]): Promise<string | undefined> {
  const overdue = async () => {
    await sleep(TIME_LIMIT_SECONDS * 1000, undefined, { ref: false });
    throw new Error(`Not done after ${TIME_LIMIT_SECONDS} s.`);
  };
  try {
    for (const step of steps) await Promise.race([step(), overdue()]);
  } catch (error) {
    return inspect(error, { depth: 5 });
  }
}

async function runFile(file: string, load: Step): Promise<HostResult[]> {
  Object.assign(declared, { tests: [], before: [], after: [] });
  const results: HostResult[] = [];
  const setUp = (await attempt([load])) ?? (await attempt(declared.before));
  for (const [name, body] of setUp ? [] : declared.tests) {
    const started = Date.now();
    const cleanUps: Step[] = [];
    const failure = await attempt([
      () => body({ onTestFinished: (step) => cleanUps.unshift(step) }),
    ]);
    const cleanUp = await attempt(cleanUps);
    results.push({ file, name, milliseconds: Date.now() - started, failure: failure ?? cleanUp });
  }
  const tearDown = await attempt(declared.after);
  const failure = setUp ?? tearDown;
  return failure ? [...results, { file, name: 'its hooks', milliseconds: 0, failure }] : results;
}

export async function runFiles(files: Record<string, Step>, report: string): Promise<void> {
  const results: HostResult[] = [];
  for (const [file, load] of Object.entries(files)) results.push(...(await runFile(file, load)));
  writeFileSync(report, JSON.stringify(results));
}
