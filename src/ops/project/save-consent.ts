// Whether a save may be applied without a question. Consent is given for one server.
import { describeDestination, type FileTarget } from './target';

/** A file, and where apply-on-save is about to send it. */
export interface SaveRoute {
  /** Its URI. */
  readonly file: string;
  readonly target: FileTarget;
  /** What the target's alias means now. */
  readonly server: string;
}

/** The server that the user has allowed, by `consentKeyOf`. */
export interface SaveConsents {
  get(key: string): string | undefined;
  set(key: string, server: string): Promise<void>;
}

/** Keys are stored. An edited workspace rule is a new rule, and is asked about again. */
function consentKeyOf({ file, target: { rule, environment, cluster, namespace } }: SaveRoute) {
  if (rule?.fromWorkspace) return JSON.stringify(['workspace', rule.files, cluster, namespace]);
  if (rule) return JSON.stringify(['user', cluster]);
  return JSON.stringify(
    environment ? ['environment', file, cluster, namespace] : ['file', file, cluster],
  );
}

export function allowSaves(consents: SaveConsents, route: SaveRoute): Promise<void> {
  return consents.set(consentKeyOf(route), route.server);
}

/**
 * What must be asked before this write, if anything. The user's own rule or choice needs no first
 * question, so its first server is noted as allowed.
 */
export async function questionBeforeSave(
  consents: SaveConsents,
  route: SaveRoute,
): Promise<string | undefined> {
  const { target, server } = route;
  const allowed = consents.get(consentKeyOf(route));
  if (allowed === server) return undefined;
  if (allowed)
    return `Apply-on-save has stopped: ${target.cluster} was ${allowed} and is now ${server}. Apply to that server from now on?`;
  const destination = `${describeDestination(target)} (${server})`;
  if (target.rule?.fromWorkspace)
    return `This workspace's settings apply ${target.rule.files} to ${destination} on every save. Allow that?`;
  if (target.environment && !target.rule)
    return `This file now goes to ${destination}. Apply it there on every save?`;
  await allowSaves(consents, route);
  return undefined;
}
