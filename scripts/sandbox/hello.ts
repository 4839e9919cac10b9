import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseAllDocuments } from 'yaml';
import { ROOT } from '../machine/paths';
import { hostMounts, NODE_PREFIX } from './host-programs';
import { IMAGES } from './layout';

interface Manifest {
  readonly kind: string;
  readonly spec?: { template: { spec?: PodSpec } };
}

interface PodSpec {
  readonly volumes?: object[];
  readonly initContainers?: object[];
  readonly containers: { volumeMounts?: object[]; env?: object[] }[];
}

const read = (name: string) => readFileSync(join(ROOT, 'examples/hello', name), 'utf8');

/** The objects of `examples/hello` for the sandbox: busybox and this machine's Node stand in for its image. */
export function helloObjects(namespace: string): object[] {
  const text = read('hello.yaml').replaceAll('namespace: shop', `namespace: ${namespace}`);
  const objects = parseAllDocuments(text).map((document) => document.toJS() as Manifest);
  const { volumes, volumeMounts } = hostMounts(NODE_PREFIX);
  for (const pod of objects.flatMap(
    ({ kind, spec }) => (kind === 'Deployment' && spec?.template.spec) || [],
  )) {
    pod.volumes?.push(...volumes);
    for (const container of [...(pod.initContainers ?? []), ...pod.containers])
      Object.assign(container, { image: IMAGES[0], imagePullPolicy: 'Never' });
    for (const container of pod.containers) {
      container.volumeMounts?.push(...volumeMounts);
      container.env?.push({ name: 'PATH', value: `/bin:${NODE_PREFIX}/bin` });
    }
  }
  const data = Object.fromEntries(
    ['package.json', 'server.js', 'greet.js'].map((name) => [name, read(name)]),
  );
  const metadata = { name: 'hello-code', namespace };
  return [{ apiVersion: 'v1', kind: 'ConfigMap', metadata, data }, ...objects];
}
