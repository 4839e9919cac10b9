// How to read a kind that no rule names.
import type { KubeObject } from '../../model';
import { conditionOf, failed, failing, progressing } from '../health';
import type { StatusRule } from './signs';

const PHASE_FIELDS = ['phase', 'state', 'status', 'health', 'health.status'].map(
  (name) => `status.${name}`,
);
const BAD_PHASE =
  /(?<!no ?|without )(fail(ed|ure|ing)|error)|degraded|unhealthy|unavailable|invalid|crash|^(red|lost)$/i;
const EARLY_PHASE =
  /^(pending|progressing|in ?progress|not ?ready|(creat|provision|initiali[sz]|reconcil|start|updat|upgrad|wait)ing)/i;

/** These count even beside `Ready: True`. `Synced` and `LastAsyncOperation` are Crossplane's, in any group. */
const TROUBLE: StatusRule['signs'] = [
  { condition: 'Stalled', is: 'True', means: failed },
  { condition: 'Succeeded', is: 'False', means: failed },
  { condition: /^(?!No[A-Z]).*(Failed|Failure|Error|Degraded)$/, is: 'True', means: failing },
  // Strimzi reports nothing else, also while it creates something.
  { condition: 'NotReady', is: 'True', reason: EARLY_PHASE, means: progressing },
  { condition: 'NotReady', is: 'True', means: failing },
  { condition: 'Synced', is: 'False', reason: /^(?!ReconcilePaused$)/, means: failing },
  { condition: 'LastAsyncOperation', is: 'False', means: failing },
  ...PHASE_FIELDS.map((field) => ({ field, is: BAD_PHASE, means: failing })),
  { condition: /^(Available|Healthy)$/, is: 'False', means: progressing },
  { condition: 'Reconciling', is: 'True', means: progressing },
];

const PAUSED = { condition: 'Synced', reason: /^ReconcilePaused$/ };

/** A reason such as `InstallFailed` or `DiskFull`, but not `Creating` or `DatabaseNotReady`. */
const FAULT = /fail|error|invalid|missing|^(?!.*(ing|progress|ready|wait|init|unavailable)).+/i;

const BY_READY_CONDITION: StatusRule = {
  signs: [...TROUBLE, { condition: 'Ready', is: 'False', reason: FAULT, means: failing }],
  readyWhen: ['Ready'],
  pausedWhen: PAUSED,
};

const WITHOUT_READY_CONDITION: StatusRule = {
  signs: [
    ...TROUBLE,
    ...['error', 'error.message', 'failureMessage'].map((name) => ({
      field: `status.${name}`,
      is: /^(?!false$)/,
      means: failing,
    })),
    {
      condition:
        /(?<!Not)(Ready|Available|Healthy|Accepted|Programmed|ResolvedRefs|Established|Reconciled|Valid|Installed|Provisioned|Succeeded|Successful)$/,
      is: 'False',
      means: progressing,
    },
    { condition: 'Succeeded', reason: /^(Pending|Running|Started)$/, means: progressing },
    ...PHASE_FIELDS.map((field) => ({ field, is: EARLY_PHASE, means: progressing })),
    ...['ready', 'readyToUse'].map((name) => ({
      field: `status.${name}`,
      is: /^false$/i,
      means: progressing,
    })),
  ],
  readyWhen: [],
  pausedWhen: PAUSED,
};

export function conventionFor(object: KubeObject): StatusRule {
  return conditionOf(object, 'Ready') ? BY_READY_CONDITION : WITHOUT_READY_CONDITION;
}
