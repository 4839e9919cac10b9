import { element } from '../shared/dom';
import type { DrawChart } from '../shared/sections';

declare global {
  interface Window {
    /** Set by `charts.js`. */
    drawChart?: DrawChart;
  }
}

const ownUrl = (document.currentScript as HTMLScriptElement).src;
let loading: Promise<unknown> | undefined;

function load(tag: HTMLElement): Promise<unknown> {
  document.head.append(tag);
  return new Promise((loaded) => tag.addEventListener('load', loaded));
}

/** Most pages have no chart, so the library is loaded with the first. */
export const drawChart: DrawChart = (chart, holder) => {
  const urlOf = (file: string) => new URL(file, ownUrl).href;
  loading ??= Promise.all([
    load(Object.assign(element('link', ''), { rel: 'stylesheet', href: urlOf('charts.css') })),
    load(Object.assign(element('script', ''), { src: urlOf('charts.js') })),
  ]);
  void loading.then(() => window.drawChart?.(chart, holder));
};
