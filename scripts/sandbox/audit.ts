export interface AuditEvent {
  auditID: string;
  /** `ResponseStarted` when a watch or stream opens, and `ResponseComplete` at any request's end. */
  stage: string;
  verb: string;
  requestURI: string;
  userAgent?: string;
  user: { username: string; groups: string[] };
  impersonatedUser?: { username: string; groups: string[] };
  objectRef?: { resource: string; subresource?: string; namespace?: string; name?: string };
  responseStatus?: { code: number };
  requestReceivedTimestamp: string;
  stageTimestamp: string;
}

/** The events in a piece of the audit log, which may start and end in the middle of a line. */
export function auditEventsIn(log: string, mentioning = ''): AuditEvent[] {
  return log
    .split('\n')
    .slice(0, -1)
    .filter((line) => line.startsWith('{"kind"') && line.includes(mentioning))
    .map((line) => JSON.parse(line) as AuditEvent);
}
