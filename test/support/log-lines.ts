import { readFileSync } from 'node:fs';
import { expect } from 'vitest';
import { FilteredLog } from '../../src/pages/logs/filtered-log';
import { LineParser } from '../../src/pages/logs/parser';
import { matches, patternOf } from '../../webview/logs/pattern';

export const ERRORS = { leastLevel: 'error' };

export const search = (text, options = {}) =>
  patternOf({ text, regex: false, matchCase: false, ...options });

export const matcher = {
  match: async (pattern, texts) => texts.map((text) => matches(pattern, text)),
};

/** `path` is below `test`. */
export const linesOf = (path) =>
  readFileSync(`${import.meta.dirname}/../${path}`, 'utf8')
    .trimEnd()
    .split('\n');

/**
 * What passes a filter that was set before the steps arrived, one by one. A step is a line, a pause
 * in milliseconds, or a rule such as `{ ended: 'Exited' }`.
 */
export async function shownOf(steps, filter) {
  const parser = new LineParser({ id: 0, pod: 'a', container: 'b' });
  const log = new FilteredLog(matcher, () => {});
  await log.clear({ lines: 1000, bytes: 1e6 });
  await log.setFilter(filter);
  let time = Date.UTC(2026, 0, 2);
  for (const step of steps) {
    if (typeof step === 'number') time += step;
    else if (typeof step === 'object') await log.add([parser.mark(...Object.entries(step)[0])]);
    else await log.add([parser.line(`${new Date(time).toISOString()} ${step}`)]);
  }
  const arrived = log.shown;
  await log.setFilter({ ...filter });
  expect(log.shown).toEqual(arrived);
  return arrived.map(({ text }) => text);
}
