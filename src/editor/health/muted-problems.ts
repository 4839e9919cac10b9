import type * as vscode from 'vscode';
import { refKey, type ExaminedProblem } from '../../ops';

const STORAGE_KEY = 'mutedProblems.v1';

type Mutable = Pick<ExaminedProblem, 'ref' | 'signature'>;

const keyOf = ({ ref }: Mutable) => `${ref.cluster} ${refKey(ref)}`;

/** A problem stays muted, also in other windows, until it is resolved or its reason changes. */
export class MutedProblems {
  constructor(private readonly storage: vscode.Memento) {}

  has(problem: Mutable): boolean {
    return this.#stored()[keyOf(problem)] === problem.signature;
  }

  async set(problem: Mutable, muted: boolean): Promise<void> {
    const { [keyOf(problem)]: earlier, ...others } = this.#stored();
    const own = muted && { [keyOf(problem)]: problem.signature };
    await this.storage.update(STORAGE_KEY, { ...others, ...own });
  }

  forgetResolved(before: readonly Mutable[], now: readonly Mutable[]): void {
    const still = new Set(now.filter((each) => this.has(each)).map(keyOf));
    for (const problem of before)
      if (this.has(problem) && !still.has(keyOf(problem))) void this.set(problem, false);
  }

  #stored(): Record<string, string> {
    return this.storage.get(STORAGE_KEY, {});
  }
}
