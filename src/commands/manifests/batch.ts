import { pickNamespace } from '../../editor/connection/namespaces';
import { projectOf } from '../../editor/manifests/project-host';
import { loadBatch, type Batch, type BatchRequest } from '../../ops';
import {
  aliasParam,
  argsOf,
  clusterParam,
  namespaceArg,
  openCluster,
  type Call,
  type Param,
} from '../framework';
import { inputParam, rereadCallInput, showingFaults } from './input';

export function batchParam({ allowUnserved = false, input = inputParam } = {}): Param<Batch> {
  return {
    args: [
      ...argsOf(input, clusterParam),
      { ...namespaceArg, doc: 'The namespace for objects that have none. There is no default.' },
    ],
    resolve: async (call) => place(call, { source: await call.value(input), allowUnserved }),
  };
}

/** The call's batch as its files have it now. Nothing that was answered is asked again. */
export async function reloadBatch(call: Call): Promise<Batch> {
  return place(call, { source: await rereadCallInput(call) });
}

const placingParam: Param<Omit<BatchRequest, 'source'>> = { args: [], resolve: placingOf };

async function place(call: Call, what: Pick<BatchRequest, 'source' | 'allowUnserved'>) {
  const request = { ...(await call.value(placingParam)), ...what };
  return showingFaults(call, loadBatch(projectOf(call.services), request, call.signal));
}

/** Where a call sends manifests: where it says, else to their files' target, else where a person says. */
export function placingOf(call: Call): Omit<BatchRequest, 'source'> {
  const { services, interactive } = call;
  let picked: Promise<string> | undefined;
  return {
    targetOf: interactive || call.policy.usesFileTargets ? projectOf(services).targetOf : undefined,
    namespace: call.given(namespaceArg) ?? call.subjects[0]?.namespace,
    askNamespace: interactive
      ? (cluster) => (picked ??= pickNamespace(services, cluster, call.title))
      : undefined,
    async open(target) {
      const alias = target && !namesCluster(call) ? target : await call.value(aliasParam);
      const cluster = await openCluster(call, alias);
      await call.work(`Connecting to ${cluster.alias}`, (signal) =>
        cluster.discovery.resources(signal),
      );
      return cluster;
    },
  };
}

export function namesCluster({ args, subjects }: Call): boolean {
  return Boolean(args.cluster ?? args.connection ?? subjects[0]);
}
