import { answersTo } from '../../editor/ui/answers';
import { ask, pick, separator } from '../../editor/ui/prompts';
import { conditionsOf, describeRef, OpsError, requireObject, type Expectation } from '../../ops';
import {
  askable,
  flag,
  group,
  optional,
  scalarAsText,
  text,
  type Call,
  type Param,
  type Target,
} from '../framework';

const expected = group({
  deleted: flag('deleted', 'Wait until it is gone.'),
  condition: optional('condition', text, 'Wait for this condition, such as `Available`.'),
  status: optional(
    'status',
    scalarAsText,
    'The status that `condition` must have. Default: `True`.',
  ),
  jsonpath: optional('jsonpath', text, 'Wait for a value at this path, written as for kubectl.'),
  value: optional('value', scalarAsText, 'The value that `jsonpath` must have.'),
  regex: optional('regex', text, 'A pattern that the value at `jsonpath` must match.'),
});

export function expectationParam(target: Param<Target>): Param<Expectation> {
  return askable<Expectation>({
    args: expected.args,
    given: fromArguments,
    ask: async (call) => askExpectation(call, await call.value(target)),
    otherwise: () => ({ type: 'ready' }),
  });
}

async function fromArguments(call: Call): Promise<Expectation | undefined> {
  const { deleted, condition, status, jsonpath, value, regex } = await call.value(expected);
  const refuse = (problem: string) => new OpsError('InvalidArgument', problem);
  if ([deleted, condition, jsonpath].filter(Boolean).length > 1)
    throw refuse('Give only one of "deleted", "condition" and "jsonpath".');
  if (status !== undefined && !condition) throw refuse('"status" needs "condition".');
  if ((value ?? regex) !== undefined && !jsonpath)
    throw refuse('"value" and "regex" need "jsonpath".');
  if (value !== undefined && regex) throw refuse('Give only one of "value" and "regex".');

  if (condition) return { type: 'condition', condition, status: status ?? 'True' };
  if (jsonpath) return { type: 'jsonpath', jsonpath, value, regex };
  return deleted ? { type: 'deleted' } : undefined;
}

async function askExpectation(call: Call, { cluster, ref }: Target): Promise<Expectation> {
  const title = `${call.title} ${describeRef(ref)} on ${cluster.alias}`;
  const choice = (
    label: string,
    value: Expectation | (() => Promise<Expectation>),
    description?: string,
  ) => ({ label, value, description });
  const load = async (signal: AbortSignal) => [
    choice('Is Ready', { type: 'ready' }),
    choice('Is Deleted', { type: 'deleted' }),
    choice('Has a Value…', () => askValue(title), 'at a JSONPath'),
    separator('Conditions'),
    ...conditionsOf(await requireObject(cluster, ref, signal)).map(({ type, status: now }) => {
      const status = now === 'True' ? 'False' : 'True';
      return choice(
        `${type} Is ${status}`,
        { type: 'condition', condition: type, status },
        `now ${now}`,
      );
    }),
    choice('Has Another Condition…', () => askCondition(title)),
  ];
  const chosen = await pick(load, {
    title,
    answers: answersTo(call.services, 'expectation', ref.kind),
  });
  return typeof chosen === 'function' ? chosen() : chosen;
}

async function askCondition(title: string): Promise<Expectation> {
  const check = (typed: string) =>
    /^\s*[^=\s]+\s*(=\s*\S+\s*)?$/.test(typed)
      ? undefined
      : 'Type a condition, or a condition, = and a status.';
  const answer = await ask({
    title,
    prompt: 'Condition',
    placeHolder: 'Complete, or Available=False',
    check,
  });
  const [condition = '', status = 'True'] = answer.split('=').map((part) => part.trim());
  return { type: 'condition', condition, status };
}

async function askValue(title: string): Promise<Expectation> {
  const jsonpath = await ask({
    title,
    prompt: 'JSONPath',
    placeHolder: '{.status.phase}',
    check: (typed) => (typed.trim() ? undefined : 'Type a path.'),
  });
  const answer = await ask({
    title,
    prompt: `The value of ${jsonpath}, or a /regular expression/. Leave it empty for any value.`,
  });
  const [, regex] = /^\/(.+)\/$/.exec(answer) ?? [];
  return { type: 'jsonpath', jsonpath, regex, value: regex || !answer ? undefined : answer };
}
