import { amountOf } from '../../values';
import {
  ABSOLUTE_PATH,
  DNS_LABEL,
  DOWNWARD_PATH,
  format,
  LABEL_KEY,
  RELATIVE_PATH,
  SUBDOMAIN,
} from '../formats';
import type { Part, Rules } from './part';

const HIGHEST_MODE = 0o777;
const SHORTEST_TOKEN_SECONDS = 600;
const ACCESS_MODES = ['ReadWriteOnce', 'ReadOnlyMany', 'ReadWriteMany', 'ReadWriteOncePod'];
const DRIVER = format(
  'driver',
  'a domain name of up to 63 characters',
  '[A-Za-z\\d](?:[-.A-Za-z\\d]*[A-Za-z\\d])?',
  63,
);
const PROVISIONER = {
  ...LABEL_KEY,
  what: 'provisioner',
  fits: (text: string) => LABEL_KEY.fits(text.toLowerCase()),
};

const SHARED_SOURCES =
  `hostPath nfs csi iscsi fc cephfs rbd glusterfs cinder flexVolume azureDisk azureFile
  awsElasticBlockStore gcePersistentDisk vsphereVolume portworxVolume`.split(/\s+/);
const OLD_SOURCES = 'flocker quobyte photonPersistentDisk scaleIO storageos'.split(' ');
const POD_SOURCES =
  'configMap secret emptyDir persistentVolumeClaim projected downwardAPI ephemeral gitRepo'.split(
    ' ',
  );

function fileMode(part: Part, field: string): void {
  const mode = part.number(field);
  if (!(mode < 0 || mode > HIGHEST_MODE)) return;
  const octal = /^[0-7]{3}$/.test(String(mode))
    ? ` Write 0${mode}, or ${parseInt(String(mode), 8)} in JSON.`
    : '';
  part.refuse(field, `${field} must be between 0 and 0777 in octal, which is 511.${octal}`);
}

function file(item: Part): void {
  item.matches('path', RELATIVE_PATH);
  fileMode(item, 'mode');
}

function size(spec: Part, field: string): void {
  spec.needs(field);
  if (amountOf(spec.get(field)) <= 0) spec.refuse(field, 'storage must be more than 0.');
}

function access(spec: Part): void {
  spec.needs('accessModes');
  spec.among('accessModes[]', ACCESS_MODES);
  spec.matches('storageClassName', SUBDOMAIN);
  const modes = new Set(spec.texts('accessModes[]').map(({ value }) => value));
  if (modes.has('ReadWriteOncePod') && modes.size > 1)
    spec.conflict('accessModes', 'ReadWriteOncePod cannot be set together with another mode.');
}

export const STORAGE_RULES: Rules = {
  'core.v1.Volume': (volume) => {
    volume.matches('name', DNS_LABEL);
    volume.atMostOne(...POD_SOURCES, ...SHARED_SOURCES);
    for (const source of volume.parts('configMap', 'secret', 'projected', 'downwardAPI'))
      fileMode(source, 'defaultMode');
    if (amountOf(volume.get('emptyDir.sizeLimit')) < 0)
      volume.refuse('emptyDir.sizeLimit', 'sizeLimit must be 0 or more.');
  },
  'core.v1.KeyToPath': file,
  'core.v1.DownwardAPIVolumeFile': (item) => {
    file(item);
    item.exactlyOne('fieldRef', 'resourceFieldRef');
  },
  'core.v1.VolumeProjection': (source) =>
    source.atMostOne('configMap', 'secret', 'downwardAPI', 'serviceAccountToken'),
  'core.v1.ServiceAccountTokenProjection': (token) => {
    token.within('expirationSeconds', SHORTEST_TOKEN_SECONDS, 2 ** 32);
    token.matches('path', RELATIVE_PATH);
  },
  'core.v1.HostPathVolumeSource': (source) => source.matches('path', DOWNWARD_PATH),
  'core.v1.LocalVolumeSource': (source) => source.matches('path', DOWNWARD_PATH),
  'core.v1.NFSVolumeSource': (source) => source.matches('path', ABSOLUTE_PATH),
  'core.v1.CSIVolumeSource': (source) => source.matches('driver', DRIVER),
  'core.v1.PersistentVolumeClaim': (claim) => {
    if (claim.path.length === 0) {
      claim.needs('spec');
      return;
    }
    // In a StatefulSet, its name is that of a volume.
    for (const field of ['metadata.name', 'spec']) claim.doubtful.needs(field);
    claim.doubtful.matches('metadata.name', DNS_LABEL);
  },
  'core.v1.PersistentVolumeClaimSpec': (spec) => {
    // Older servers store a StatefulSet with any template of a PVC, and then cannot make its pods.
    const claim = spec.path.includes('volumeClaimTemplates') ? spec.doubtful : spec;
    access(claim);
    size(claim, 'resources.requests.storage');
  },
  'core.v1.PersistentVolumeSpec': (spec) => {
    if (spec.key !== 'spec') return;
    access(spec);
    size(spec, 'capacity.storage');
    for (const { value, path } of spec.keys('capacity'))
      if (value !== 'storage')
        spec.refuse(path, 'A volume has no capacity but storage.', { isInKey: true });
    spec.atMostOne('local', ...SHARED_SOURCES);
    if (![...SHARED_SOURCES, ...OLD_SOURCES].some((source) => spec.has(source)))
      spec.needsAny('csi', 'nfs', 'local', 'hostPath');
    if (spec.has('local')) spec.needs('nodeAffinity', 'for a local volume');
  },
  'storage.v1.StorageClass': (part) => {
    part.matches('provisioner', PROVISIONER);
    part.among('reclaimPolicy', ['Delete', 'Retain']);
  },
};
