import { describe, expect, test } from 'vitest';
import { briefPodName, lastRestartOf } from '../../src/ops';
import { parseCommand, tableFor } from '../../src/pages/table/command';
import { fitColumns } from '../../webview/table/fit';
import { Lines } from '../../webview/table/lines';
import { Selection } from '../../webview/table/selection';

function tableOf(memories: Record<string, string>) {
  const lines = new Lines();
  const changed = Object.entries(memories).map(([key, memory]) => ({ key, cells: [key, memory] }));
  lines.take({ columns: ['Name', 'Memory'], changed, gone: [] });
  const selection = new Selection(lines);
  const arrange = (how = {}) => {
    lines.arrange(how);
    selection.catchUp();
    return lines.shown.map(({ key }) => key);
  };
  arrange();
  return { lines, selection, arrange, chosen: () => selection.chosen.map(({ key }) => key) };
}

test('blank cells sort last in both directions', () => {
  const { arrange } = tableOf({ a: '', b: '1Gi', c: '<none>', d: '5Mi' });
  const by = (isDescending) => arrange({ order: { column: 'Memory', isDescending } }).join('');
  expect([by(false), by(true)]).toEqual(['dbac', 'bdac']);
});

describe('the selection', () => {
  test('loses a row that the filter hides, also when that row returns', () => {
    const { selection, arrange, chosen } = tableOf({ api: '', web1: '', web2: '' });
    selection.choose(0, 'only');
    arrange({ text: 'web' });
    selection.chooseAll();
    arrange();
    expect(chosen()).toEqual(['web1', 'web2']);
  });

  test('keeps marked rows while the focus moves', () => {
    const { selection, chosen } = tableOf({ a: '', b: '', c: '', d: '' });
    for (const index of [0, 1, 2, 3]) {
      selection.choose(index, 'step');
      if (index % 2 === 0) selection.mark();
    }
    expect(chosen()).toEqual(['a', 'c']);
  });

  test('does not pass to the neighbour of a row that has gone', () => {
    const { lines, selection, arrange, chosen } = tableOf({ a: '', b: '' });
    selection.choose(0, 'only');
    lines.take({ columns: lines.columns, changed: [], gone: ['a'] });
    arrange();
    expect([selection.focused, chosen()]).toEqual(['b', []]);
  });
});

test.for([
  [500, { widths: [300, 110], hasCharts: true, overflows: false }],
  [250, { widths: [190, 60], hasCharts: false, overflows: false }],
  [100, { widths: [100, 60], hasCharts: false, overflows: true }],
])('in %i pixels, the charts go first and then the long texts', ([room, fit]) => {
  const name = { whole: 300, least: 100, chart: 0, weight: 1 };
  expect(fitColumns([name, { whole: 60, least: 60, chart: 50, weight: 1 }], room)).toEqual(fit);
});

describe('the command line', () => {
  const kinds = [
    ['Pod', 'pods', 'po'],
    ['PodTemplate', 'podtemplates'],
    ['Deployment', 'deployments', 'deploy'],
  ].map(([kind, plural, ...shortNames]) => {
    return { apiVersion: 'v1', group: '', kind, plural, shortNames, namespaced: true };
  });
  const names = { kinds, aliases: ['dev', 'prod-eu', 'prod'], namespaces: ['shop-2', 'shop'] };
  const from = { cluster: 'dev', plural: 'Services', namespaces: ['own'], text: 'old' };
  const run = (text) => tableFor(parseCommand(text), from, names);

  test.for([
    ['pods', { plural: 'Pods', namespaces: ['own'], cluster: 'dev', text: '' }],
    ['po all', { plural: 'Pods', namespaces: [] }],
    ['deploy shop', { plural: 'Deployments', namespaces: ['shop'] }],
    ['dp app=web /api', { plural: 'Deployments', labelSelector: 'app=web', text: 'api' }],
    ['ctx prod', { plural: 'Services', cluster: 'prod', clusters: undefined }],
    ['po @dev @prod-', { clusters: ['dev', 'prod-eu'] }],
  ])('%s', ([text, table]) => {
    expect(run(text)).toMatchObject(table);
  });

  test.for([
    ['cups', 'There is no kind "cups".'],
    ['po mall', 'There is no namespace "mall".'],
    ['@test', 'There is no cluster "test".'],
  ])('%s is refused', ([text, message]) => {
    expect(() => run(text)).toThrow(message);
  });
});

test('the last restart is counted from when the row was read', () => {
  const at = (cell) =>
    lastRestartOf({ columns: [{ name: 'Restarts' }], cells: [cell], readAt: 1e6 });
  expect([at('3 (5m10s ago)'), at('3')]).toEqual([690_000, undefined]);
});

test.for([
  ['web-6f4759fdfd-8hgrc', {}, Infinity, 'web-…8hgrc'],
  ['checkout-service-6f4759fdfd-8hgrc', {}, 14, 'checkout…8hgrc'],
  ['a-name-that-someone-chose', undefined, 14, 'a-name-that-someone-chose'],
])('the sidebar has room for the status of %s', ([name, controller, most, brief]) => {
  const labels = { 'pod-template-hash': '6f4759fdfd' };
  expect(briefPodName({ metadata: { name, labels }, controller }, most)).toBe(brief);
});
