import { count } from '../../src/ops/model/words';
import { element, icon } from '../shared/dom';
import type { Warning } from './protocol';

const MOST_UNFOLDED = 8;

export function warningsOf(warnings: readonly Warning[]): HTMLElement[] {
  const lines = warnings.map(({ severity, text }) => {
    const mark = element('span', '', icon(severity));
    mark.role = 'img';
    mark.ariaLabel = severity;
    return element('p', `notice ${severity}`, mark, element('span', '', text));
  });
  const rest = lines.splice(MOST_UNFOLDED);
  if (rest.length === 0) return lines;
  return [
    ...lines,
    element('details', '', element('summary', '', count(rest.length, 'more warning')), ...rest),
  ];
}
