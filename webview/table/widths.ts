import { shortenMiddle } from '../../src/ops/model/words';
import { fitColumns, type Fit, type Wish } from './fit';
import type { Cell, Line } from './protocol';

export const CHART = { width: 48, height: 14 };
const MARK_PX = 28;
const GAP_PX = 14;
const ICON_PX = 20;
const WIDEST_PX = 520;
/** How far a text may be cut, and its share of the room. */
const USUAL = { least: 72, weight: 1 };
const FAVOURED: Record<string, typeof USUAL | undefined> = {
  Name: { least: 190, weight: 2.5 },
  Status: { least: 130, weight: 1.5 },
  Message: { least: 190, weight: 3 },
};

/** Measures text by the sum of its letters, which costs no layout. */
class Ruler {
  readonly #canvas = document.createElement('canvas').getContext('2d');
  readonly #letters: (number | undefined)[] = [];

  constructor(weight: string) {
    const { fontSize, fontFamily } = getComputedStyle(document.body);
    if (this.#canvas) this.#canvas.font = `${weight} ${fontSize} ${fontFamily}`;
  }

  widthOf(text: string): number {
    let width = 0;
    for (let at = 0; at < text.length && width < WIDEST_PX; at++)
      width += this.#letters[text.charCodeAt(at)] ??= this.#measure(text.charAt(at));
    return Math.ceil(width);
  }

  /** The table's digits are all as wide as a zero. */
  #measure(letter: string): number {
    return this.#canvas?.measureText(letter.replace(/\d/, '0')).width ?? 0;
  }
}

interface Widest {
  text: number;
  /** A figure is never cut. */
  figure: number;
  chart: number;
}

/** The widths of a table's columns. What they ask for only grows, so that none twitches. */
export class Widths {
  readonly #plain = new Ruler('normal');
  readonly #bold = new Ruler('600');
  readonly #widest = new Map<string, Widest>();

  measure(columns: readonly string[], lines: readonly Line[]): void {
    for (const [index, title] of columns.entries()) {
      const widest = this.#widest.get(title) ?? { text: 0, figure: 0, chart: 0 };
      this.#widest.set(title, widest);
      for (const { cells } of lines) this.#widen(widest, cells[index] ?? '');
    }
  }

  /** The widths start with that of the health marks. */
  fit(columns: readonly string[], headings: readonly string[], room: number): Fit {
    const wishes = columns.map((title, index): Wish => {
      const { text = 0, figure = 0, chart = 0 } = this.#widest.get(title) ?? {};
      const { least, weight } = FAVOURED[title] ?? USUAL;
      const uncut = Math.max(figure, this.#bold.widthOf(headings[index] ?? title)) + GAP_PX;
      return {
        whole: Math.max(uncut, text + GAP_PX),
        least: Math.max(uncut, least),
        chart,
        weight,
      };
    });
    const fit = fitColumns(wishes, room - MARK_PX);
    return { ...fit, widths: [MARK_PX, ...fit.widths] };
  }

  /** The pods of a workload differ only at the end of their names. */
  shorten(name: string, columnWidth: number): string {
    let shown = name;
    const fits = () => this.#plain.widthOf(shown) + GAP_PX <= columnWidth;
    for (let most = name.length - 1; most > 8 && !fits(); most--) shown = shortenMiddle(name, most);
    return shown;
  }

  #widen(widest: Widest, cell: Cell): void {
    if (typeof cell === 'string') {
      widest.text = Math.max(widest.text, this.#plain.widthOf(cell));
      return;
    }
    const longest = 'since' in cell ? '000m' : 'times' in cell ? `${cell.times} (000m ago)` : '';
    const gauge = 'text' in cell ? cell : undefined;
    const width = this.#plain.widthOf(gauge?.text ?? longest) + (gauge?.isAlarming ? ICON_PX : 0);
    widest.figure = Math.max(widest.figure, width);
    if (gauge?.trend) widest.chart = CHART.width + 4;
  }
}
