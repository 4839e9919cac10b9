import { followApplication, planUpgrade, readApplication } from '../../src/ops';
import { surveyManifests, surveyRelease } from '../../src/ops/drift';
import { signal } from './ops';

export const manifestsSurvey = surveyManifests;

export const chartSurvey = (target, options) =>
  surveyRelease(target, options.chart, (reading) =>
    planUpgrade(target, { ...options, resetValues: true, forceConflicts: true }, reading),
  );

/** `ready`, or `failed, revision 2 failed, web differs`. */
function inWords({ health, fault, error, members, isChecking }) {
  const odd = members.flatMap(({ ref, state }) =>
    state === 'inSync' ? [] : `${ref.name} ${state}`,
  );
  return isChecking ? 'checking' : [health, fault ?? error?.message ?? [], odd].flat().join(', ');
}

/** What `applicationStatus` answers from. */
export async function statusNow(cluster, survey) {
  const status = await readApplication(cluster, survey, signal);
  return { ...status, words: inWords(status) };
}

/** What an environment's row is drawn from, until the test ends. */
export function followed({ onTestFinished }, cluster, survey) {
  const stop = new AbortController();
  const row = { status: undefined, words: '' };
  const show = (status) => void Object.assign(row, { status, words: inWords(status) });
  const following = followApplication(cluster, survey, show, { signal: stop.signal });
  const ended = following.catch((error) => (row.words = `ended: ${error.message}`));
  onTestFinished(async () => {
    stop.abort();
    await ended;
  });
  return row;
}
