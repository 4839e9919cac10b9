import type { Severity, Warning } from '../../../webview/review/protocol';
import { leftBy, messagesOf, type NoticeCode, type Review } from '../../ops';

/** Worst first. Any other notice is a warning, and comes between the two. */
const ERRORS: readonly NoticeCode[] = [
  'Overtaken',
  'PodsCannotStart',
  'ContentsDeleted',
  'Recreated',
  'HookDeletes',
  'ServiceLosesPods',
  'Irreversible',
];
const REMARKS: readonly NoticeCode[] = [
  'ValuesChange',
  'Hook',
  'NotPruned',
  'NothingToDo',
  'Unchecked',
  'PodsUnchecked',
];

/** Conflicts, and what is not pruned, have their own places on the page. */
export function warningsOf({ plan, notices, contested = [] }: Review): Warning[] {
  const ofOrphans = new Set(messagesOf(leftBy(plan).flatMap((outcome) => outcome.notices)));
  const warnings = notices
    .filter(
      ({ code, message }) =>
        !ofOrphans.has(message) && (code !== 'Conflict' || contested.length === 0),
    )
    .sort((a, b) => rankOf(a.code) - rankOf(b.code))
    .map(({ code, message }): Warning => ({
      severity: severityOf(code),
      text: message,
      ...(code === 'Unchecked' && { expires: true }),
    }));
  return [...new Map(warnings.map((warning) => [warning.text, warning])).values()];
}

function rankOf(code: NoticeCode): number {
  return ERRORS.includes(code) ? ERRORS.indexOf(code) - ERRORS.length : REMARKS.indexOf(code) + 1;
}

function severityOf(code: NoticeCode): Severity {
  if (ERRORS.includes(code)) return 'error';
  return REMARKS.includes(code) ? 'info' : 'warning';
}
