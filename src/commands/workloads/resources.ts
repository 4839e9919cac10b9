import * as vscode from 'vscode';
import * as z from 'zod';
import { answersTo } from '../../editor/ui/answers';
import { announce } from '../../editor/ui/notify';
import { pick } from '../../editor/ui/prompts';
import { labelOf } from '../../editor/ui/text';
import { editResourcesIn, filesTaking } from '../../editor/workloads/resource-files';
import { askResources } from '../../editor/workloads/resource-prompts';
import {
  chooseContainer,
  DEPLOYMENT,
  describeRef,
  KINDS_WITH_RESOURCES,
  OpsError,
  planSetResources,
  readContainers,
  readUsage,
  withDeadline,
  type Cluster,
  type Ref,
  type ResourceEdit,
} from '../../ops';
import {
  command,
  group,
  onProblems,
  optional,
  performOne,
  reading,
  targetParam,
  writeOptions,
  type Call,
} from '../framework';
import { templateContainerArg } from './container';

const METRICS_SECONDS = 3;

interface Workload {
  readonly cluster: Cluster;
  readonly ref: Ref;
}

const quantities = z
  .record(z.string(), z.union([z.string(), z.number().transform(String), z.null()]))
  .meta({ title: 'an object whose values are quantities or null' });

const given = group({
  container: templateContainerArg,
  requests: optional('requests', quantities, 'Such as `{ "cpu": "250m" }`. `null` removes one.'),
  limits: optional('limits', quantities, 'Such as `{ "memory": "512Mi" }`. `null` removes one.'),
});

export const setResources = command({
  id: 'setResources',
  title: 'Set Resources…',
  icon: 'dashboard',
  summary: "Changes the requests and limits of one of a workload's containers.",
  returns: 'an Outcome',
  effect: 'write',
  menus: onProblems({ kinds: KINDS_WITH_RESOURCES, needs: 'patch', state: 'starved' }, 2, false),
  params: {
    target: targetParam({ kinds: KINDS_WITH_RESOURCES, defaultKind: DEPLOYMENT }),
    given,
    options: writeOptions,
  },
  run: async ({ target, given, options }, call) =>
    performOne(call, await plan(call, target, given), options),
  interact: async ({ target, given, options }, call) => {
    const { cluster, ref } = target;
    const label = await labelOf(cluster);
    const title = `Set Resources of ${describeRef(ref)} on ${label}`;
    const container = await askContainer(call, target, title, given.container);
    const isSuggested = Boolean(given.requests ?? given.limits);
    const values = isSuggested
      ? given
      : await askResources(title, container, await usageOf(call, target));
    const edit = { ...values, container: container.name };
    // It refuses bad values, which must not reach a file either.
    const planned = await plan(call, target, edit);

    const files = options.dryRun
      ? []
      : await call.work('Looking for its manifest', (signal) =>
          filesTaking(call.services, ref, edit, signal),
        );
    const place = files.length > 0 ? await askPlace(title, files, label) : 'cluster';
    if (place === 'cluster') {
      // Nobody has seen suggested values yet.
      const review = isSuggested
        ? ({ by: 'diff', action: `Apply to ${cluster.alias}` } as const)
        : undefined;
      return performOne(call, planned, { ...options, review, follow: true });
    }
    await editResourcesIn(place, ref, edit, call.signal);
    announce(
      `Changed ${vscode.workspace.asRelativePath(place)}. Save and apply it to change ${label}.`,
    );
    return undefined;
  },
});

function plan(call: Call, target: Workload, edit: ResourceEdit & { readonly container?: string }) {
  return reading(call, target, (cluster, ref, signal) =>
    planSetResources(cluster, ref, edit, signal),
  );
}

async function askContainer(call: Call, target: Workload, title: string, name?: string) {
  const containers = await reading(call, target, readContainers);
  if (name || containers.length === 1) return chooseContainer(target.ref, containers, name);
  const choices = containers.map((value) => ({
    label: value.name,
    description: value.init ? 'init container' : undefined,
    value,
  }));
  return pick(choices, {
    title,
    placeholder: 'Container',
    answers: answersTo(call.services, 'container'),
  });
}

/** Resources can be set without metrics, so slow or failing ones are left out. */
function usageOf(call: Call, target: Workload) {
  const late = () => new OpsError('Timeout', 'The metrics did not come in time.');
  return reading(call, target, (cluster, ref, outer) =>
    withDeadline(METRICS_SECONDS, late, outer, (signal) => readUsage(cluster, ref, signal)).catch(
      (error: unknown) => {
        if (outer.aborted) throw error;
        return undefined;
      },
    ),
  );
}

function askPlace(title: string, files: readonly vscode.Uri[], cluster: string) {
  return pick<vscode.Uri | 'cluster'>(
    [
      ...files.map((value) => ({
        label: `Change ${vscode.workspace.asRelativePath(value)}`,
        description: 'The cluster changes when you apply it',
        value,
      })),
      {
        label: `Change it on ${cluster}`,
        description: 'The next apply of its manifest may set it back',
        value: 'cluster',
      },
    ],
    { title, placeholder: 'The workspace has its manifest' },
  );
}
