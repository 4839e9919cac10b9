// Helm makes its own writes. Each passes through here, where it is held to the review and noted.
import { isDeepStrictEqual } from 'node:util';
import { requestJson } from '../cluster';
import { awaitOutcomes } from '../health';
import {
  deleting,
  DONE,
  forcing,
  HelmSession,
  isApply,
  jsonResponse,
  POSTPONED_ANNOTATION,
  runForReal,
  type HelmWrite,
  type RelayResponse,
} from '../helm';
import {
  CRD,
  describeRef,
  fieldConflictsIn,
  hasHttpStatus,
  isAmong,
  isHook,
  JOB,
  listSome,
  OpsError,
  POD,
  refKey,
  refOf,
  sameKind,
  stringifyJson,
  toOpsError,
  type KubeObject,
  type Ref,
} from '../model';
import {
  awaitPrerequisites,
  conflictsOf,
  isDeletion,
  patchBetween,
  reasonToSpare,
  stayingNotice,
  UNDO_MANAGER,
  withFieldsLeft,
  withFormerValues,
  type HelmEffect,
  type ReleaseChange,
} from '../plan';
import { previewEffect, resultBetween } from './helm-preview';
import { notAttempted } from './outcomes';
import { patcherAs } from './owners';
import type { Attempt, Execution, Result } from './write';

/** What has become of one object so far. */
interface Entry {
  readonly ref: Ref;
  /** As helm first found it. */
  readonly before: KubeObject | null;
  readonly result?: Result;
  readonly error?: OpsError;
}

/** One attempt for the run itself, and one for each object. It does not throw. */
export async function attemptRelease(
  change: ReleaseChange,
  effects: readonly HelmEffect[],
  execution: Execution,
): Promise<Attempt[]> {
  const { cluster } = execution;
  const signal = AbortSignal.any([execution.signal, cluster.connection.closed]);
  const session = new HelmSession(cluster, change.job, signal);
  const ledger = new Ledger(change, effects, session, execution);
  const run = {
    session,
    record: change.record,
    write: (write: HelmWrite) => ledger.write(write),
    isChange: ({ live, sent }: HelmWrite) => !isHook(sent ?? live),
  };
  try {
    await runForReal(cluster, run, signal);
  } catch (thrown) {
    const attempts = await ledger.attempts(false);
    const error = withRunningHooks(toOpsError(thrown), attempts).with({ answerLost: false });
    return [{ change, error }, ...attempts];
  }
  await Promise.all([ledger.restore(), notePostponed(change, execution)]);
  return [
    { change, result: resultBetween(change.before, change.after) },
    ...(await ledger.attempts(true)),
  ];
}

class Ledger {
  readonly #planned: ReadonlyMap<string, HelmEffect>;
  readonly #entries = new Map<string, Entry>();
  /** The UIDs of what this run has created. */
  readonly #created = new Set<string | undefined>();
  /** The UIDs of what a hook is written over, as it was not deleted. */
  readonly #spared = new Set<string | undefined>();

  constructor(
    private readonly release: ReleaseChange,
    private readonly effects: readonly HelmEffect[],
    private readonly session: HelmSession,
    private readonly execution: Execution,
  ) {
    this.#planned = new Map(effects.map((effect) => [refKey(effect.ref), effect]));
  }

  async write(write: HelmWrite): Promise<RelayResponse> {
    const { request, ref, live } = write;
    this.execution.report(describeRef(ref));
    try {
      return await (request.method === 'DELETE' && live
        ? this.#delete(write, live)
        : this.#put(write));
    } catch (thrown) {
      // Helm goes on from a CRD that exists, and from an object that has already gone.
      const isHarmless =
        toOpsError(thrown).status?.reason === 'AlreadyExists' ||
        (request.method === 'DELETE' && hasHttpStatus(thrown, 404));
      if (!isHarmless) this.#note(ref, live, () => ({ error: toOpsError(thrown) }));
      throw thrown;
    }
  }

  async #put({ request, ref, live, sent }: HelmWrite): Promise<RelayResponse> {
    const { taken = [], left = [], isLeftAlone } = this.#planned.get(refKey(ref)) ?? {};
    if (isLeftAlone && live) return jsonResponse(200, live);
    const body =
      sent && left.length > 0 ? stringifyJson(withFieldsLeft(sent, live, left)) : request.body;
    const own = { ...request, body };
    const send = this.session.send.bind(this.session);
    // A hook that was created anew would have had no other owners.
    const force = this.release.force || (live !== null && this.#spared.has(live.metadata.uid));
    const { status, object, warnings } = await send(
      force && isApply(request) ? forcing(own) : own,
    ).catch((error: unknown) => {
      const conflicts = conflictsOf({ causes: fieldConflictsIn(error) });
      const isReviewed = conflicts.every((each) => taken.some((it) => isDeepStrictEqual(it, each)));
      if (conflicts.length === 0 || !isReviewed) throw error;
      return send(forcing(own));
    });
    if (status === 201) this.#created.add(object.metadata.uid);
    const created = this.#created.has(object.metadata.uid);
    const earlier = this.#entries.get(refKey(ref))?.result;
    // Helm 4 does not wait for a deletion, and a write to what is on its way out does not save that.
    const isGoing = earlier?.action === 'deleted' && object.metadata.deletionTimestamp;
    this.#note(refOf(ref.cluster, object), live, (before) => ({
      result: isGoing
        ? earlier
        : created
          ? { action: 'created', object, warnings, before }
          : { ...resultBetween(before, object), warnings, notices: earlier?.notices },
    }));
    // Helm 4 does not wait for a new CRD, and would render at random with or without its kind.
    if (status === 201 && sameKind(ref, CRD)) {
      const outcome = { action: 'created', ref, object, notices: [], warnings: [] } as const;
      const { cluster } = this.execution;
      await awaitPrerequisites(cluster, [outcome], this.effects, request.signal).catch(
        () => undefined,
      );
    }
    return jsonResponse(status, object);
  }

  async #delete({ request, ref }: HelmWrite, live: KubeObject): Promise<RelayResponse> {
    const effect = this.#planned.get(refKey(ref));
    const { uid } = live.metadata;
    const isListed =
      effect && (isDeletion(effect) || effect.isReplaced) && effect.before?.metadata.uid === uid;
    const isOwn = this.#created.has(uid);
    if (!isOwn && (effect?.isSpared ?? this.#spared.has(uid))) return this.#spare(live);
    // Helm would wait for ever for a hook's object to go.
    if (!isListed && !isOwn && (effect?.hook ?? effect?.isReplaced))
      throw new OpsError(
        'Conflict',
        `${describeRef(ref)} was not in the review, so it was not deleted.`,
      );
    // The plan has already said why the others stay.
    if (!isOwn && !effect) return DONE;
    const checking = { ...this.execution, signal: request.signal };
    const reason = isOwn
      ? undefined
      : isListed
        ? effect.lastCheck && (await reasonToSpare(live, effect.lastCheck, checking))
        : 'it was not in the review';
    if (reason) {
      const notices = [stayingNotice(ref, reason)];
      this.#note(ref, live, () => ({
        result: { action: 'skipped', object: live, warnings: [], notices },
      }));
      return effect?.isReplaced ? this.#spare(live) : DONE;
    }
    const { warnings } = await this.session.send(deleting(request, live, false));
    this.#note(ref, live, (before) => ({
      result: { action: 'deleted', object: live, before, warnings },
    }));
    if (effect?.losesData && !isOwn) await this.#untilGone(ref, uid);
    return DONE;
  }

  #spare(live: KubeObject): RelayResponse {
    this.#spared.add(live.metadata.uid);
    this.session.hide(live);
    return DONE;
  }

  /** Else helm 4 would write the hook to the object that is going, and be left with none. */
  async #untilGone(ref: Ref, uid: string | undefined): Promise<void> {
    const { cluster, signal } = this.execution;
    const object = {
      apiVersion: ref.apiVersion,
      kind: ref.kind,
      metadata: { name: ref.name, uid },
    };
    const outcome = { action: 'deleted', ref, object, notices: [], warnings: [] } as const;
    await awaitOutcomes(cluster, [outcome], { signal }).catch(() => undefined);
  }

  #note(
    ref: Ref,
    live: KubeObject | null,
    what: (before: KubeObject | null) => Partial<Entry>,
  ): void {
    const entry = this.#entries.get(refKey(ref)) ?? { ref, before: live };
    this.#entries.set(refKey(ref), { ...entry, error: undefined, ...what(entry.before) });
  }

  /** Puts back the values that an undone run had written over. */
  async restore(): Promise<void> {
    const restoring = this.effects.map(async ({ ref, restored, before }) => {
      const key = refKey(ref);
      const live = this.#entries.get(key)?.result?.object ?? this.session.seen.get(key) ?? before;
      if (!restored || !live) return;
      await patcherAs(
        UNDO_MANAGER,
        ref,
        this.execution,
      )(live, (latest) => patchBetween(latest, withFormerValues(latest, restored))).then(
        ({ object }) =>
          this.#note(ref, live, (first) => ({ result: resultBetween(first, object) })),
        (error: unknown) => this.#note(ref, live, () => ({ error: toOpsError(error) })),
      );
    });
    await Promise.all(restoring);
  }

  async attempts(hasFinished: boolean): Promise<Attempt[]> {
    const { redactor } = this.session;
    const unplanned = [...this.#entries]
      .filter(([key]) => !this.#planned.has(key))
      .map(([, { ref, before }]): HelmEffect => ({
        type: 'helmEffect',
        ref,
        before,
        after: null,
        warnings: [],
      }));
    const attempts = [...this.effects, ...unplanned].map(async (planned): Promise<Attempt[]> => {
      // What the dry run could not check, the real run has.
      const change = {
        ...planned,
        notices: planned.notices?.filter(({ code }) => !ONLY_BEFOREHAND.includes(code)),
      };
      const { result, error } = this.#entries.get(refKey(change.ref)) ?? {};
      if (!result && !error) return this.#unwritten(change, hasFinished);
      // One write of an object may last, as that of a hook does, and a later one fail.
      return [
        ...(result
          ? [{ change, result: { ...result, warnings: await redactor.texts(result.warnings) } }]
          : []),
        ...(error ? [{ change, error: await redactor.error(error) }] : []),
      ];
    });
    return (await Promise.all(attempts)).flat();
  }

  #unwritten(change: HelmEffect, hasFinished: boolean): Attempt[] {
    const seen = this.session.seen.get(refKey(change.ref));
    if (
      !hasFinished &&
      (!seen || change.hook || previewEffect({ ...change, conflicts: [] }).action !== 'unchanged')
    )
      return [{ change, error: notAttempted('helm stopped first'), skipped: true }];
    if (isDeletion(change)) return [{ change, result: resultBetween(null, null) }];
    // An object with a random name has another one in the real run.
    return seen ? [{ change, result: resultBetween(seen, seen) }] : [];
  }
}

const ONLY_BEFOREHAND = ['Unchecked', 'Hook'];

/** Stopping helm does not stop what it has started. */
function withRunningHooks(error: OpsError, attempts: readonly Attempt[]): OpsError {
  const started = attempts.flatMap((attempt) => {
    const { action, object = null } = 'result' in attempt ? attempt.result : {};
    const { ref } = attempt.change;
    return action === 'created' && isHook(object) && isAmong(ref, [JOB, POD])
      ? describeRef(ref)
      : [];
  });
  if (started.length === 0) return error;
  const news = `Helm started ${listSome(started)} for a hook, which may still be running.`;
  return error.with({ hint: error.hint ? `${error.hint} ${news}` : news });
}

/** If this fails, those objects stay for good, as the unticked ones do. */
async function notePostponed(
  { after, postponed, record }: ReleaseChange,
  { cluster, signal }: Execution,
) {
  if (!after || postponed.length === 0) return;
  await requestJson(cluster.connection.transport, {
    method: 'PATCH',
    path: record.path,
    headers: { 'content-type': 'application/merge-patch+json' },
    body: { metadata: { annotations: { [POSTPONED_ANNOTATION]: stringifyJson(postponed) } } },
    signal,
  }).catch(() => undefined);
}
