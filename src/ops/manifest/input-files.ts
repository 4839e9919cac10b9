import { fileKey, pathWithin } from '../model';
import { inputEntriesOf } from './input';
import { layersOf } from './layers';

/** Helm reads a chart's other values files only if it is given them. */
const UNUSED_IN_CHART = /^(?:values[-.].+\.ya?ml|README\.md)$/;

/** Gives a test of whether a file is read for any of these files, folders, kustomizations and charts. */
export async function inputTestOf(paths: readonly string[]): Promise<(file: string) => boolean> {
  const files = new Set<string>();
  const charts: string[] = [];
  for await (const { type, path } of inputEntriesOf({ paths })) {
    if (type === 'file') files.add(fileKey(path));
    else if (type === 'chart') charts.push(path);
    else
      for (const file of (await layersOf(path)).flatMap((each) => each.files))
        files.add(fileKey(file));
  }
  return (file) =>
    files.has(fileKey(file)) ||
    charts.some((chart) => {
      const path = pathWithin(file, chart);
      return path !== undefined && !UNUSED_IN_CHART.test(path);
    });
}
