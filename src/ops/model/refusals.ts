// What the API server's words say about why it refused a write.

export function saysImmutable(message: string): boolean {
  return /immutable|cannot change|may not (be )?change|may not be updated|updates to .* are forbidden/i.test(
    message,
  );
}

/** A policy or a webhook has its own reasons, which may hold for a new object just as well. */
export function saysDenied(message: string): boolean {
  return /denied (the )?request/.test(message);
}
