import {
  CRON_JOB,
  NAMESPACE,
  POD,
  RESTARTABLE_KINDS,
  sameKind,
  SERVICE,
  WORKLOAD_KINDS,
  type PageAction,
  type Ref,
} from '../../ops';
import { passes, type RowFilter } from '../../tree/traits';
import type { CommandId } from '../../../types/commands';
/** A read-only cluster refuses these. */
const ACTING = { notState: 'readOnly' } as const;
/** The commonest of a row's commands. The rest are in its menu. */
const BUTTONS: readonly (readonly [label: string, command: CommandId, rows: RowFilter])[] = [
  ['Logs', 'showLogs', { kinds: [POD, ...WORKLOAD_KINDS, CRON_JOB], needs: 'logs' }],
  ['Terminal', 'terminal', { kinds: [POD], needs: 'exec', ...ACTING }],
  ['Forward Port…', 'portForward', { kinds: [POD, SERVICE], needs: 'forward', ...ACTING }],
  ['Scale…', 'scale', { subresource: 'scale', ...ACTING }],
  ['Restart', 'restart', { kinds: RESTARTABLE_KINDS, needs: 'patch', ...ACTING }],
  ['Run Now', 'runNow', { kinds: [CRON_JOB], ...ACTING }],
  ['YAML', 'open', { verb: 'get' }],
  ['Timeline', 'showTimeline', { verb: 'get' }],
  ['Map', 'showMap', { verb: 'get' }],
  ['Copy as Markdown', 'report', { verb: 'get' }],
];
export function buttonsFor(ref: Ref, traits: string): PageAction[] {
  const overview = { label: 'Overview', command: 'showOverview', args: { namespace: ref.name } };
  const buttons = BUTTONS.filter(([, , rows]) => passes(rows, traits)).map(([label, command]) => ({
    label,
    command,
    args: ref,
  }));
  return sameKind(ref, NAMESPACE) ? [overview, ...buttons] : buttons;
}
