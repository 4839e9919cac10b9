import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { sectionsAsText } from '../../src/ops/reports';
import { fields, note, otherFields, section, table } from '../../src/ops/reports/layout';
import { PageHistory } from '../../src/pages/panels/history';

const linesOf = (blocks) => sectionsAsText(section('', blocks)).trimEnd().split('\n');

describe('sections as text', () => {
  test('text from the cluster stays on its own line', () => {
    expect(linesOf(table(['A', 'B'], [['one\nHealth: ready', '\x1b[31mred']]))).toEqual([
      'A                  B',
      'one Health: ready  red',
    ]);
    expect(linesOf(fields([['Labels', 'a', 'b'], ['None']]))).toEqual(['Labels:  a', '         b']);
    expect(linesOf([{ type: 'code', text: 'a:\nHealth: ready' }])).toEqual([
      '  a:',
      '  Health: ready',
    ]);
  });

  test('wrapping loses no word', () => {
    const words = fc.array(fc.stringMatching(/^[a-z.]{1,130}$/, { size: 'medium' }));
    fc.assert(
      fc.property(words, (each) => linesOf(note(each.join(' '))).join(' ') === each.join(' ')),
      { seed: 1 },
    );
  });

  test('a field that no kind knows gets a label, and keeps its false, its zero and its depth', () => {
    const spec = { podCIDRs: ['a', 'b'], dnsPolicy: 0, paused: false, empty: {}, x: { y: [1] } };
    expect(linesOf(fields(otherFields({ ...spec, known: 1 }, 'known')))).toEqual([
      'Pod CIDRs:   a, b',
      'DNS policy:  0',
      'Paused:      false',
      expect.stringMatching(/^X: {11}"?y"?:$/),
      expect.stringMatching(/^ {13,}- 1$/),
    ]);
  });
});

test("a page's history drops what was ahead when a link is followed, and a repeated visit", () => {
  const history = new PageHistory('a');
  expect(['b', 'b', 'c'].map((place) => history.visit(place))).toEqual([true, false, true]);
  expect([history.go(-1), history.current.place, history.canGo(1)]).toEqual([true, 'b', true]);
  history.visit('d');
  expect(history.go(1)).toBe(false);
  expect([history.go(-1), history.go(-1), history.go(-1)]).toEqual([true, true, false]);
  expect(history.current.place).toBe('a');
});
