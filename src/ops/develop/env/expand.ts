const REFERENCE = /\$(?:\$|\(([^)]*)\))/g;

/** Fills in `$(NAME)` as the kubelet does: in one pass, with `$$` for a dollar, and an unknown name left as written. */
export function expandReferences(
  text: string,
  valueOf: (name: string) => string | undefined,
): string {
  return text.replace(REFERENCE, (whole, name: string | undefined) =>
    name === undefined ? '$' : (valueOf(name) ?? whole),
  );
}
