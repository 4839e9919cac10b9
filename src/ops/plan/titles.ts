import { count, describeRef, type Ref } from '../model';

/** What a plan's title calls its objects: `Pod shop/web`, `3 Pod objects` or `3 objects`. */
export function describeAll(refs: readonly Ref[]): string {
  const [first] = refs;
  if (first && refs.length === 1) return describeRef(first);
  const oneKind = first && refs.every(({ kind }) => kind === first.kind);
  return count(refs.length, oneKind ? `${first.kind} object` : 'object');
}
