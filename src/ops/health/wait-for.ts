import { getObject, requireObject, type Cluster } from '../cluster';
import {
  describeRef,
  isSecret,
  messageOf,
  OpsError,
  PATTERN_SECONDS,
  stringifyJson,
  withDeadline,
  withinSeconds,
  type KubeObject,
  type Ref,
} from '../model';
import { DELETED_MEANWHILE, goneGoal, readyGoal, expectedStatusOf, type Goal } from './goals';
import {
  conditionOf,
  conditionsOf,
  reasonIn,
  isOutdated,
  NOT_OBSERVED,
  progressing,
  ready,
  superseded,
  type Health,
} from './health';
import { compileJsonPath } from './json-path';
import { awaitGoals, type WaitOptions } from './await-goals';

export type Expectation =
  | { readonly type: 'ready' }
  | { readonly type: 'deleted' }
  | { readonly type: 'condition'; readonly condition: string; readonly status: string }
  /** With neither `value` nor `regex`, any value will do. */
  | {
      readonly type: 'jsonpath';
      readonly jsonpath: string;
      readonly value?: string;
      readonly regex?: string;
    };

const LONGEST_VALUE_SHOWN = 200;
const MET = ready('Met');

/** `to be ready`, `to have Available=True` */
export function describeWaitGoal(expectation: Expectation): string {
  const { type } = expectation;
  return type === 'ready' || type === 'deleted'
    ? `to be ${type}`
    : `to have ${describeExpected(expectation)}`;
}

/** `the condition Available=True` */
export function describeExpected(expectation: Expectation): string {
  switch (expectation.type) {
    case 'ready':
    case 'deleted':
      return expectation.type;
    case 'condition':
      return `the condition ${expectation.condition}=${expectation.status}`;
    case 'jsonpath':
      return `the expected value at ${expectation.jsonpath}`;
  }
}

/** Waits as `kubectl wait` does: the object must exist, and a `timeout` of 0 checks once. */
export async function waitFor(
  cluster: Cluster,
  ref: Ref,
  expectation: Expectation,
  options: WaitOptions & { readonly timeout: number },
): Promise<void> {
  const { timeout } = options;
  const late = () =>
    new OpsError('Timeout', `Timed out after ${timeout} s.`, { cluster: cluster.alias, ref });
  const looked = new AbortController();
  const report: WaitOptions['report'] = timeout === 0 ? () => looked.abort(late()) : options.report;
  await withDeadline(timeout || Infinity, late, options.signal, async (deadline) => {
    const signal = AbortSignal.any([deadline, looked.signal]);
    const goal = await goalOf(cluster, ref, expectation, signal);
    await awaitGoals(cluster, [goal], { signal, report, onMet: options.onMet });
  });
}

async function goalOf(
  cluster: Cluster,
  ref: Ref,
  expectation: Expectation,
  signal: AbortSignal,
): Promise<Goal> {
  if (expectation.type === 'deleted')
    return goneGoal(ref, (await getObject(cluster, ref, signal))?.metadata.uid);
  if (expectation.type === 'ready') {
    const known = await requireObject(cluster, ref, signal);
    return readyGoal(ref, known, await expectedStatusOf(cluster, ref, signal));
  }
  const test =
    expectation.type === 'condition' ? conditionTest(expectation) : valueTest(ref, expectation);
  const { uid } = (await requireObject(cluster, ref, signal)).metadata;
  return {
    ref,
    aim: describeWaitGoal(expectation),
    judge: (object) => (object && object.metadata.uid === uid ? test(object) : DELETED_MEANWHILE),
  };
}

function conditionTest({ condition: type, status }: Expectation & { type: 'condition' }) {
  return (object: KubeObject): Health => {
    const condition = conditionOf(object, type);
    if (!condition) {
      const others = conditionsOf(object)
        .map((each) => each.type)
        .join(', ');
      return progressing(`No condition ${type}${others && `, only ${others}`}`);
    }
    const isMet = condition.status.toLowerCase() === status.toLowerCase();
    const unmet = progressing(
      `${condition.type} is ${condition.status} (${reasonIn(condition, 'no reason given')})`,
    );
    if (isOutdated(object, condition)) return isMet ? NOT_OBSERVED : superseded(unmet);
    return isMet ? MET : unmet;
  };
}

function valueTest(ref: Ref, { jsonpath, value, regex }: Expectation & { type: 'jsonpath' }) {
  const valuesOf = compileJsonPath(jsonpath);
  const pattern = regex === undefined ? undefined : compileRegex(regex);
  const refuse = (problem: string) =>
    new OpsError('InvalidArgument', `In ${describeRef(ref)}, ${jsonpath} ${problem}.`, { ref });
  return (object: KubeObject): Health => {
    const values = valuesOf(object).filter((each) => each !== null);
    const [found] = values;
    if (values.length === 0) return progressing(`Nothing at ${jsonpath}`);
    if (value === undefined && !pattern) return MET;
    if (values.length > 1)
      throw refuse(`matches ${values.length} values, and only one can be compared`);
    if (typeof found === 'object')
      throw refuse('is a list or a map, which cannot be compared with a value');
    const text = (typeof found === 'string' ? found : stringifyJson(found)).trim();
    if (pattern ? pattern(text) : text === value?.trim()) return MET;
    return progressing(
      `${jsonpath} is ${isSecret(ref) ? 'something else' : JSON.stringify(text.slice(0, LONGEST_VALUE_SHOWN))}`,
    );
  };
}

function compileRegex(regex: string): (text: string) => boolean {
  const late = () => {
    const message = `"regex" takes more than the limit of ${PATTERN_SECONDS} s to match.`;
    throw new OpsError('InvalidArgument', message);
  };
  try {
    const pattern = new RegExp(regex);
    return (text) => withinSeconds(PATTERN_SECONDS, () => pattern.test(text), late);
  } catch (error) {
    throw new OpsError('InvalidArgument', `"regex" is not valid. ${messageOf(error)}.`);
  }
}
