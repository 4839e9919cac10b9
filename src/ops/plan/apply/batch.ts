import { isDeepStrictEqual } from 'node:util';
import { describeLocation, invalidField, locate, type ResolvedManifest } from '../../manifest';
import { describeRef, OpsError, refKey } from '../../model';

/** Each object once. One that is written twice in different ways is refused: one would be lost. */
export async function distinctObjects(
  batch: readonly ResolvedManifest[],
): Promise<ResolvedManifest[]> {
  if (batch.length === 0) throw new OpsError('InvalidManifest', 'The input contains no objects.');
  const distinct = new Map<string, ResolvedManifest>();
  for (const entry of batch) {
    const { ref, object, manifest } = entry;
    if (!ref.name) {
      throw await invalidField(
        manifest,
        ['metadata', 'generateName'],
        `This ${ref.kind} has generateName and no name, so it can only be created.`,
        'Use "Kube Ops: Create", or give it a name.',
      );
    }
    const twin = distinct.get(refKey(ref)) ?? entry;
    distinct.set(refKey(ref), twin);
    if (isDeepStrictEqual(twin.object, object)) continue;
    const other = describeLocation((await locate(twin.manifest)).startOf());
    throw await invalidField(
      manifest,
      [],
      `${describeRef(ref)} is also at ${other}, with other content.`,
    );
  }
  return [...distinct.values()];
}
