import { isDeepStrictEqual } from 'node:util';
import { requireObject, type Cluster } from '../../cluster';
import { mergeThreeWay } from '../../fields';
import {
  describeRef,
  isRecord,
  isSecret,
  LAST_APPLIED,
  listSome,
  OpsError,
  valueAt,
  withoutServerFields,
  withValueAt,
  type KubeObject,
  type Notice,
  type Ref,
} from '../../model';
import { bundledShape } from '../../schema';
import type { Plan } from '../plan';
import { planOne } from '../single';
import { entriesOf, restoreSecret, withEntry } from './data';

/** The versions that an edit is judged against. */
interface EditBase {
  /** The version that was edited. It is unknown if the editor kept the text and the extension's storage was lost. */
  readonly base?: KubeObject;
  /** A version that the user has compared with theirs, and chose to write over where they clash. */
  readonly overruled?: KubeObject;
}

export interface EditPlan {
  readonly plan: Plan;
  /** The user's version, which is the base of any further edit to the same text. */
  readonly mine: KubeObject;
}

/** Writes an edited object. Changes that others made since stay, and a clash is a `Conflict`. */
export async function planEdit(
  cluster: Cluster,
  ref: Ref,
  edited: unknown,
  versions: EditBase,
  signal: AbortSignal,
): Promise<EditPlan> {
  const object = requireSameObject(ref, edited);
  const live = await requireObject(cluster, ref, signal);
  const current = object.metadata.resourceVersion === live.metadata.resourceVersion;
  const base = versions.base ?? versions.overruled ?? (current ? live : undefined);
  if (!base) throw unknownBase(ref);
  const mine = withLastAppliedOf(base, isSecret(ref) ? restoreSecret(object, base, live) : object);
  return planMerge(
    cluster,
    ref,
    { ...versions, base, mine, live },
    { title: `Save ${describeRef(ref)}`, notices: [] },
    signal,
  );
}

/** A live document leaves that annotation out, so its absence is no edit. */
function withLastAppliedOf(base: KubeObject, edited: KubeObject): KubeObject {
  // The server names the fault of annotations that are no map.
  if (!isRecord(edited.metadata.annotations ?? {})) return edited;
  const path = ['metadata', 'annotations', LAST_APPLIED];
  return withValueAt(edited, path, valueAt(edited, path) ?? valueAt(base, path)) as KubeObject;
}

/** Writes one key of a Secret or ConfigMap. */
export async function planKeyEdit(
  cluster: Cluster,
  ref: Ref,
  key: string,
  value: Buffer,
  versions: EditBase,
  signal: AbortSignal,
): Promise<EditPlan> {
  const live = await requireObject(cluster, ref, signal);
  const base = versions.base ?? versions.overruled;
  if (!base) throw unknownBase(ref);
  const mine = withEntry(base, key, value);
  // An editor that ends every file with a line break would change a password without a word.
  const gainedBreak =
    entriesOf(base).get(key)?.includes('\n') === false &&
    value.indexOf('\n') === value.length - 1 &&
    value.length > 0;
  const message = `${key} now ends in a line break, which it did not before.`;
  const notices: Notice[] = gainedBreak ? [{ code: 'LineBreakAdded', ref, message }] : [];
  return planMerge(
    cluster,
    ref,
    { ...versions, base, mine, live },
    { title: `Save ${key} of ${describeRef(ref)}`, notices },
    signal,
  );
}

/** `version` with the changes that lead from `from` to `to`. If any is unknown, `to` stands for it. */
export function rebaseVersion(
  version: KubeObject | undefined,
  from: KubeObject | undefined,
  to: KubeObject | undefined,
): KubeObject | undefined {
  if (!version || !from || !to || version === from) return to;
  return mergeThreeWay(from, to, version, bundledShape(from, to)).value as KubeObject;
}

interface Versions extends EditBase {
  readonly base: KubeObject;
  readonly mine: KubeObject;
  readonly live: KubeObject;
}

async function planMerge(
  cluster: Cluster,
  ref: Ref,
  { base, mine, live, overruled }: Versions,
  { title, notices }: { title: string; notices: Notice[] },
  signal: AbortSignal,
): Promise<EditPlan> {
  // Without a subresource of its own, `status` is a field like any other.
  const statusIsApart = (await cluster.discovery.require(ref, signal)).subresources.includes(
    'status',
  );
  const content = (object: KubeObject) => contentOf(object, statusIsApart);
  const from = overruled ?? base;
  const shape = bundledShape(live, base);
  const wanted = mergeThreeWay(content(base), content(mine), content(from), shape).value;
  const edit = { from, wanted, statusIsApart };
  const editedStatus =
    statusIsApart &&
    mine.status !== undefined &&
    mine.metadata.resourceVersion === base.metadata.resourceVersion &&
    !isDeepStrictEqual(mine.status, base.status);
  const ignored: Notice[] = editedStatus
    ? [
        {
          code: 'StatusLeftOut',
          ref,
          path: ['status'],
          message: 'The change to status was left out: its controller writes that.',
        },
      ]
    : [];
  const change = {
    type: 'replace',
    ref,
    before: live,
    object: editOver(live, ref, edit),
    rebase: { type: 'edit', edit },
    notices: [...notices, ...ignored],
  } as const;
  return {
    plan: planOne(cluster, 'edit', title, change),
    mine: { ...mine, metadata: { ...mine.metadata, uid: from.metadata.uid } },
  };
}

/** An edit that leads from one version to the content that is wanted. */
export interface MergingEdit {
  readonly from: KubeObject;
  readonly wanted: unknown;
  readonly statusIsApart: boolean;
}

export function editOver(theirs: KubeObject, ref: Ref, edit: MergingEdit): KubeObject {
  const { from, wanted, statusIsApart } = edit;
  const { uid, resourceVersion } = theirs.metadata;
  if (uid !== from.metadata.uid)
    throw clash(ref, `${describeRef(ref)} was deleted and created again`);
  const [base, current] = [contentOf(from, statusIsApart), contentOf(theirs, statusIsApart)];
  const { value, clashes } = mergeThreeWay(base, wanted, current, bundledShape(theirs, from));
  if (clashes.length > 0)
    throw clash(ref, `Someone else changed ${listSome(clashes)} of ${describeRef(ref)}`);
  const merged = value as KubeObject;
  return { ...merged, metadata: { ...merged.metadata, uid, resourceVersion } };
}

function contentOf(object: KubeObject, statusIsApart: boolean) {
  const hasStatus = !statusIsApart && object.status !== undefined;
  return { ...withoutServerFields(object), ...(hasStatus && { status: object.status }) };
}

function requireSameObject(ref: Ref, edited: unknown): KubeObject {
  if (!isRecord(edited) || !isRecord(edited.metadata)) {
    throw new OpsError(
      'InvalidManifest',
      `The text must be one object with metadata: ${describeRef(ref)}.`,
    );
  }
  const { name, namespace } = edited.metadata;
  const identity = [
    ['apiVersion', edited.apiVersion, ref.apiVersion],
    ['kind', edited.kind, ref.kind],
    ['metadata.name', name, ref.name],
    ['metadata.namespace', namespace, ref.namespace],
  ] as const;
  for (const [field, given, expected] of identity) {
    if (given === expected) continue;
    throw new OpsError(
      'InvalidManifest',
      `${field} must stay ${expected ?? 'absent'}: this document is ${describeRef(ref)}.`,
      {
        hint: 'To make another object, copy the text into a new file and apply that.',
      },
    );
  }
  return edited as KubeObject;
}

function clash(ref: Ref, what: string): OpsError {
  return new OpsError('Conflict', `${what} while you were editing it.`, {
    cluster: ref.cluster,
    ref,
  });
}

function unknownBase(ref: Ref): OpsError {
  return clash(ref, `Someone else may have changed ${describeRef(ref)}`);
}
