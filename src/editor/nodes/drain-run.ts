import {
  count,
  describeNodes,
  drain,
  EVICTIONS_ARE_FINAL,
  judgePods,
  messageWithHint,
  type DrainReport,
  type DrainResult,
  type DrainSurvey,
} from '../../ops';
import { announce, notify, runInteractively, showError } from '../ui/notify';
import { withProgress } from '../ui/prompts';
import { ReadOnlyDocuments } from '../ui/read-only-documents';
import type { Services } from '../window/services';
import { labelOf } from '../ui/text';
import { DrainBoard } from './drain-board';
import type { DrainSettings } from './drain-items';

/** Drains with progress, beside a page that follows each pod and stays as the report. */
export async function runDrain(
  services: Services,
  survey: DrainSurvey,
  { timeout, ...options }: DrainSettings,
  dryRun: boolean,
): Promise<DrainReport> {
  const subject = `${describeNodes(survey)} on ${await labelOf(survey.cluster)}`;
  const status = dryRun ? ['A dry run: nothing changes.'] : ['In progress.', EVICTIONS_ARE_FINAL];
  const board = new DrainBoard(`Drain ${subject}`, judgePods(survey, options), status);
  let shown: Promise<unknown> | undefined;
  const show = () =>
    (shown ??= services.use(ReadOnlyDocuments).show(`Drain ${subject}.txt`, board.page));

  const result = await withProgress(`Draining ${subject}`, (signal, report) => {
    let percent = 0;
    return drain(services.committer, survey, options, {
      origin: 'command',
      dryRun,
      timeout,
      signal,
      onRelisted: (node, verdicts) => board.relist(node, verdicts),
      onProgress: (progress) => {
        if (dryRun) return;
        // Only now, as a protected cluster asks its own question first.
        show().catch((error: unknown) => showError(services, error));
        board.advance(progress);
        report(board.summary, Math.max(0, board.percent - percent));
        percent = Math.max(percent, board.percent);
      },
    });
  });
  if (dryRun && !result.error) await show();
  else board.end(conclude(services, survey, subject, result));
  return result;
}

/** Tells the user how it ended, and gives the same words as lines for the page. */
function conclude(
  services: Services,
  { cluster }: DrainSurvey,
  subject: string,
  { results, error }: DrainReport,
): string[] {
  const cordoned = results.filter((result) => result.cordoned).map(({ node }) => node);
  const each = results.length > 1 ? results.map(describeResult) : [];
  if (!error) {
    const evicted = count(results.flatMap((result) => result.evicted).length, 'pod');
    const message = `Drained ${subject}: ${evicted} evicted.`;
    announce(message);
    return [message, ...each, 'Uncordon to allow new pods again.'];
  }
  const lines = [error.message, error.hint ?? []].flat();
  if (!error.outcomes || (cordoned.length === 0 && error.code === 'Cancelled')) {
    showError(services, error);
    return lines;
  }
  const still = cordoned.length > 0 ? [`Still cordoned: ${cordoned.join(', ')}.`] : [];
  const message = [messageWithHint(error), ...each, ...still].join(' ');
  services.log.error(`${error.code}: ${message}`);
  const uncordon = async () => {
    for (const name of cordoned) await runInteractively('uncordon', { cluster: cluster.key, name });
  };
  const severity = error.code === 'Cancelled' ? 'warning' : 'error';
  notify(severity, message, cordoned.length > 0 ? { Uncordon: uncordon } : {});
  return [...lines, ...each, ...still];
}

function describeResult({ node, drained, cordoned, evicted, errors }: DrainResult): string {
  const state = drained ? `drained${cordoned ? '' : ', and uncordoned since'}` : 'not drained';
  const remaining = errors.length > 0 ? ` and ${errors.length} remaining` : '';
  return `Node ${node}: ${state}, with ${count(evicted.length, 'pod')} evicted${remaining}.`;
}
