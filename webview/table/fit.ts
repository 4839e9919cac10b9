/** What a column asks for, in pixels. */
export interface Wish {
  /** For its heading and its widest cell. */
  readonly whole: number;
  /** Narrower than this, it would say nothing. */
  readonly least: number;
  /** For its charts, beside `whole`. */
  readonly chart: number;
  /** Its share of the room, when several columns have to be cut. */
  readonly weight: number;
}

export interface Fit {
  readonly widths: readonly number[];
  readonly hasCharts: boolean;
  /** Even so, the table has to scroll sideways. */
  readonly overflows: boolean;
}

const sum = (widths: readonly number[]) => widths.reduce((total, each) => total + each, 0);

/** The charts go first. Then the widest texts are cut, so that short ones stay whole. */
export function fitColumns(wishes: readonly Wish[], room: number): Fit {
  const generous = wishes.map(({ whole, chart }) => whole + chart);
  if (sum(generous) <= room) return { widths: generous, hasCharts: true, overflows: false };
  const cutAt = (limit: number) =>
    wishes.map(({ whole, least, weight }) =>
      Math.min(whole, Math.max(least, Math.floor(limit * weight))),
    );
  let [fits, exceeds] = [0, room];
  while (exceeds - fits > 1) {
    const limit = Math.floor((fits + exceeds) / 2);
    if (sum(cutAt(limit)) <= room) fits = limit;
    else exceeds = limit;
  }
  const widths = cutAt(fits);
  return { widths, hasCharts: false, overflows: sum(widths) > room };
}
