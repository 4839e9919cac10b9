import type { ChildProcess } from 'node:child_process';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { ended, retry } from '../machine/processes';
import { COMPONENT_USER } from './credentials';
import { kubectl, startDaemon } from './daemons';
import { API_ADDRESS, addressesOf, filesOf } from './layout';

const AUDIT_POLICY = {
  apiVersion: 'audit.k8s.io/v1',
  kind: 'Policy',
  omitStages: ['RequestReceived'],
  rules: [{ level: 'None', users: [COMPONENT_USER, 'system:apiserver'] }, { level: 'Metadata' }],
};

export class ApiServer {
  private daemon: ChildProcess | undefined;

  constructor(
    private readonly folder: string,
    private readonly slot: number,
  ) {}

  async start(): Promise<void> {
    const { apiPort, etcdPort } = addressesOf(this.slot);
    const files = filesOf(this.folder);
    this.daemon ??= startDaemon(this.folder, 'apiserver', 'kube-apiserver', {
      'etcd-servers': `http://127.0.0.1:${etcdPort}`,
      'bind-address': API_ADDRESS,
      'secure-port': apiPort,
      'advertise-address': API_ADDRESS,
      // The reconciler would refuse to publish a loopback address.
      'endpoint-reconciler-type': 'none',
      'service-cluster-ip-range': '10.96.0.0/16',
      'tls-cert-file': files.serverCert,
      'tls-private-key-file': files.serverKey,
      'client-ca-file': files.caCert,
      'token-auth-file': 'tokens.csv',
      'authorization-mode': 'RBAC',
      'service-account-issuer': 'https://kubernetes.default.svc',
      'service-account-key-file': 'service-accounts.key',
      'service-account-signing-key-file': 'service-accounts.key',
      'kubelet-client-certificate': 'components.crt',
      'kubelet-client-key': 'components.key',
      'kubelet-preferred-address-types': 'InternalIP',
      'audit-policy-file': 'audit-policy.json',
      'audit-log-path': files.auditLog,
      // Megabytes. Readers keep an offset into the file, so it should not rotate under them.
      'audit-log-maxsize': 4000,
    });
    await retry(() => kubectl(this.folder, 'get', '--raw=/readyz'));
  }

  async stop(): Promise<void> {
    const { daemon } = this;
    if (!daemon) return;
    this.daemon = undefined;
    daemon.kill('SIGKILL');
    await ended(daemon);
  }
}

export async function startControlPlane(folder: string, slot: number): Promise<ApiServer> {
  const { etcdPort, etcdPeerPort } = addressesOf(slot);
  startDaemon(folder, 'etcd', 'etcd', {
    'data-dir': 'etcd',
    'listen-client-urls': `http://127.0.0.1:${etcdPort}`,
    'advertise-client-urls': `http://127.0.0.1:${etcdPort}`,
    'listen-peer-urls': `http://127.0.0.1:${etcdPeerPort}`,
    'unsafe-no-fsync': true,
  });
  await writeFile(join(folder, 'audit-policy.json'), JSON.stringify(AUDIT_POLICY));
  const apiServer = new ApiServer(folder, slot);
  await apiServer.start();

  const common = { kubeconfig: 'components.kubeconfig', 'leader-elect': false, 'secure-port': 0 };
  startDaemon(folder, 'scheduler', 'kube-scheduler', common);
  startDaemon(folder, 'controller-manager', 'kube-controller-manager', {
    ...common,
    'root-ca-file': filesOf(folder).caCert,
    'service-account-private-key-file': 'service-accounts.key',
    'flex-volume-plugin-dir': 'volume-plugins',
    'kube-api-qps': 200,
    'kube-api-burst': 400,
    // A busy machine must not look like a dead node.
    'node-monitor-grace-period': '10m',
  });
  return apiServer;
}
