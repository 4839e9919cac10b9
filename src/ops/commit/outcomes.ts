import {
  count,
  describeRefOn,
  maskSecret,
  messagesOf,
  OpsError,
  type Action,
  type Notice,
  type Outcome,
} from '../model';
import { canRecreate, lostSecretValues, sortNotices, type Change } from '../plan';
import { refusedAsImmutable } from './refusals';
import { maskWritten } from './secrets';
import type { Attempt } from './write';

export function toOutcome(attempt: Attempt): Outcome {
  const { ref, before, notices = [] } = attempt.change;
  if ('error' in attempt) {
    const { code, message, status, answerLost } = attempt.error;
    const action = attempt.skipped ? 'skipped' : answerLost ? 'unknown' : 'failed';
    const isCurable = before && refusedAsImmutable(attempt).length > 0 && canRecreate(before);
    return {
      action,
      ref,
      object: null,
      ...noticing(notices),
      error: {
        code,
        message,
        causes: status?.details?.causes,
        ...(isCurable && { canRecreate: true }),
      },
    };
  }
  const { action, object, recreated, warnings, notices: later = [] } = attempt.result;
  // What an undo writes is not its author's own text.
  const mask = attempt.change.type === 'restore' ? maskSecret : maskWritten;
  return {
    action,
    // The server chooses the name when the manifest has `generateName`.
    ref: ref.name || !object ? ref : { ...ref, name: object.metadata.name },
    object: object && mask(object, beforeOf(attempt)),
    ...(recreated && { recreated }),
    ...noticing([
      ...notices,
      ...warnings.map((message): Notice => ({ code: 'ServerWarning', message })),
      ...later,
    ]),
  };
}

/** It also says what an undo could not bring back. */
export function toDryRunOutcome(attempt: Attempt): Outcome {
  const before = beforeOf(attempt);
  const outcome = { ...toOutcome(attempt), before: before && maskSecret(before) };
  // Helm keeps the values of earlier revisions itself.
  const message =
    attempt.change.type !== 'helmEffect' && lostSecretValues({ ...outcome, after: outcome.object });
  return withNotices(outcome, message ? [{ code: 'SecretLost', message }] : []);
}

function noticing(notices: readonly Notice[]) {
  return { notices, warnings: messagesOf(notices) };
}

export function withNotices(outcome: Outcome, more: readonly Notice[]): Outcome {
  return { ...outcome, ...noticing([...outcome.notices, ...more]) };
}

/** The outcomes of a dry run. Each notice goes with its object, or else with the first. */
export function toDryRunOutcomes(
  attempts: readonly Attempt[],
  notices: readonly Notice[],
): Outcome[] {
  const noticesFor = sortNotices(
    attempts.map(({ change }) => change),
    notices,
  );
  return attempts.map((attempt) =>
    withNotices(toDryRunOutcome(attempt), noticesFor(attempt.change)),
  );
}

export function beforeOf(attempt: Attempt) {
  const written = 'result' in attempt ? attempt.result.before : undefined;
  return written === undefined ? attempt.change.before : written;
}

/** The error of a batch in which something went wrong. It takes the code of the first failure. */
export function batchError(
  attempts: readonly Attempt[],
  outcomes: readonly Outcome[],
): OpsError | undefined {
  const errors = attempts.filter((attempt) => 'error' in attempt);
  const first = errors.find(({ skipped }) => !skipped) ?? errors[0];
  if (!first) return undefined;

  const { error, change, skipped } = first;
  const tally = summaryOf(attempts, outcomes);
  if (skipped) return error.with({ outcomes }, tally + error.message);
  const subject = describeRefOn(change.ref);
  const cause = error.answerLost
    ? `It is unknown whether the change to ${subject} was made. ${error.message}`
    : `${subject}: ${error.message}`;
  return error.with({ cluster: change.ref.cluster, ref: change.ref, outcomes }, tally + cause);
}

/** What goes before the cause. */
function summaryOf(attempts: readonly Attempt[], outcomes: readonly Outcome[]): string {
  const isHelmSkipped = attempts.some(
    (attempt) => attempt.change.type === 'release' && 'error' in attempt && attempt.skipped,
  );
  if (isHelmSkipped) return 'Nothing was changed. ';
  return outcomes.length > 1 ? `${describeTally(outcomes)}. ` : '';
}

/** `16 of 40 changes ended with an unknown outcome, 16 were not sent, 8 were made` */
function describeTally(outcomes: readonly Outcome[]): string {
  const amountOf = (...actions: Action[]) =>
    outcomes.filter(({ action }) => actions.includes(action)).length;
  const were = (amount: number, what: string) =>
    [amount, `${amount === 1 ? 'was' : 'were'} ${what}`] as const;
  const parts = [
    [amountOf('failed'), 'failed'] as const,
    [amountOf('unknown'), 'ended with an unknown outcome'] as const,
    were(amountOf('skipped'), 'not sent'),
    were(amountOf('created', 'configured', 'deleted'), 'made'),
  ];
  const all = ` of ${count(outcomes.length, 'change')}`;
  return parts
    .filter(([amount]) => amount > 0)
    .map(([amount, words], index) => `${amount}${index === 0 ? all : ''} ${words}`)
    .join(', ');
}

export function skip(changes: readonly Change[], error: OpsError): Attempt[] {
  return changes.map((change) => ({ change, error, skipped: true }));
}

export function notAttempted(reason: string): OpsError {
  return new OpsError('Blocked', `Not attempted: ${reason}.`);
}
