import type { Table } from './report';
import type { Api } from './tools/api';
import type { MeasuredEditor } from './tools/host';
import type { Peers } from './tools/peers';

/** What a scenario works with. It need not remove what it makes in the cluster. */
export interface Bench {
  /** The sandbox's folder. */
  readonly sandbox: string;
  readonly vsix: string;
  readonly api: Api;
  readonly editor: MeasuredEditor;
  readonly peers: Peers;
  readonly runs: number;
  /** A full size, scaled as the user asked. */
  readonly size: (full: number) => number;
}

export type Scenario = (bench: Bench) => Promise<Table>;

/** The results of `measure`, run this many times one after another. */
export async function repeat<T>(times: number, measure: (run: number) => Promise<T>): Promise<T[]> {
  const results: T[] = [];
  for (let run = 0; run < times; run++) results.push(await measure(run));
  return results;
}

/** Makes sure that what was timed did the whole job. */
export function expectCount(what: string, found: number | undefined, wanted: number): void {
  if (found !== wanted) throw new Error(`Expected ${wanted} ${what}, and found ${found ?? 0}.`);
}
