import { createReadStream, statSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { auditEventsIn, type AuditEvent } from '../../scripts/sandbox/audit';
import { sandbox } from './cluster';
import { eventually } from './eventually';
import { kubectl } from './kubectl';
import { uniqueName } from './namespaces';

/** Whether the request asked for a lasting change. */
export function isWrite({ verb, requestURI, objectRef }: AuditEvent): boolean {
  const isReview = objectRef?.resource.startsWith('selfsubject') ?? false;
  return !['get', 'list', 'watch'].includes(verb) && !requestURI.includes('dryRun=') && !isReview;
}

/**
 * Starts to record. The function that it returns gives the API server's own account of the
 * requests since then, one event for each, without kubectl's. Other tests share the server, so
 * narrow it to your namespace or user.
 */
export function recordRequests(only: { namespace?: string; username?: string } = {}) {
  const { auditLog } = sandbox();
  const start = statSync(auditLog).size;
  const wanted = ({ userAgent, objectRef, user }: AuditEvent) =>
    !userAgent?.startsWith('kubectl/') &&
    (!only.namespace || objectRef?.namespace === only.namespace) &&
    (!only.username || user.username === only.username);

  return async (): Promise<AuditEvent[]> => {
    // A request is logged after it is answered. Once a later one is there, it is there too.
    const marker = uniqueName('marker');
    await kubectl('get', `--raw=/version?${marker}`);
    const log = await eventually(async () => {
      const written = await text(createReadStream(auditLog, { start }));
      return written.includes(marker) && written;
    });
    const events = auditEventsIn(String(log));
    return [...new Map(events.filter(wanted).map((event) => [event.auditID, event])).values()];
  };
}
