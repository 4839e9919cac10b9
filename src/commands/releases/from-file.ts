// What the open file says about a Helm upgrade, so that it need not be asked.
import { basename, dirname, join } from 'node:path';
import * as vscode from 'vscode';
import { FileTargets } from '../../editor/manifests/targets';
import { answersTo } from '../../editor/ui/answers';
import { pick } from '../../editor/ui/prompts';
import {
  chartAbove,
  isChart,
  isWithinFolder,
  qualifiedName,
  type Environment,
  type ReleaseTarget,
} from '../../ops';
import { callOf, type Call, type Param } from '../framework';

interface Upgrade {
  readonly release: ReleaseTarget;
  readonly options: { readonly chart?: string };
}

interface UpgradeArguments {
  readonly cluster?: string;
  readonly namespace?: string;
  readonly name?: string;
  readonly chart?: string;
}

/** An application's chart goes as the application does, with all of its environment's values. */
export function withOpenFile<T extends Upgrade>(asked: Param<T>): Param<T | Environment> {
  return {
    args: asked.args,
    async resolve(call) {
      const { services, interactive, args, subjects } = call;
      const uri = vscode.window.activeTextEditor?.document.uri;
      const isOpenEnded = interactive && Object.keys(args).length + subjects.length === 0;
      if (!isOpenEnded || uri?.scheme !== 'file') return call.value(asked);
      const { environment, cluster, namespace } = services.use(FileTargets).of(uri) ?? {};
      if (environment && isChart(environment.source)) return environment;
      const { chart, values } = inputsOf(uri.fsPath);
      if (!chart && !values) return call.value(asked);

      const title = values ? `${call.title} with ${basename(values)}` : call.title;
      const answers = answersTo(services, 'upgrade', uri.toString());
      const again = await offerAgain(title, answers.earlier[0]?.text);
      const known = { ...(again ?? { cluster, namespace }), ...(chart && { chart }), values };
      const informed: Call = callOf(services, { ...call, title }, { ...call, args: known });
      const upgrade = await informed.value(asked);
      await answers.note({ text: JSON.stringify(argumentsOf(upgrade)), isTyped: true });
      return upgrade;
    },
  };
}

/** A chart's own `values.yaml` is no file of values: as one, it would outrank the release's own. */
function inputsOf(file: string): { chart?: string; values?: string } {
  const chart = chartAbove(file);
  const name = basename(file);
  const isOfChart =
    chart !== undefined &&
    ((dirname(file) === chart && /^(Chart|values)\.yaml$/.test(name)) ||
      isWithinFolder(file, join(chart, 'templates')));
  const isValues = /\.ya?ml$/.test(name) && /values/i.test(join(basename(dirname(file)), name));
  return { chart, values: isValues && !isOfChart ? file : undefined };
}

function argumentsOf({ release, options: { chart } }: Upgrade): UpgradeArguments {
  const { cluster, namespace, name } = release;
  return { cluster: cluster.alias, namespace, name, chart };
}

async function offerAgain(title: string, stored?: string): Promise<UpgradeArguments | undefined> {
  if (!stored) return undefined;
  const last = JSON.parse(stored) as UpgradeArguments;
  const { cluster = '', namespace, name = '' } = last;
  const choices = [
    {
      label: qualifiedName({ namespace, name }),
      description: `on ${cluster}, as last time`,
      value: last,
    },
    { label: 'Another Release…', value: undefined },
  ];
  return pick(choices, { title, placeholder: 'Release' });
}
