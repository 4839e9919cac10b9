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

function manifest(name: string, size: number): string {
  return stringify({
    apiVersion: 'bench.test/v1',
    kind: 'Schema',
    metadata: { name },
    spec: fields(size),
  });
}

/** Each run has a new window, where no code is warm. */
async function timeReading(bench: Bench, what: string, documents: string[]): Promise<Figure> {
  const { editor } = bench;
  const source = join(editor.home, 'read.yaml');
  const text = documents.join('---\n');
  await writeFile(source, text);
  const runs = await repeat(bench.runs, async () => {
    await editor.freshWindow();
    await editor.command('kubeops.listClusters', {});
    const timed = await editor.timeCommand('readManifest', { source });
    expectCount('objects', timed.length, documents.length);
    return timed;
  });
  return { what: `Read ${whole(text.length / 1000)} kB ${what}`, ...timings(runs) };
}

export const read: Scenario = async (bench) => {
  const count = bench.size(10_000);
  const many = Array.from({ length: Math.ceil(count / 10) }, (_, index) =>
    manifest(`small-${index}`, 10),
  );
  const one = manifest('large', count);
  return figureTable([
    await timeReading(bench, `in ${whole(many.length)} documents`, many),
    await timeReading(bench, 'in one document', [one]),
    await timeReading(bench, 'in one document with an anchor', [
      one.replace('spec:', 'spec: &spec'),
    ]),
  ]);
};
