import { isDeepStrictEqual } from 'node:util';
import { describeSteps, stepTo } from '../../fields';
import { invalidAt, locate, type Manifest, type SourceWarning } from '../../manifest';
import {
  groupBy,
  isBuiltIn,
  podSpecPath,
  stringifyJson,
  valueAt,
  withValueAt,
  type FieldPath,
  type KubeObject,
} from '../../model';

/** An item that a later one with the same key makes void. */
interface Duplicate extends SourceWarning {
  readonly list: FieldPath;
  readonly index: number;
}

interface KeyedList {
  readonly list: FieldPath;
  readonly keys: readonly string[];
}

/** Server-side apply takes each key once. A duplicate that cannot just be left out is refused. */
export async function duplicatesIn(object: KubeObject, manifest: Manifest): Promise<Duplicate[]> {
  const repeats = listsTakingDuplicates(object).flatMap(({ list, keys }) => {
    const items = itemsAt(object, list);
    const indexes = groupBy(items.keys(), (index) => stepTo(items[index], keys));
    return items.flatMap((item, index) => {
      const step = stepTo(item, keys);
      const last = indexes.get(step)?.at(-1) ?? index;
      return last === index || step === 'k:{}' ? [] : { list, items, step, index, last };
    });
  });
  if (repeats.length === 0) return [];
  const { startOf } = await locate(manifest);
  return repeats.map(({ list, items, step, index, last }) => {
    const location = startOf([...list, index]);
    const name = describeSteps([`f:${list.at(-1) ?? ''}`, step]);
    const twice = `${name} is on line ${location.line} and again on line ${startOf([...list, last]).line}`;
    const isVoid =
      list.at(-1) === 'env'
        ? !isExpandedIn(items.slice(index + 1, last + 1), valueAt(items[index], ['name']))
        : isDeepStrictEqual(items[index], items[last]);
    if (isVoid) return { list, index, location, message: `${twice}. The last one is applied.` };
    throw invalidAt(
      location,
      `${twice}, and server-side apply takes only one of them.`,
      'Merge the two items into one.',
    );
  });
}

export function withoutDuplicates(object: KubeObject, duplicates: readonly Duplicate[]) {
  return duplicates.reduceRight<unknown>(
    (rest, { list, index }) => withValueAt(rest, [...list, index], undefined),
    object,
  ) as KubeObject;
}

/** Where the field at `path` is once the duplicates are gone. Undefined if it goes with them. */
export function pathAfter(duplicates: readonly Duplicate[], path: FieldPath) {
  return duplicates.reduceRight<FieldPath | undefined>((moved, { list, index }) => {
    if (!moved || !list.every((key, depth) => String(key) === String(moved[depth]))) return moved;
    const own = Number(moved[list.length]);
    if (own === index) return undefined;
    return own > index ? moved.with(list.length, own - 1) : moved;
  }, path);
}

/** The keyed lists in which the server's validation, and so client-side apply, allows a key twice. */
function listsTakingDuplicates(object: KubeObject): KeyedList[] {
  const finalizers = { list: ['metadata', 'finalizers'], keys: [] };
  if (!isBuiltIn(object)) return [finalizers];
  const pod = podSpecPath(object);
  const containers = ['initContainers', 'containers'].flatMap((field) =>
    itemsAt(object, [...pod, field]).map((_, index) => [...pod, field, index]),
  );
  return [
    finalizers,
    { list: ['secrets'], keys: ['name'] },
    { list: [...pod, 'imagePullSecrets'], keys: ['name'] },
    { list: [...pod, 'hostAliases'], keys: ['ip'] },
    ...containers.flatMap((container) => [
      { list: [...container, 'env'], keys: ['name'] },
      { list: [...container, 'ports'], keys: ['containerPort', 'protocol'] },
    ]),
  ];
}

function itemsAt(object: KubeObject, path: FieldPath): unknown[] {
  const list = valueAt(object, path);
  return Array.isArray(list) ? list : [];
}

/** `$(NAME)` takes the value that a variable has at that point of the list. */
function isExpandedIn(variables: readonly unknown[], name: unknown): boolean {
  return stringifyJson(variables).includes(`$(${String(name)})`);
}
