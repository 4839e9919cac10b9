import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { figureTable, timings, whole, type Figure } from '../report';
import { expectCount, repeat, type Bench, type Scenario } from '../scenario';

/** About 100 bytes each, as in the schema of a large operator's CustomResourceDefinition. */
function fields(count: number) {
  const field = (index: number) => ({
    type: 'string',
    description: `What field ${index} is for.`,
    maxLength: 63,
  });
  return Object.fromEntries(
    Array.from({ length: count }, (_, index) => [`field${index}`, field(index)]),
  );
}

function object(name: string, size: number) {
  return { apiVersion: 'bench.test/v1', kind: 'Schema', metadata: { name }, spec: fields(size) };
}

interface Reading {
  readonly what: string;
  readonly text: string;
  readonly objects: number;
  readonly lines?: [number, number];
}

/** Each run has a new window, where no code is warm. */
async function timeReading(bench: Bench, { what, text, objects, lines }: Reading): Promise<Figure> {
  const { editor } = bench;
  const source = join(editor.home, 'read.yaml');
  await writeFile(source, text);
  const runs = await repeat(bench.runs, async () => {
    await editor.freshWindow();
    await editor.command('kubeops.listClusters', {});
    const timed = await editor.timeCommand('readManifest', { source, lines });
    expectCount('objects', timed.length, objects);
    return timed;
  });
  return { what: `Read ${whole(text.length / 1000)} kB ${what}`, ...timings(runs) };
}

export const read: Scenario = async (bench) => {
  const count = bench.size(10_000);
  const items = Array.from({ length: Math.ceil(count / 10) }, (_, index) =>
    object(`small-${index}`, 10),
  );
  const one = stringify(object('large', count));
  return figureTable([
    await timeReading(bench, {
      what: `in ${whole(items.length)} documents`,
      text: items.map((item) => stringify(item)).join('---\n'),
      objects: items.length,
    }),
    await timeReading(bench, { what: 'in one document', text: one, objects: 1 }),
    await timeReading(bench, {
      what: 'in one document with an anchor',
      text: one.replace('spec:', 'spec: &spec'),
      objects: 1,
    }),
    await timeReading(bench, {
      what: 'in one List, and find the item at a line',
      text: stringify({ apiVersion: 'v1', kind: 'List', items }),
      objects: 1,
      lines: [5, 5],
    }),
  ]);
};
