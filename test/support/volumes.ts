import { onTestFinished } from 'vitest';
import { tempFolder, type Files } from './files';
import { claim } from './manifests';
import { kubectl, uniqueName } from '.';

/** A bound PVC with these files, which are in a folder of the test's own. It gives that folder. */
export async function boundClaim(ns, name: string, files: Files, mode = 'ReadWriteOnce') {
  const path = tempFolder(files);
  const volumeName = uniqueName('volume');
  const shared = { accessModes: [mode], storageClassName: '' };
  const claimRef = { namespace: ns.name, name };
  await kubectl.create({
    apiVersion: 'v1',
    kind: 'PersistentVolume',
    metadata: { name: volumeName },
    spec: { ...shared, capacity: { storage: '1Mi' }, hostPath: { path }, claimRef },
  });
  onTestFinished(async () => void (await kubectl('delete', 'pv', volumeName, '--wait=false')));
  await ns.kubectl.create(claim(name, { ...shared, volumeName }));
  await ns.kubectl('wait', `pvc/${name}`, '--for=jsonpath={.status.phase}=Bound', '--timeout=60s');
  return path;
}

/** Options for `pod`, which mount a PVC at `/data`. */
export function mounting(claimName: string, mount: object = {}) {
  return {
    container: { volumeMounts: [{ name: 'data', mountPath: '/data', ...mount }] },
    spec: { volumes: [{ name: 'data', persistentVolumeClaim: { claimName } }] },
  };
}
