import { writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { ROOT } from '../machine/paths';
import { output } from '../machine/processes';
import { HELMS, installBundle, KUBERNETES, programOf } from '../machine/programs';
import { helloObjects } from './hello';

export const EXAMPLES = join(ROOT, 'examples');
export const KUBECTL = programOf(KUBERNETES, 'kubectl');

/** Installs the newest helm, for the example chart, and gives its path. */
export async function installHelm(): Promise<string> {
  const helm = HELMS.at(-1);
  if (!helm) throw new Error('No version of helm is pinned.');
  await installBundle(helm);
  return programOf(helm, 'helm');
}

/** Runs the examples in the namespace `shop` of the sandbox whose kubeconfig this is. */
export async function applyExamples(kubeconfig: string): Promise<void> {
  // Under the extension's own manager name, so that its first apply meets no conflict.
  const apply = [
    `--kubeconfig=${kubeconfig}`,
    '--cache-dir=',
    'apply',
    '--server-side',
    '--field-manager=kubeops',
  ];
  const hello = join(dirname(kubeconfig), 'hello.json');
  const items = helloObjects('shop');
  await writeFile(hello, JSON.stringify({ apiVersion: 'v1', kind: 'List', items }));
  for (const source of ['k8s/namespace.yaml', 'k8s', 'broken', hello])
    await output(KUBECTL, [...apply, '--filename', source], EXAMPLES);
}
