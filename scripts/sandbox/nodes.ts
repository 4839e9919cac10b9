import { access, mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { output, retry } from '../machine/processes';
import { kubectl, startDaemon } from './daemons';
import { writeImage } from './image';
import { addressesOf, filesOf, IMAGES } from './layout';

interface Node {
  name: string;
  home: string;
  socket: string;
  port: number;
  subnet: string;
}

export function describeNodes(folder: string, slot: number, names: readonly string[]): Node[] {
  const { kubeletPort, podSubnet } = addressesOf(slot);
  return names.map((name, index) => ({
    name,
    home: join(folder, name),
    socket: join(folder, name, 'cri.sock'),
    port: kubeletPort(index),
    subnet: podSubnet(index),
  }));
}

async function startRuntime(folder: string, { name, home, socket, subnet }: Node, image: string) {
  const networks = join(home, 'cni');
  const ipam = { type: 'host-local', subnet, dataDir: join(home, 'addresses') };
  const network = { cniVersion: '1.0.0', name, plugins: [{ type: 'ptp', ipam }] };
  await mkdir(networks, { recursive: true });
  await writeFile(join(networks, 'pods.conflist'), JSON.stringify(network));

  const config = join(home, 'containerd.toml');
  const lines = [
    'version = 2',
    'disabled_plugins = ["io.containerd.internal.v1.opt"]',
    '[plugins."io.containerd.grpc.v1.cri"]',
    `sandbox_image = "${IMAGES[0]}"`,
    'disable_apparmor = true',
    'restrict_oom_score_adj = true',
    'cni.bin_dir = "/usr/lib/cni"',
    `cni.conf_dir = ${JSON.stringify(networks)}`,
  ];
  await writeFile(config, lines.join('\n'));
  startDaemon(folder, `${name}-containerd`, 'containerd', {
    config,
    address: socket,
    root: join(home, 'images'),
    state: join(home, 'state'),
    'log-level': 'warn',
  });
  await retry(() => access(socket));
  await retry(() =>
    output('ctr', ['--address', socket, '--namespace=k8s.io', 'images', 'import', image]),
  );
}

function kubeletConfig(folder: string, { home, socket, port }: Node) {
  return {
    apiVersion: 'kubelet.config.k8s.io/v1beta1',
    kind: 'KubeletConfiguration',
    address: '127.0.0.1',
    port,
    healthzPort: 0,
    authentication: { x509: { clientCAFile: filesOf(folder).caCert }, webhook: { enabled: false } },
    authorization: { mode: 'AlwaysAllow' },
    containerRuntimeEndpoint: `unix://${socket}`,
    podLogsDir: join(home, 'pod-logs'),
    volumePluginDir: join(home, 'volume-plugins'),
    maxPods: 250,
    resolvConf: '',
    // The machine is not the kubelet's to manage: leave its swap, cgroups, firewall and disk alone.
    failSwapOn: false,
    cgroupsPerQOS: false,
    // Without a cgroup for the pod, a resize crashes the kubelet, and a race can start one unasked.
    featureGates: { InPlacePodVerticalScaling: false },
    enforceNodeAllocatable: [],
    makeIPTablesUtilChains: false,
    imageGCHighThresholdPercent: 100,
    evictionHard: { 'imagefs.available': '0%', 'nodefs.available': '0%' },
  };
}

async function startKubelet(folder: string, node: Node): Promise<void> {
  const { name, home } = node;
  const config = join(home, 'kubelet.json');
  await writeFile(config, JSON.stringify(kubeletConfig(folder, node)));
  startDaemon(folder, `${name}-kubelet`, 'kubelet', {
    config,
    kubeconfig: 'components.kubeconfig',
    'hostname-override': name,
    'root-dir': join(home, 'kubelet'),
    'cert-dir': join(home, 'certificates'),
    // Metrics come from the runtime. Gathering cAdvisor's too is most of an idle kubelet's work.
    'housekeeping-interval': '1m',
    // A kubelet will not report a loopback address, so we play the cloud provider that sets it.
    'cloud-provider': 'external',
  });
  await retry(() => kubectl(folder, 'wait', `node/${name}`, '--for=condition=Ready'));
  const patch = JSON.stringify({
    status: { addresses: [{ type: 'InternalIP', address: '127.0.0.1' }] },
  });
  await kubectl(folder, 'patch', `node/${name}`, '--subresource=status', '--patch', patch);
  await retry(() =>
    kubectl(folder, 'taint', 'node', name, 'node.cloudprovider.kubernetes.io/uninitialized-'),
  );
}

export async function startRuntimes(folder: string, nodes: readonly Node[]): Promise<void> {
  const image = join(folder, 'image.tar');
  await writeImage(image);
  await Promise.all(nodes.map((node) => startRuntime(folder, node, image)));
}

export async function startKubelets(folder: string, nodes: readonly Node[]): Promise<void> {
  await Promise.all(nodes.map((node) => startKubelet(folder, node)));
}
