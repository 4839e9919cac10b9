import { valueAt, type KubeObject } from '../../model';
import {
  conditionsOf,
  reasonIn,
  isOutdated,
  NOT_OBSERVED,
  progressing,
  ready,
  superseded,
  unknown,
  type Condition,
  type Health,
} from '../health';

interface ConditionSign {
  readonly condition: string | RegExp;
  readonly is?: 'True' | 'False';
  readonly reason?: RegExp;
}

/** `field` and `messageAt` are dotted paths. */
interface FieldSign {
  readonly field: string;
  readonly is: RegExp;
  readonly messageAt?: string;
}

type Sign = ConditionSign | FieldSign;

/** How to read the status of a custom kind. */
export interface StatusRule {
  /** The first of these that the object shows gives its health, in its own words or in `says`. */
  readonly signs: readonly (Sign & {
    readonly means: (reason: string) => Health;
    readonly says?: string;
  })[];
  /** Otherwise it is ready once all of these conditions are true, or fields have these values. */
  readonly readyWhen: readonly (string | FieldSign)[];
  /** Someone has stopped its controller on purpose. */
  readonly pausedWhen?: Sign;
  readonly conditions?: (object: KubeObject) => Condition[];
}

interface SignMatch {
  readonly words: string;
  readonly outdated: boolean;
}

export function healthByRule(rule: StatusRule, object: KubeObject): Health {
  const conditions = (rule.conditions ?? conditionsOf)(object);
  const shown = rule.signs.flatMap((sign) =>
    matchSigns(sign, object, conditions).map(({ words, outdated }) => ({
      outdated,
      health: sign.means(sign.says ?? words),
    })),
  );
  const current = shown.find(({ outdated }) => !outdated)?.health;
  const health = current ?? readiness(rule, object, conditions);
  if (health.state === 'ready') return health;
  const told = !current && shown[0] ? superseded(shown[0].health) : health;
  const isPaused = rule.pausedWhen && matchSigns(rule.pausedWhen, object, conditions).length > 0;
  return isPaused ? { ...told, reason: `Paused. ${told.reason}`, paused: true } : told;
}

function matchSigns(sign: Sign, object: KubeObject, conditions: readonly Condition[]): SignMatch[] {
  if ('field' in sign) {
    const text = textAt(object, sign.field);
    if (text === undefined || !sign.is.test(text)) return [];
    // What the spec says holds at once, whatever the controller has seen.
    const outdated = sign.field.startsWith('status.') && isOutdated(object);
    return [{ words: fieldWords(sign, object), outdated }];
  }
  const { condition: wanted, is, reason } = sign;
  return conditions
    .filter(({ type }) => (typeof wanted === 'string' ? type === wanted : wanted.test(type)))
    .filter(({ status }) => !is || status === is)
    .filter((each) => !reason || reason.test(each.reason ?? ''))
    .map((each) => ({ words: conditionWords(each), outdated: isOutdated(object, each) }));
}

function readiness(
  { readyWhen }: StatusRule,
  object: KubeObject,
  conditions: readonly Condition[],
): Health {
  const [unmet] = readyWhen.flatMap((need): Health[] => {
    if (typeof need !== 'string') {
      if (need.is.test(textAt(object, need.field) ?? '')) return [];
      const health = progressing(fieldWords(need, object));
      return [isOutdated(object) ? superseded(health) : health];
    }
    const found = conditions.filter(({ type }) => type.toLowerCase() === need.toLowerCase());
    if (found.length === 0) return [progressing(`It reports no ${need} condition yet`)];
    return found.flatMap((each) => {
      const health = each.status === 'True' ? undefined : progressing(conditionWords(each));
      if (!isOutdated(object, each)) return health ?? [];
      return health ? superseded(health) : NOT_OBSERVED;
    });
  });
  if (unmet) return unmet;
  if (isOutdated(object)) return NOT_OBSERVED;
  if (readyWhen.length === 0) return unknown('It reports no Ready condition');
  return ready(
    readyWhen
      .map((need) => (typeof need === 'string' ? need : textAt(object, need.field)))
      .join(' and '),
  );
}

function conditionWords(condition: Condition): string {
  return reasonIn(condition, `${condition.type} is ${condition.status}`);
}

function fieldWords({ field, messageAt }: FieldSign, object: KubeObject): string {
  const text = textAt(object, field);
  if (text === undefined) return `It has no ${field} yet`;
  const reason = /^(true|false)$/.test(text) ? `${field} is ${text}` : text;
  return reasonIn({ reason, message: textAt(object, messageAt ?? 'status.message') }, field);
}

function textAt(object: KubeObject, field: string): string | undefined {
  const value = valueAt(object, field.split('.'));
  if (typeof value === 'boolean') return String(value);
  return typeof value === 'string' && value.trim() ? value : undefined;
}
