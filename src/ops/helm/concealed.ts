import type { Cluster } from '../cluster';
import { hiderOf, isRecord, isSecret, leavesOf, SECRET_MASK, type KubeObject } from '../model';
import type { ReleaseRecord } from './record';
import { objectsOfRelease } from './releases';

/** A shorter value is mostly a port or a user's name, and is left to the masks that go by its name. */
const SHORTEST_CONCEALED = 7;

function textsIn({ data, stringData }: KubeObject): string[] {
  const decoded = leavesOf(data).map((value) => Buffer.from(value, 'base64').toString());
  return [...decoded, ...leavesOf(stringData)];
}

/**
 * A release's values and notes, without what the chart has put into a Secret. That tells a credential
 * whatever its name is.
 */
export async function concealedParts(cluster: Cluster, record: ReleaseRecord, signal: AbortSignal) {
  const manifest = [record, ...(record.hooks ?? [])].map((each) => each.manifest).join('\n---\n');
  const objects = await objectsOfRelease(cluster, { ...record, manifest }, signal);
  const secrets = objects.filter(isSecret).flatMap(textsIn);
  const all = secrets.join('\n');
  const concealed: string[] = [];
  const conceal = (value: unknown): unknown => {
    if (Array.isArray(value)) return value.map(conceal);
    if (isRecord(value))
      return Object.fromEntries(Object.entries(value).map(([key, each]) => [key, conceal(each)]));
    const [text = ''] = leavesOf(value);
    // A chart may take a value that is encoded already.
    const forms = [text, Buffer.from(text, 'base64').toString()];
    if (!forms.some((form) => form.length >= SHORTEST_CONCEALED && all.includes(form)))
      return value;
    concealed.push(text);
    return SECRET_MASK;
  };
  const values = conceal(record.config ?? {});
  const { notes: written = '' } = record.info;
  const hidden = [...secrets, ...concealed].filter(({ length }) => length >= SHORTEST_CONCEALED);
  const notes = hiderOf(hidden, [written])(written);
  return { values, notes, isMasked: concealed.length > 0 || notes !== written };
}
