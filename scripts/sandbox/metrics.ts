// Stands in for metrics-server, which cannot be installed here: an aggregated API that answers
// with what the kubelets measure. The API server has checked the caller's rights by then.
import { once } from 'node:events';
import { readFile, writeFile } from 'node:fs/promises';
import type { IncomingMessage } from 'node:http';
import { Agent, createServer, get } from 'node:https';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { retry } from '../machine/processes';
import { kubectl } from './daemons';
import { API_ADDRESS, addressesOf, filesOf } from './layout';

const [GROUP, VERSION] = ['metrics.k8s.io', 'v1beta1'];
const API_VERSION = `${GROUP}/${VERSION}`;
const SERVICE = { namespace: 'kube-system', name: 'metrics' };
const KINDS = { pods: 'PodMetrics', nodes: 'NodeMetrics' };
const ROUTE = /^(?:\/namespaces\/([^/]+))?\/(pods|nodes)(?:\/([^/]+))?$/;
/** How often a kubelet works out a rate. */
const WINDOW = '10s';
/** A summary costs a kubelet a call to its runtime for each container. */
const SUMMARY_KEPT_MS = 2000;

interface Stats {
  cpu?: { time: string; usageNanoCores?: number };
  memory?: { workingSetBytes?: number };
}

interface Summary {
  node: Stats & { nodeName: string };
  pods: { podRef: { uid: string }; containers: (Stats & { name: string })[] | null }[];
}

interface Listed {
  items?: { metadata: { name: string; namespace?: string; uid: string; labels?: object } }[];
}

type Answer = readonly [status: number, body: object];
type Read = (url: string) => Promise<Answer>;

function usageOf({ cpu, memory }: Stats) {
  if (cpu?.usageNanoCores === undefined || !memory?.workingSetBytes) return undefined;
  return {
    cpu: `${cpu.usageNanoCores}n`,
    memory: `${Math.round(memory.workingSetBytes / 1024)}Ki`,
  };
}

/** Undefined until the kubelet has figures for all of it. */
function figuresOf(plural: string, summaries: Summary[], name: string, uid: string) {
  if (plural === 'nodes') {
    const node = summaries.find(({ node }) => node.nodeName === name)?.node;
    const usage = node && usageOf(node);
    return usage && { timestamp: node.cpu?.time, usage };
  }
  const pod = summaries.flatMap(({ pods }) => pods).find(({ podRef }) => podRef.uid === uid);
  const containers = (pod?.containers ?? []).map((each) => ({ ...each, usage: usageOf(each) }));
  if (!containers[0] || containers.some(({ usage }) => !usage)) return undefined;
  return {
    timestamp: containers[0].cpu?.time,
    containers: containers.map(({ name, usage }) => ({ name, usage })),
  };
}

function failure(code: number, reason: string, message: string): Answer {
  return [code, { apiVersion: 'v1', kind: 'Status', status: 'Failure', code, reason, message }];
}

function resourceList(): Answer {
  const resources = Object.entries(KINDS).map(([name, kind]) => ({
    name,
    kind,
    singularName: '',
    namespaced: name === 'pods',
    verbs: ['get', 'list'],
  }));
  return [200, { apiVersion: 'v1', kind: 'APIResourceList', groupVersion: API_VERSION, resources }];
}

function createAdapter(read: Read, slot: number, nodes: number): (url: URL) => Promise<Answer> {
  const { apiPort, kubeletPort } = addressesOf(slot);
  let kept: { until: number; summaries: Promise<Summary[]> } | undefined;
  const summaryOf = async (node: number) => {
    const kubelet = `https://127.0.0.1:${kubeletPort(node)}`;
    const [, body] = await read(`${kubelet}/stats/summary?only_cpu_and_memory=true`);
    return body as Summary;
  };
  const summaries = () => {
    if (!kept || kept.until < Date.now()) {
      const summaries = Promise.all(Array.from({ length: nodes }, (_, node) => summaryOf(node)));
      kept = { until: Date.now() + SUMMARY_KEPT_MS, summaries };
    }
    return kept.summaries;
  };

  return async ({ pathname, searchParams }) => {
    const path = pathname.replace(`/apis/${API_VERSION}`, '');
    if (path === '') return resourceList();
    const [, namespace, plural, name] = ROUTE.exec(path) ?? [];
    if (plural !== 'pods' && plural !== 'nodes')
      return failure(404, 'NotFound', 'the server could not find the requested resource');
    const fields = [
      searchParams.get('fieldSelector'),
      name && `metadata.name=${name}`,
      namespace && `metadata.namespace=${namespace}`,
      plural === 'pods' && 'status.phase=Running,spec.nodeName!=',
    ];
    const query = new URLSearchParams({
      labelSelector: searchParams.get('labelSelector') ?? '',
      fieldSelector: fields.filter(Boolean).join(),
      resourceVersion: '0',
    });
    const [[status, listed], measured] = await Promise.all([
      read(`https://${API_ADDRESS}:${apiPort}/api/v1/${plural}?${query.toString()}`),
      summaries(),
    ]);
    if (status !== 200) return [status, listed];
    const type = { apiVersion: API_VERSION, kind: KINDS[plural] };
    const items = ((listed as Listed).items ?? []).flatMap(({ metadata }) => {
      const { name, namespace, labels, uid } = metadata;
      const figures = figuresOf(plural, measured, name, uid);
      return figures ? { metadata: { name, namespace, labels }, window: WINDOW, ...figures } : [];
    });
    if (!name) return [200, { ...type, kind: `${type.kind}List`, metadata: {}, items }];
    return items[0]
      ? [200, { ...type, ...items[0] }]
      : failure(404, 'NotFound', `${plural}.${GROUP} "${name}" not found`);
  };
}

/** Endpoints refuse a loopback address, but the aggregator follows an external name. */
function registration(port: number): object {
  const service = { type: 'ExternalName', externalName: 'localhost' };
  const api = {
    group: GROUP,
    version: VERSION,
    groupPriorityMinimum: 100,
    versionPriority: 100,
    insecureSkipTLSVerify: true,
    service: { ...SERVICE, port },
  };
  const items = [
    { apiVersion: 'v1', kind: 'Service', metadata: SERVICE, spec: service },
    {
      apiVersion: 'apiregistration.k8s.io/v1',
      kind: 'APIService',
      metadata: { name: `${VERSION}.${GROUP}` },
      spec: api,
    },
  ];
  return { apiVersion: 'v1', kind: 'List', items };
}

/** Serves `metrics.k8s.io` in the sandbox of `folder`, for as long as this process lives. */
export async function startMetrics(folder: string, slot: number, nodes: number): Promise<void> {
  const { serverCert, serverKey } = filesOf(folder);
  const agent = new Agent({
    cert: await readFile(join(folder, 'components.crt')),
    key: await readFile(join(folder, 'components.key')),
    // A kubelet signs its own certificate.
    rejectUnauthorized: false,
  });
  const answer = createAdapter(
    async (url) => {
      const [response] = (await once(get(url, { agent }), 'response')) as [IncomingMessage];
      return [response.statusCode ?? 502, (await json(response)) as object];
    },
    slot,
    nodes,
  );
  const identity = { cert: await readFile(serverCert), key: await readFile(serverKey) };
  const server = createServer(identity, (request, response) => {
    void answer(new URL(request.url ?? '', 'https://localhost'))
      .catch((error: unknown) => failure(503, 'ServiceUnavailable', String(error)))
      .then(([status, body]) => {
        response.writeHead(status, { 'content-type': 'application/json' });
        response.end(JSON.stringify(body));
      });
  });
  // Closing an idle connection could cross the aggregator's next check, and fail it.
  server.keepAliveTimeout = 0;
  await once(server.listen(0, '127.0.0.1'), 'listening');

  const file = join(folder, 'metrics.json');
  await writeFile(file, JSON.stringify(registration((server.address() as AddressInfo).port)));
  await kubectl(folder, 'apply', '--server-side', '--filename', file);
  await retry(() => kubectl(folder, 'get', `--raw=/apis/${API_VERSION}`));
}
