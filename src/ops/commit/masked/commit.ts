import {
  describeRef,
  isSecret,
  listSome,
  messagesOf,
  parseJson,
  refKey,
  SECRET_MASK,
  stringifyJson,
  toOpsError,
  type Notice,
  type OpsError,
  type Outcome,
} from '../../model';
import {
  changesOf,
  conflictsOf,
  describeConflict,
  mapChanges,
  type Change,
  type Plan,
} from '../../plan';
import { batchError } from '../outcomes';
import { isImmutableRefusal } from '../refusals';
import { dryRunChanges } from '../run';
import { isAuthored } from './fields';
import { STAND_IN, withStandIns } from './stand-ins';
import { refuseUnmasking } from './unmasking';
import { refuseWrittenMasks } from './written-masks';

const NOT_COMPARED: Notice = {
  code: 'NotCompared',
  message: 'A credential that you send counts as changed, whether or not it equals the stored one.',
};
const WITHHELD = "The server's message is hidden, because it may contain a value of the Secret.";

/**
 * Commits a plan whose author sees credentials only as masks. It stores no mask, reveals no value,
 * and gives the same answer to a right guess at one as to a wrong guess.
 */
export async function commitMasked(
  plan: Plan,
  { dryRun, signal }: { readonly dryRun?: boolean; readonly signal: AbortSignal },
  commit: (plan: Plan) => Promise<Outcome[]>,
): Promise<Outcome[]> {
  const authored = changesOf(plan).filter(isAuthored);
  const standIns = new Map<Change, Change>();
  for (const change of authored) {
    refuseWrittenMasks(change);
    refuseUnmasking(change);
    const replaced = withStandIns(change);
    if (replaced) standIns.set(change, replaced);
  }
  const keysOf = (changes: readonly Change[]) => new Set(changes.map(({ ref }) => refKey(ref)));
  const guessed = keysOf([...standIns.keys()]);
  const secrets = keysOf(authored.filter(({ ref, before }) => before && isSecret(ref)));
  const answer = (outcome: Outcome) => {
    const key = refKey(outcome.ref);
    const quiet = secrets.has(key) ? withoutWarnings(outcome) : outcome;
    return guessed.has(key) ? asChanged(quiet) : quiet;
  };
  try {
    if (!dryRun) await refuseImmutable(plan, [...standIns.values()], signal);
    const sent = dryRun ? mapChanges(plan, (change) => standIns.get(change) ?? change) : plan;
    return (await commit(sent)).map(answer);
  } catch (thrown) {
    const error = toOpsError(thrown);
    const isOfSecret = error.status && error.ref && secrets.has(refKey(error.ref));
    const message = isOfSecret ? refusalOf(error) : error.message.replaceAll(STAND_IN, SECRET_MASK);
    const note = error.ref && guessed.has(refKey(error.ref)) ? ` ${NOT_COMPARED.message}` : '';
    throw error.with({ outcomes: error.outcomes?.map(answer) }, message + note);
  }
}

/** Else a wrong guess at an immutable value would fail, and only the right one could be accepted. */
async function refuseImmutable(plan: Plan, changes: readonly Change[], signal: AbortSignal) {
  const attempts = await dryRunChanges(plan.cluster, changes, { signal });
  const refused = attempts.filter((each) => 'error' in each && isImmutableRefusal(each.error));
  const error = batchError(refused, []);
  if (error) throw error;
}

/** The version and the generation rise only if a value did differ. */
function asChanged(outcome: Outcome): Outcome {
  const { action, object } = outcome;
  if (!object) return outcome;
  const { resourceVersion, generation, ...metadata } = object.metadata;
  const text = stringifyJson({ ...object, metadata }).replaceAll(STAND_IN, SECRET_MASK);
  return {
    ...withOnly(outcome, [...outcome.notices, NOT_COMPARED]),
    action: action === 'unchanged' ? 'configured' : action,
    object: parseJson(text) as Outcome['object'],
  };
}

/**
 * A Secret's stored values are taken out of what the server says. It also repeats what was sent, such
 * as the name of an unknown field, so a mask in its words would confirm a guess.
 */
function withoutWarnings(outcome: Outcome): Outcome {
  const others = outcome.notices.filter(({ code }) => code !== 'ServerWarning');
  if (others.length === outcome.notices.length) return outcome;
  const message = `There is a warning. ${WITHHELD}`;
  return withOnly(outcome, [...others, { code: 'ServerWarning', message }]);
}

function withOnly(outcome: Outcome, notices: readonly Notice[]): Outcome {
  return { ...outcome, notices, warnings: messagesOf(notices) };
}

function refusalOf({ ref, status }: OpsError): string {
  const causes = status?.details?.causes ?? [];
  const conflicts = conflictsOf({ causes }).map(describeConflict);
  const faults = causes.map(({ field, reason }) => [field, reason].filter(Boolean).join(': '));
  const reasons = listSome(conflicts.length > 0 ? conflicts : faults.filter(Boolean));
  const subject = ref ? describeRef(ref) : 'The Secret';
  return `${subject} was refused${reasons && ` (${reasons})`}. ${WITHHELD}`;
}
