const FACTORS: Record<string, number> = {
  n: 1e-9,
  u: 1e-6,
  m: 1e-3,
  k: 1e3,
  M: 1e6,
  G: 1e9,
  T: 1e12,
  P: 1e15,
  E: 1e18,
  Ki: 2 ** 10,
  Mi: 2 ** 20,
  Gi: 2 ** 30,
  Ti: 2 ** 40,
  Pi: 2 ** 50,
  Ei: 2 ** 60,
};

/** `250m`, `1.5Gi` or `12e6` as a number. The server has validated it. */
export function parseQuantity(quantity?: string): number {
  if (quantity === undefined) return 0;
  const [, digits, suffix = ''] = /^(.*?)([a-zA-Z]*)$/.exec(quantity) ?? [];
  return Number(digits) * (FACTORS[suffix] ?? 1);
}

/** Sums of fractions such as `100m` are not exact, and must not tip a comparison. */
export function exceeds(amount: number, most: number): boolean {
  return amount - most > 1e-6;
}

const NEARLY_FULL = 0.9;

/** Whether this share of a quota or of a node is worth a warning. */
export function isNearlyFull(share: number): boolean {
  return !exceeds(NEARLY_FULL, share);
}

/** Rounded down, as kubectl does, but not for the inexactness that makes 0.29 come to 28.999. */
export function wholePercent(share: number): number {
  return Math.floor(100 * share + 1e-9);
}

export function formatQuantity(resource: string, amount: number): string {
  if (resource === 'cpu') {
    const millis = Math.round(amount * 1000);
    return millis % 1000 === 0 ? String(millis / 1000) : `${millis}m`;
  }
  const inBytes = /^(memory|ephemeral-storage|hugepages-.*)$/.test(resource);
  const unit = inBytes
    ? ['Ti', 'Gi', 'Mi', 'Ki'].find((name) => amount >= (FACTORS[name] ?? 1))
    : undefined;
  return unit ? `${Number((amount / (FACTORS[unit] ?? 1)).toFixed(1))}${unit}` : String(amount);
}
