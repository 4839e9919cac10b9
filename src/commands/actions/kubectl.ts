import * as vscode from 'vscode';
import { answersTo } from '../../editor/ui/answers';
import { announce, notify } from '../../editor/ui/notify';
import { pick } from '../../editor/ui/prompts';
import { labelOf } from '../../editor/ui/text';
import {
  describeRef,
  kubectlLine,
  kubectlVerbs,
  listSome,
  OpsError,
  requireObject,
} from '../../ops';
import type { PanelCommand } from '../../pages/panels/panel';
import { Panels } from '../../pages/panels/panels';
import {
  askable,
  command,
  onRows,
  optional,
  reading,
  targetParam,
  text,
  type Param,
} from '../framework';

function textOf(lines: readonly PanelCommand[]): string {
  return lines.map((line) => kubectlLine(line.cluster.connection, line)).join('\n');
}

async function copy(lines: readonly PanelCommand[]): Promise<void> {
  await vscode.env.clipboard.writeText(textOf(lines));
  const lost = lines.find(({ cluster }) => !cluster.connection.context)?.cluster;
  if (!lost) announce('Copied the kubectl command');
  else {
    const { alias, connection } = lost;
    const advice = `Put a context for ${connection.server} into the copied command.`;
    notify('warning', `${alias} does not come from a context of a kubeconfig file. ${advice}`);
  }
}

const target = targetParam({ verb: 'get' });
const verbArg = optional(
  'verb',
  text,
  'A verb of kubectl, such as `logs` or `rollout restart`. Default: `get`.',
);

const verbs: Param<(PanelCommand & { readonly verb: string })[]> = {
  args: [],
  async resolve(call) {
    const found = await call.value(target);
    const { cluster, resource, container } = found;
    const object = await reading(call, found, requireObject);
    return kubectlVerbs(resource, object, container).map((verb) => ({ ...verb, cluster }));
  },
};

const line = askable<PanelCommand>({
  args: verbArg.args,
  async given(call) {
    const wanted = call.given(verbArg) ?? (call.interactive ? undefined : 'get');
    if (wanted === undefined) return undefined;
    const all = await call.value(verbs);
    const found = all.find(({ verb }) => verb === wanted);
    if (found) return found;
    const known = all.map(({ verb }) => verb);
    throw new OpsError('InvalidArgument', `"verb" must be one of ${listSome(known, Infinity)}.`);
  },
  async ask(call) {
    const { cluster, ref } = await call.value(target);
    const choices = (await call.value(verbs)).map((value) => ({
      label: value.verb,
      description: value.args.join(' '),
      value,
    }));
    return pick(choices, {
      title: `${call.title}: ${describeRef(ref)} on ${await labelOf(cluster)}`,
      answers: answersTo(call.services, 'kubectl', ref.kind),
    });
  },
});

export const copyAsKubectl = command({
  id: 'copyAsKubectl',
  title: 'Copy as kubectl…',
  summary: "Gives the kubectl command for one of an object's verbs. It runs nothing.",
  returns: 'the command line',
  effect: 'read',
  menus: onRows({ on: ['object', 'container'], verb: 'get', section: 'view', more: true }),
  params: { target, line },
  run: ({ line }) => textOf([line]),
  show: (_text, { line }) => copy([line]),
});

const IN_VIEW = String.raw`activeWebviewPanelId =~ /^kubeops\.(table|logs)$/`;

export const copyViewAsKubectl = command({
  id: 'copyViewAsKubectl',
  title: 'Copy View as kubectl',
  icon: 'clippy',
  summary: 'Copies the kubectl command that shows the same as the active table or log view.',
  effect: 'read',
  palette: IN_VIEW,
  menus: [{ menu: 'editor/title', when: IN_VIEW, group: 'navigation' }],
  params: {},
  run: async (_values, { services, work }) => {
    const { kind, request } = services.use(Panels).inFront ?? {};
    const asKubectl = kind?.asKubectl?.bind(kind);
    if (!asKubectl || !request)
      throw new OpsError('InvalidArgument', 'No table or log view is in front.');
    await copy(await work('Reading', (signal) => asKubectl(services, request, signal)));
  },
});
