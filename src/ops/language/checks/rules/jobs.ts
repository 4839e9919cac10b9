import { dnsLabel } from '../formats';
import type { Part, Rules } from './part';

const MACRO = /^@(?:yearly|annually|monthly|weekly|daily|midnight|hourly|every \S+)$/;
const TERM = /^(?:[*?][^/]*|\+?(\w+)(?:-(\w+))?)(?:\/(\d+))?$/;
const FIELDS = [
  { name: 'minute', least: 0, most: 59 },
  { name: 'hour', least: 0, most: 23 },
  { name: 'day of the month', least: 1, most: 31 },
  { name: 'month', least: 1, most: 12, words: 'jan feb mar apr may jun jul aug sep oct nov dec' },
  { name: 'day of the week', least: 0, most: 6, words: 'sun mon tue wed thu fri sat' },
];

/** Why the server cannot read a schedule. The library that puts one into words takes many more. */
function scheduleFault(schedule: string): string | undefined {
  if (schedule.startsWith('@'))
    return MACRO.test(schedule)
      ? undefined
      : 'The macros are @hourly, @daily, @weekly, @monthly and @yearly.';
  const written = schedule.trim().split(/\s+/);
  if (written.length !== FIELDS.length)
    return `A schedule has five fields, and this has ${written.length}. They are the minute, the hour, the day of the month, the month and the day of the week.`;
  const wrong = FIELDS.find(({ least, most, words = '' }, index) => {
    const numberOf = (text: string) => {
      const place = words.split(' ').indexOf(text.toLowerCase());
      return place < 0 ? Number(text) : least + place;
    };
    return (written[index] ?? '')
      .split(',')
      .filter(Boolean)
      .some((term) => {
        const [whole, from = String(least), to = from, step = '1'] = TERM.exec(term) ?? [];
        const isInOrder =
          least <= numberOf(from) && numberOf(from) <= numberOf(to) && numberOf(to) <= most;
        return !whole || !isInOrder || Number(step) === 0;
      });
  });
  return (
    wrong &&
    `The ${wrong.name} must be between ${wrong.least} and ${wrong.most}, a range, a list, * or a step such as */2.`
  );
}

function isTimeZone(name: string): boolean {
  try {
    return !/^[-+]/.test(name) && !!new Intl.DateTimeFormat('en', { timeZone: name });
  } catch {
    return false;
  }
}

function restartPolicy(job: Part): void {
  for (const pod of job.parts('template.spec')) {
    pod.needs('restartPolicy', 'in a Job, as Never or OnFailure');
    if (job.has('podFailurePolicy'))
      pod.among('restartPolicy', ['Never'], 'in a Job with a podFailurePolicy');
    else pod.among('restartPolicy', ['Never', 'OnFailure'], 'in a Job');
  }
}

export const JOB_RULES: Rules = {
  'batch.v1.JobSpec': (job) => {
    restartPolicy(job);
    job.notNegative(
      'parallelism',
      'completions',
      'activeDeadlineSeconds',
      'ttlSecondsAfterFinished',
    );
    job.notNegative('backoffLimit', 'backoffLimitPerIndex', 'maxFailedIndexes');
    const mode = job.text('completionMode', 'NonIndexed');
    if (mode === 'Indexed' && (job.has('parallelism') || job.path.length > 1))
      job.needs('completions', 'when completionMode is Indexed');
    // The name of each pod's host is then made from it.
    if (mode === 'Indexed' && job.path.length === 1)
      job.at([]).matches('metadata.name', dnsLabel('name for an indexed Job'));
    if (mode === 'NonIndexed')
      for (const field of ['backoffLimitPerIndex', 'maxFailedIndexes', 'successPolicy'])
        job.forbids(field, 'unless completionMode is Indexed');
    // The server gives every Job a selector, which then is in its live document.
    const isOwnSelector = job
      .keys('selector.matchLabels')
      .some(({ value }) => !value.endsWith('controller-uid'));
    if (
      isOwnSelector &&
      !job.get('manualSelector') &&
      !job.get('template.metadata.labels.controller-uid')
    )
      job.forbids('selector', 'in a Job, unless manualSelector is true');
    for (const rule of job.parts('podFailurePolicy.rules[]')) {
      rule.exactlyOne('onExitCodes', 'onPodConditions');
      if (rule.text('action') === 'FailIndex')
        job.needs('backoffLimitPerIndex', 'for the action FailIndex');
    }
  },
  'batch.v1.PodFailurePolicyOnExitCodesRequirement': (codes) => {
    codes.unique('item', 'values[]');
    const values = codes.get('values');
    if (
      codes.text('operator') === 'In' &&
      Array.isArray(values) &&
      values.some((code) => (code ?? 0) === 0)
    )
      codes.conflict('values', 'The exit code 0 cannot be set when operator is In.');
  },
  'batch.v1.CronJobSpec': (spec) => {
    spec.notNegative(
      'startingDeadlineSeconds',
      'successfulJobsHistoryLimit',
      'failedJobsHistoryLimit',
    );
    const [schedule, zone] = [spec.text('schedule'), spec.texts('timeZone')[0]?.value];
    const fault = schedule && !schedule.includes('TZ=') && scheduleFault(schedule);
    if (fault) spec.refuse('schedule', fault, { code: 'bad-format' });
    if (schedule?.includes('TZ='))
      spec.doubtful.refuse('schedule', 'The time zone belongs in timeZone.');
    if (zone !== undefined && !isTimeZone(zone))
      spec.refuse('timeZone', 'This is not a known time zone, such as Europe/Paris or Etc/UTC.', {
        code: 'bad-format',
      });
  },
};
