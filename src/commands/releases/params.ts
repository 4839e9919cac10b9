import * as z from 'zod';
import { usersHelm } from '../../editor/helm/program';
import { answersTo } from '../../editor/ui/answers';
import { pick } from '../../editor/ui/prompts';
import { labelOf } from '../../editor/ui/text';
import { workspacePath } from '../../editor/window/local-paths';
import { isRelease, listReleases, type ReleaseTarget } from '../../ops';
import {
  argsOf,
  askable,
  clusterParam,
  namespaceParam,
  optional,
  text,
  type Call,
  type Param,
} from '../framework';

const nameArg = { ...optional('name', text, 'The release.'), isRequired: true };

const name = askable({
  args: [nameArg],
  given: (call) =>
    call.given(nameArg) ?? call.subjects.find(({ type }) => type && isRelease(type))?.name,
  async ask(call) {
    const [cluster, namespace] = [await call.value(clusterParam), await call.value(namespaceParam)];
    const choices = async (signal: AbortSignal) =>
      (await listReleases(cluster, namespace, signal)).map((each) => ({
        label: each.name,
        description: each.chart ? `${each.status} · ${each.chart} ${each.version}` : 'damaged',
        value: each.name,
      }));
    const typed = (label: string) => ({ label, description: 'a new release', value: label });
    const answers = answersTo(call.services, 'release', cluster.alias, namespace);
    const title = `${call.title} in ${namespace} on ${await labelOf(cluster)}`;
    return pick(choices, { title, placeholder: 'Release', typed, answers });
  },
});

export const release: Param<ReleaseTarget> = {
  args: argsOf(namespaceParam, name),
  resolve: async (call) => ({
    cluster: await call.value(clusterParam),
    namespace: await call.value(namespaceParam),
    name: await call.value(name),
    helm: usersHelm(),
  }),
};

export function valueFilesArg(doc: string) {
  const files = z
    .union([text, z.array(text)])
    .transform((given) => [given].flat().map(workspacePath))
    .meta({ title: 'a list of files' });
  return optional('values', files, doc);
}

/** A call deletes what helm does. A person must tick what holds data. */
export function pruneKindsOf({ interactive }: Call): [] | undefined {
  return interactive ? [] : undefined;
}
