import { relative } from 'node:path';
import { isWithinFolder } from '../model';
import { inputEntriesOf } from './input';
import { layersOf } from './layers';

/** Helm reads a chart's other values files only if it is given them. */
const UNUSED_IN_CHART = /^(?:values[-.].+\.ya?ml|README\.md)$/;

/** Gives a test of whether a file is read for any of these files, folders, kustomizations and charts. */
export async function inputTestOf(paths: readonly string[]): Promise<(file: string) => boolean> {
  const files = new Set<string>();
  const charts: string[] = [];
  for await (const { type, path } of inputEntriesOf({ paths })) {
    if (type === 'file') files.add(path);
    else if (type === 'chart') charts.push(path);
    else for (const file of (await layersOf(path)).flatMap((each) => each.files)) files.add(file);
  }
  return (file) =>
    files.has(file) ||
    charts.some(
      (chart) => isWithinFolder(file, chart) && !UNUSED_IN_CHART.test(relative(chart, file)),
    );
}
