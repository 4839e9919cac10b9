import {
  isKind,
  JOB,
  JOB_LABELS,
  PVC,
  SERVICE,
  type Job,
  type KubeObject,
  type PersistentVolumeClaim,
  type Service,
} from '../../model';

const WITH_NODE_PORTS = ['NodePort', 'LoadBalancer'];

/** Adds what the server chose for `live` and a manifest rarely repeats, so that a replacement keeps it. */
export function keepAssigned(object: KubeObject, live: KubeObject): KubeObject {
  if (isKind(object, SERVICE) && isKind(live, SERVICE)) return keepAddresses(object, live);
  if (isKind(object, PVC) && isKind(live, PVC)) return keepVolume(object, live);
  if (isKind(object, JOB) && isKind(live, JOB)) return keepSelector(object, live);
  return object;
}

/** The server keeps the cluster IP by itself, but a node port only while its name stays the same. */
function keepAddresses(service: Service, live: Service): Service {
  const { spec } = service;
  if (!Array.isArray(spec?.ports) || !WITH_NODE_PORTS.includes(spec.type ?? '')) return service;
  const claimed = new Set(spec.ports.map(({ nodePort }) => nodePort));
  const names = new Set(spec.ports.map(({ name }) => name));
  const renamed = live.spec?.ports?.filter(
    ({ name, nodePort }) => !names.has(name) && !claimed.has(nodePort),
  );
  const ports = spec.ports.map((port) => {
    if (live.spec?.ports?.some(({ name }) => name === port.name)) return port;
    const same = renamed?.find(
      (old) => old.port === port.port && old.protocol === (port.protocol ?? 'TCP'),
    );
    return { ...port, nodePort: port.nodePort ?? same?.nodePort };
  });
  return { ...service, spec: { ...spec, ports } };
}

function keepVolume(
  pvc: PersistentVolumeClaim,
  live: PersistentVolumeClaim,
): PersistentVolumeClaim {
  const { volumeName, storageClassName } = live.spec ?? {};
  const binding = Object.entries(live.metadata.annotations ?? {}).filter(([key]) =>
    /^(pv|volume(\.beta)?)\.kubernetes\.io\//.test(key),
  );
  const annotations = { ...Object.fromEntries(binding), ...pvc.metadata.annotations };
  const finalizers = pvc.metadata.finalizers ?? live.metadata.finalizers;
  return {
    ...pvc,
    metadata: { ...pvc.metadata, annotations, finalizers },
    spec: { volumeName, storageClassName, ...pvc.spec },
  };
}

function keepSelector(job: Job, live: Job): Job {
  if (!job.spec?.template || job.spec.selector || !live.spec) return job;
  const { template } = job.spec;
  const generated = Object.entries(live.spec.template.metadata?.labels ?? {}).filter(([key]) =>
    JOB_LABELS.includes(key),
  );
  const labels = { ...Object.fromEntries(generated), ...template.metadata?.labels };
  return {
    ...job,
    spec: {
      ...job.spec,
      selector: live.spec.selector,
      template: { ...template, metadata: { ...template.metadata, labels } },
    },
  };
}
