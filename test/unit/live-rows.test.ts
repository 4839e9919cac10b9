import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { LiveRows } from '../../src/tree/live-rows';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());
const pass = (ms: number) => vi.advanceTimersByTimeAsync(ms);

/** Children that the test sets. `open` counts the branches that follow them. */
function source(nodes?) {
  const listeners = new Set<() => void>();
  return {
    get open() {
      return listeners.size;
    },
    set(next) {
      nodes = next;
      for (const changed of listeners) changed();
    },
    expand: (changed) => {
      listeners.add(changed);
      return { children: () => nodes, dispose: () => listeners.delete(changed) };
    },
  };
}

const node = (key, rest = {}) => ({ key, label: key, ...rest });
const keysOf = (entries) => entries.map((entry) => entry.node.key);

function treeOf(top) {
  const drawn = [];
  const redraw = (stale) => drawn.push(stale ? keysOf(stale) : 'all');
  return { drawn, rows: new LiveRows('view', top.expand, { redraw, loading: node('loading') }) };
}

/** A tree whose one row, `parent`, is expanded over `below`. */
async function expandedOver(below) {
  const top = source([node('parent', { expand: below.expand })]);
  const tree = treeOf(top);
  const [parent] = await tree.rows.childrenOf();
  tree.rows.setVisible(parent, true);
  const children = await tree.rows.childrenOf(parent);
  await pass(1000);
  return { ...tree, top, parent, children };
}

test('a row is not redrawn while the editor takes in its children', async () => {
  const below = source();
  const top = source([node('parent', { expand: below.expand })]);
  const { rows, drawn } = treeOf(top);
  const [parent] = await rows.childrenOf();
  const asked = rows.childrenOf(parent);
  top.set([node('parent', { expand: below.expand, description: '1' })]);
  await pass(500);
  below.set([node('a')]);
  expect([keysOf(await asked), drawn]).toEqual([['a'], []]);
  await pass(1000);
  expect(drawn).toEqual([['parent']]);
});

test('rows that come while the editor takes in their siblings are drawn afterwards', async () => {
  const below = source([node('a')]);
  const { rows, drawn } = treeOf(source([node('parent', { expand: below.expand })]));
  const [parent] = await rows.childrenOf();
  await pass(1000);
  await rows.childrenOf(parent);
  below.set([node('a'), node('b')]);
  await pass(100);
  expect(drawn).toEqual([]);
  await pass(500);
  expect(drawn).toEqual([['parent']]);
});

test('a redraw that the editor has dropped is sent once more', async () => {
  const below = source([node('a')]);
  const { drawn } = await expandedOver(below);
  below.set([node('b')]);
  await pass(10_000);
  expect(drawn).toEqual([['parent'], ['parent']]);
});

test('follows nothing until it is asked for children, and nothing once it is disposed', async () => {
  const below = source([node('a')]);
  const top = source([node('parent', { expand: below.expand })]);
  const { rows } = treeOf(top);
  expect(top.open).toBe(0);
  const [parent] = await rows.childrenOf();
  expect([top.open, below.open]).toEqual([1, 0]);
  await rows.childrenOf(parent);
  await rows.childrenOf(parent);
  expect(below.open).toBe(1);
  rows.dispose();
  expect([top.open, below.open]).toEqual([0, 0]);
});

test('draws a row that looks different, its parent when rows come or move, and else nothing', async () => {
  const below = source([node('a'), node('b')]);
  const { rows, drawn, parent, children } = await expandedOver(below);
  for (const next of [
    [node('a'), node('b')],
    [node('a'), node('b', { description: 'new' })],
    [node('b'), node('a')],
  ]) {
    below.set(next);
    await pass(500);
    await rows.childrenOf(parent);
    await pass(1000);
  }
  expect(drawn).toEqual([['b'], ['parent']]);
  expect((await rows.childrenOf(parent))[1]).toBe(children[0]);
});

test("a flood of changes is drawn slower than VS Code's debounce, and ends on the last", async () => {
  const below = source([node('a')]);
  const { drawn, children } = await expandedOver(below);
  for (let ms = 1; ms <= 1000; ms++) {
    below.set([node('a', { description: String(ms) })]);
    await pass(1);
  }
  expect(drawn).toHaveLength(5);
  await pass(1000);
  expect(children[0].node.description).toBe('1000');
  expect(vi.getTimerCount()).toBe(0);
});

test('waits for children that come soon, and stands in for those that do not', async () => {
  const quick = source();
  const coming = treeOf(quick).rows.childrenOf();
  quick.set([node('a')]);
  expect(keysOf(await coming)).toEqual(['a']);

  const slow = source();
  const { rows, drawn } = treeOf(slow);
  const late = rows.childrenOf();
  await pass(1000);
  expect(keysOf(await late)).toEqual(['loading']);
  slow.set([node('a')]);
  await pass(500);
  expect([drawn, keysOf(await rows.childrenOf())]).toEqual([['all'], ['a']]);
});

test('a collapsed row is followed a little longer, and for good if it is opened again', async () => {
  const below = source([node('a')]);
  const { rows, parent } = await expandedOver(below);
  rows.setVisible(parent, false);
  await pass(9000);
  rows.setVisible(parent, true);
  await pass(60_000);
  expect([below.open, rows.isExpanded(parent)]).toEqual([1, true]);
  rows.setVisible(parent, false);
  await pass(10_000);
  expect([below.open, rows.isExpanded(parent)]).toEqual([0, false]);
});

test('a row that has gone is not followed again, even if the editor asks for its children', async () => {
  const below = source([node('a')]);
  const { rows, top, parent } = await expandedOver(below);
  top.set([]);
  await pass(1);
  expect([await rows.childrenOf(parent), below.open]).toEqual([[], 0]);
});

test("a new version of a row's branch replaces the old", async () => {
  const [old, fresh] = [source([node('old')]), source([node('fresh')])];
  const { rows, top, parent, drawn } = await expandedOver(old);
  top.set([node('parent', { expand: fresh.expand, branchVersion: '2' })]);
  await pass(1);
  expect([drawn, old.open]).toEqual([[['parent']], 0]);
  expect(keysOf(await rows.childrenOf(parent))).toEqual(['fresh']);
});

test('finds a row below children that are slow to come, and gives up when told to', async () => {
  const below = source();
  const { rows } = treeOf(source([node('parent', { expand: below.expand })]));
  const stop = new AbortController();
  const abandoned = rows.find(['parent', 'a'], stop.signal);
  const { signal } = new AbortController();
  const finding = rows.find(['parent', 'a'], signal);
  stop.abort();
  await pass(5000);
  expect(await abandoned).toBeUndefined();
  below.set([node('a')]);
  expect((await finding).id).toBe('/view/parent/a');
  expect(await rows.find(['parent', 'absent'], signal)).toBeUndefined();
});

test('a row that is filtered or reloaded while it loads still gets children', async () => {
  const [before, after] = [source(), source([node('a')])];
  const top = source([node('parent', { expand: before.expand })]);
  const { rows } = treeOf(top);
  const [parent] = await rows.childrenOf();
  const asked = rows.childrenOf(parent);
  top.set([node('parent', { expand: after.expand, branchVersion: 'filtered' })]);
  await pass(1000);
  expect(keysOf(await asked)).toEqual(['a']);
});
