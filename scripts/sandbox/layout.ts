import { join } from 'node:path';

/** VS Code lets requests to 127.0.0.1 and localhost bypass its proxy patch, which would hide faults. */
export const API_ADDRESS = '127.0.0.2';
export const NODES = ['node-a', 'node-b'];
export const IMAGES = ['localhost/busybox:1', 'localhost/busybox:2'] as const;

/** A slot, 1 to 9, is a set of ports and pod subnets, so that sandboxes can run side by side. */
export function addressesOf(slot: number) {
  const base = 20_000 + slot * 1000;
  return {
    apiPort: base + 443,
    etcdPort: base + 379,
    etcdPeerPort: base + 380,
    kubeletPort: (node: number) => base + 251 + node,
    podSubnet: (node: number) => `10.${230 + slot}.${node + 1}.0/24`,
  };
}

/** The files of the sandbox in `folder` that its users may need. */
export function filesOf(folder: string) {
  return {
    kubeconfig: join(folder, 'kubeconfig'),
    caCert: join(folder, 'ca.crt'),
    caKey: join(folder, 'ca.key'),
    serverCert: join(folder, 'server.crt'),
    serverKey: join(folder, 'server.key'),
    clientCert: join(folder, 'admin.crt'),
    clientKey: join(folder, 'admin.key'),
    tokenFile: join(folder, 'token'),
    auditLog: join(folder, 'audit.log'),
    controlSocket: join(folder, 'control.sock'),
    logs: join(folder, 'logs'),
  };
}
