// A bundle of its own, which `load-charts.ts` loads.
import uPlot from 'uplot';
import { formatQuantity } from '../../src/ops/model/quantity';
import type { ChartMark, TimeChart } from '../../src/ops/reports/sections';
import { element } from '../shared/dom';

const HEIGHT = 150;
const DAY = 86_400;
/** A pause of this many steps is a time without figures, which a line must not bridge. */
const GAP_STEPS = 1.5;
const STEPS = {
  cores: [0.001, 0.01, 0.1, 1, 10, 100].flatMap((power) => [power, 2 * power, 5 * power]),
  bytes: Array.from({ length: 32 }, (_, index) => 2 ** (10 + index)),
};
/** Each kind has a shape as well as a colour. */
const MARKS: Record<ChartMark['kind'], { readonly sign: string; readonly name: string }> = {
  rollout: { sign: '▲', name: 'Rollout' },
  restart: { sign: '✕', name: 'Restart' },
  change: { sign: '◆', name: 'Your change' },
};

interface Drawn {
  readonly chart: TimeChart;
  readonly plot: uPlot;
}

const drawn = new Map<HTMLElement, Drawn>();

const sizes = new ResizeObserver((entries) => {
  for (const { target } of entries) {
    const holder = target as HTMLElement;
    if (holder.isConnected) drawn.get(holder)?.plot.setSize(sizeOf(holder));
    else forget(holder);
  }
});

// A canvas does not follow the theme's variables, which the editor sets on the root.
new MutationObserver(() => {
  for (const [holder, { chart }] of [...drawn]) draw(chart, holder);
}).observe(document.documentElement, { attributeFilter: ['style'] });

window.drawChart = (chart, holder) => {
  if (JSON.stringify(chart) !== JSON.stringify(drawn.get(holder)?.chart)) draw(chart, holder);
};

const sizeOf = ({ clientWidth: width }: HTMLElement) => ({ width, height: HEIGHT });

function forget(holder: HTMLElement): void {
  drawn.get(holder)?.plot.destroy();
  drawn.delete(holder);
  sizes.unobserve(holder);
}

function draw(chart: TimeChart, holder: HTMLElement): void {
  forget(holder);
  if (!holder.isConnected) return;
  const { title, unit, range, series, levels, marks } = chart;
  const style = getComputedStyle(holder);
  const colour = (name: string) => style.getPropertyValue(`--${name}`);
  const format = (value: number) => formatQuantity(unit === 'cores' ? 'cpu' : 'memory', value);
  const axis: uPlot.Axis = {
    stroke: colour('label'),
    font: `11px ${style.fontFamily}`,
    grid: { stroke: colour('grid'), width: 1 },
    ticks: { show: false },
  };
  const data = aligned(chart);
  const readout = element('span', 'readout');
  const peak = Math.max(0, ...(series[0]?.points ?? []).map(([, value]) => value));
  const readAt = (index: number | null | undefined) => {
    const [time, ...values] = data.map((column) => column[index ?? -1]);
    const known = values.flatMap((value) => (typeof value === 'number' ? format(value) : []));
    readout.textContent = time ? `${moment(time)} ${known.join(' / ')}` : `peak ${format(peak)}`;
  };
  readAt(undefined);
  const top = 1.08 * Math.max(peak, ...levels.map(({ value }) => value)) || 1;

  holder.replaceChildren(element('div', 'caption', element('h3', '', title), readout));
  const options: uPlot.Options = {
    ...sizeOf(holder),
    padding: [14, 16, 0, 0],
    legend: { show: false },
    cursor: { y: false, drag: { x: false }, sync: { key: 'history', setSeries: false } },
    scales: {
      x: { range: [...range] },
      y: { range: [0, top] },
    },
    axes: [
      { ...axis, size: 24, space: 70, grid: { show: false }, values: timeLabels },
      { ...axis, size: 52, space: 26, incrs: STEPS[unit], values: (_, all) => all.map(format) },
    ],
    series: [
      {},
      ...series.map((_, index) => ({
        stroke: colour(`series-${index}`),
        width: 1.5,
        points: { show: data[0].length < 3 },
      })),
    ],
    hooks: {
      setCursor: [({ cursor }) => readAt(cursor.idx)],
    },
  };
  const plot = new uPlot(options, data, holder);
  plot.under.append(...levels.map((level) => drawLevel(level, top)));
  plot.over.append(...marks.map((mark) => drawMark(mark, range)));
  holder.append(drawLegend(chart, format));
  holder.role = 'group';
  holder.ariaLabel = `Chart of ${title}`;
  drawn.set(holder, { chart, plot });
  sizes.observe(holder);
}

/** The series on the times of the first, with a null wherever it pauses. */
function aligned({ series }: TimeChart): uPlot.AlignedData {
  const known = series[0]?.points.map(([time]) => time) ?? [];
  const step = Math.min(...known.map((time, index) => (known[index + 1] ?? Infinity) - time));
  const times = known.flatMap((time, index) =>
    (known[index + 1] ?? time) - time > GAP_STEPS * step ? [time, time + step] : time,
  );
  const columns = series.map(({ points }) => {
    const values = new Map(points);
    return times.map((time) => values.get(time) ?? null);
  });
  return [times, ...columns];
}

const DATE = { month: 'short', day: 'numeric' } as const;
const TIME = { hour: '2-digit', minute: '2-digit', hourCycle: 'h23' } as const;

const moment = (time: number, parts: Intl.DateTimeFormatOptions = { ...DATE, ...TIME }) =>
  new Date(time * 1000).toLocaleString('en-US', parts);

const timeLabels: uPlot.Axis.DynamicValues = (_plot, times, _axis, _space, step) =>
  times.map((time) => {
    const isMidnight = moment(time, TIME) === '00:00';
    return moment(time, step >= DAY || isMidnight ? DATE : TIME);
  });

function drawLevel({ value, tone }: TimeChart['levels'][number], top: number): HTMLElement {
  const line = element('div', `level ${tone ?? ''}`);
  line.style.bottom = `${(100 * value) / top}%`;
  return line;
}

function drawMark({ kind, time, label }: ChartMark, [from, to]: TimeChart['range']): HTMLElement {
  const mark = element('div', `mark ${kind}`, element('span', '', MARKS[kind].sign));
  mark.style.left = `${100 * Math.min(1, (time - from) / (to - from))}%`;
  mark.role = 'img';
  mark.title = `${moment(time)}: ${label}`;
  return mark;
}

function drawLegend({ series, levels, marks }: TimeChart, format: (value: number) => string) {
  const entry = (look: string, text: string, sign = '') =>
    element('span', '', element('i', look, sign), text);
  const kinds = new Set(marks.map(({ kind }) => kind));
  return element(
    'div',
    'legend',
    ...series.map(({ label }, index) => entry(`series-${index}`, label)),
    ...levels.map(({ label, value, tone }) =>
      entry(`level ${tone ?? ''}`, `${label} ${format(value)}`),
    ),
    ...[...kinds].map((kind) => entry(kind, MARKS[kind].name, MARKS[kind].sign)),
  );
}
