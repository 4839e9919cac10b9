import { invalidField, isBase64, type ResolvedManifest } from '../../manifest';
import {
  COUNTING_ANNOTATIONS,
  hasMarks,
  isRecord,
  isSecret,
  generatedJobFields,
  LAST_APPLIED,
  MARK_PATHS,
  sameKind,
  SERVICE,
  valueAt,
  withoutServerFields,
  withValueAt,
  type FieldPath,
  type KubeObject,
} from '../../model';

/** What the server and its controllers put into an object, and so into a copy of one. */
const BOOKKEEPING: FieldPath[] = [
  ['metadata', 'selfLink'],
  ['metadata', 'deletionTimestamp'],
  ['metadata', 'deletionGracePeriodSeconds'],
  ...[LAST_APPLIED, ...COUNTING_ANNOTATIONS].map((key) => ['metadata', 'annotations', key]),
];

/** What to apply for a manifest, which may be a copy of `kubectl get -o yaml`. */
export async function desiredObject(
  resolved: ResolvedManifest,
  live: KubeObject | null,
  hasStatusSubresource: boolean,
): Promise<KubeObject> {
  const { object } = resolved;
  const { uid } = object.metadata;
  const allocated = uid && uid !== live?.metadata.uid ? allocatedFields(object) : [];
  const marks = hasMarks(object) ? MARK_PATHS : [];
  const bare = [...BOOKKEEPING, ...marks, ...allocated, ...computedFields(object)].reduce<unknown>(
    (rest, path) => withValueAt(rest, path, undefined),
    withoutServerFields(object),
  ) as KubeObject;
  // Without the subresource, a status is a field like any other.
  if (!hasStatusSubresource && object.status !== undefined) bare.status = object.status;
  if (!isSecret(bare)) return bare;
  await checkData(resolved);
  return withEncodedData(bare);
}

/** What a controller works out from the rest of the object, and would overwrite at once. */
function computedFields(object: KubeObject): FieldPath[] {
  return object.kind === 'ClusterRole' && object.aggregationRule ? [['rules']] : [];
}

/** What the server gave to the object that was copied, and would refuse for another. */
function allocatedFields(object: KubeObject): FieldPath[] {
  if (sameKind(object, SERVICE) && valueAt(object, ['spec', 'clusterIP']) !== 'None') {
    return [
      ['spec', 'clusterIP'],
      ['spec', 'clusterIPs'],
    ];
  }
  return generatedJobFields(object);
}

/** The server's error message would quote the value. */
async function checkData({ object, manifest }: ResolvedManifest): Promise<void> {
  for (const field of ['stringData', 'data']) {
    const values = object[field] ?? {};
    if (!isRecord(values)) throw await invalidField(manifest, [field], `${field} must be a map.`);
    for (const [key, text] of Object.entries(values)) {
      const refuse = (rule: string) =>
        invalidField(manifest, [field, key], `${field}.${key} must be ${rule}.`);
      if (text === null) continue;
      if (typeof text !== 'string') throw await refuse('text. Put it in quotes');
      if (field === 'data' && !isBase64(text))
        throw await refuse('base64. Plain text goes under stringData');
    }
  }
}

/** The server records no owner for what `stringData` puts into `data`, so a removed key would stay. */
export function withEncodedData(secret: KubeObject): KubeObject {
  const entriesOf = (field: 'data' | 'stringData') =>
    Object.entries((secret[field] ?? {}) as Record<string, string | null>);
  const plain = entriesOf('stringData').map(
    ([key, text]) => [key, text && Buffer.from(text).toString('base64')] as const,
  );
  const encoded = entriesOf('data');
  // A null must not hide a value that the other map gives.
  const entries = [...plain, ...encoded, ...plain.filter(([, text]) => text !== null)];
  const { stringData, ...rest } = secret;
  return entries.length > 0 ? { ...rest, data: Object.fromEntries(entries) } : rest;
}
