// Windows ignores case in the name of an environment variable, but a copy of `process.env` does not.

export type Variables = Readonly<Record<string, string | undefined>>;

function keyOf(name: string): string {
  return process.platform === 'win32' ? name.toUpperCase() : name;
}

export function variableIn(env: Variables, name: string): string | undefined {
  return Object.entries(env).findLast(([each]) => keyOf(each) === keyOf(name))?.[1];
}

/** A later set's variable replaces an earlier one's. An undefined value removes it. */
export function mergeVariables(...sets: readonly Variables[]): Variables {
  const entries = sets.flatMap((set) => Object.entries(set));
  return Object.fromEntries(new Map(entries.map((entry) => [keyOf(entry[0]), entry])).values());
}
