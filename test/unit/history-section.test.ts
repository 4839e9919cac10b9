import { expect, test } from 'vitest';
import { DEPLOYMENT } from '../../src/ops';
import { NoPrometheus } from '../../src/ops/metrics';
import { historySection } from '../../src/ops/reports/history';
import { deployment } from '../support/manifests';

const ref = { cluster: 'dev', ...DEPLOYMENT, namespace: 'shop', name: 'web' };
const web = deployment('web', { container: { resources: { limits: { memory: '256Mi' } } } });
const series = Object.entries({ cpu: 0.1, memory: 100 * 2 ** 20 }).map(([metric, value]) => ({
  ...{ metric, pod: '', container: 'main' },
  points: Array.from({ length: 300 }, (_, index) => [index * 300, value]),
}));
const entry = (source, seconds, more = {}) => ({
  ...{ source, summary: source, ...more },
  time: new Date(seconds * 1000).toISOString(),
});

function blockOf(type, timeline) {
  const latest = { range: [1000, 4600], highest: series, average: series, basis: series, timeline };
  return historySection(ref, web, 3600, { latest })[0].blocks.find((each) => each.type === type);
}

test('rollouts, restarts and own changes within the range are marked', () => {
  const timeline = ['revision', 'container', 'journal', 'event'].map((each) => entry(each, 2000));
  const { marks } = blockOf('chart', [...timeline, entry('revision', 999)]).chart;
  expect(marks.map(({ kind }) => kind)).toEqual(['rollout', 'restart', 'change']);
});

test.for([
  ['main', '256Mi', '320Mi'],
  ['main', '64Mi', '115Mi'],
  ['sidecar', '256Mi', '115Mi'],
])('after %s was killed at %s, the suggested limit is %s', ([container, limit, memory]) => {
  const { rows } = blockOf('table', [entry('container', 2000, { killedAt: { container, limit } })]);
  expect(rows[0].at(-1).action.args).toMatchObject({ container: 'main', limits: { memory } });
});

test('without Prometheus there is a section only if one was passed over', () => {
  const shown = (passedOver) =>
    historySection(ref, web, 3600, { problem: new NoPrometheus({ alias: 'dev' }, passedOver) });
  expect(shown([])).toEqual([]);
  expect(JSON.stringify(shown(['It is silent.']))).toContain('It is silent.');
});
