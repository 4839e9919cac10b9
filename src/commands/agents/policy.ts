// What an agent may do and see, where that is less than what the user may.
import { realpath } from 'node:fs/promises';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import * as vscode from 'vscode';
import { AGENT_ACCESS, agentAccess, isWithinAccess } from '../../editor/agents/access';
import { describeAgent, type Agent } from '../../editor/agents/agent';
import { AgentConsents } from '../../editor/agents/consent';
import { workspacePath } from '../../editor/window/local-paths';
import type { Services } from '../../editor/window/services';
import {
  commitMasked,
  concealedParts,
  filesInChart,
  inputEntriesOf,
  isRecord,
  isUrl,
  isWithinFolder,
  logPodOf,
  MASKED,
  OpsError,
  POD,
  readMaskedLog,
  refOf,
  sameKind,
  stringifyJson,
  withoutPodSecrets,
  type Cluster,
} from '../../ops';
import type { CallPolicy, Invocation } from '../framework';
import type { Tool } from './tools';

const SECRETS_UNREAD =
  "The pod's Secrets could not be read, so only credentials with a telling name or shape are masked.";

interface ToolCallHooks {
  readonly onGap: (gap: string) => void;
  readonly onCluster: (cluster: Cluster) => void;
  readonly signal: AbortSignal;
}

export function agentPolicy(
  services: Services,
  agent: Agent,
  { onGap, onCluster, signal }: ToolCallHooks,
): CallPolicy {
  return {
    usesFileTargets: true,
    // The review names the fields' owners, and offers the user to take them.
    mayForceConflicts: false,
    admitCluster(cluster) {
      onCluster(cluster);
      return services.use(AgentConsents).require(cluster, agent, signal);
    },
    admitPatch(patch) {
      // No diff shows them, and they decide whose fields the next apply may overwrite.
      if (stringifyJson(patch).includes('managedFields'))
        throw new OpsError('InvalidArgument', "An agent cannot change an object's managedFields.");
    },
    async readLog(cluster, ref, query, reading) {
      const pod = sameKind(ref, POD)
        ? ref
        : refOf(cluster.alias, await logPodOf(cluster, ref, reading));
      if (pod !== ref) onGap(`This is the log of pod ${pod.name} alone.`);
      const log = await readMaskedLog(cluster, pod, query, reading);
      if (log.isMasked) onGap(MASKED);
      if (log.isCut) onGap('Only the end of the log was kept.');
      if (log.lacksSecrets) onGap(SECRETS_UNREAD);
      return log.text;
    },
    async concealDiagnosis(cluster, diagnosis) {
      const keep = (evidence: string[]) => {
        onGap(SECRETS_UNREAD);
        return evidence;
      };
      const concealed = await withoutPodSecrets(cluster, diagnosis, keep, signal);
      if (!isDeepStrictEqual(concealed, diagnosis)) onGap(MASKED);
      return concealed;
    },
    async concealRelease(cluster, record) {
      const concealed = await concealedParts(cluster, record, signal);
      if (concealed.isMasked) onGap(MASKED);
      return concealed;
    },
    propose(plan, options, commit) {
      const { dryRun } = options;
      if (!dryRun) agent.tell('Waiting for the user to review the change in the editor.');
      const asking = { ...options.asking, by: 'diff', isFromAgent: true } as const;
      const proposed = { ...plan, title: `${describeAgent(agent)}: ${plan.title}` };
      return commitMasked(proposed, { dryRun, signal }, (sent) =>
        commit(sent, { ...options, origin: 'agent', client: agent.client, asking }),
      );
    },
  };
}

export async function admitted(
  { name, command }: Tool,
  input: unknown,
): Promise<Invocation['args']> {
  if (!isWithinAccess(command.effect))
    throw new OpsError('Protected', `The user's setting ${AGENT_ACCESS} is "${agentAccess()}".`);
  if (!isRecord(input)) throw new OpsError('InvalidArgument', `${name} takes an object.`);

  const keys = command.args.map(({ key }) => key);
  const unknown = Object.keys(input).find((key) => !keys.includes(key));
  if (unknown !== undefined) {
    const known = keys.join(', ') || 'none';
    throw new OpsError('InvalidArgument', `${name} has no "${unknown}". It takes: ${known}.`);
  }
  if (typeof input.source === 'string') await refuseOutside(input.source);
  for (const file of [input.values].flat())
    if (typeof file === 'string') await refuseOutside(file, 'values');
  return input;
}

/** Links are followed. A kustomization is refused, as it can name any path or URL. */
async function refuseOutside(source: string, key = 'source'): Promise<void> {
  const refusal = (what: string) =>
    new OpsError('InvalidArgument', `"${key}" must be files of the workspace, and ${what}.`);
  if (isUrl(source)) throw refusal('this is a URL');

  const folders = vscode.workspace.workspaceFolders ?? [];
  const roots = await Promise.all(folders.map(({ uri }) => realpath(uri.fsPath)));
  const check = async (path: string) => {
    const real = await realpath(path).catch(() => undefined);
    if (!real || !roots.some((root) => isWithinFolder(real, root)))
      throw refusal(`${path} is not one`);
  };
  const start = workspacePath(source);
  await check(start);
  for await (const { type, path } of inputEntriesOf({ paths: [start] })) {
    if (type === 'kustomization') throw refusal(`${path} is a kustomization`);
    await check(path);
    if (type === 'chart')
      for (const { name } of await filesInChart(path)) await check(join(path, name));
  }
}
