import { Applications } from '../../editor/applications/applications';
import { projectOf } from '../../editor/manifests/project-host';
import { answersTo } from '../../editor/ui/answers';
import { pick } from '../../editor/ui/prompts';
import {
  deployerOf,
  describeDestination,
  KINDS_HOLDING_DATA,
  OpsError,
  requireEnvironment,
  type Application,
  type Cluster,
  type Deployer,
  type Environment,
  type TypeRef,
} from '../../ops';
import {
  argsOf,
  askable,
  openCluster,
  optional,
  text,
  textList,
  type Call,
  type Param,
} from '../framework';

const applicationArg = {
  ...optional('application', text, 'Its name in `kubeops.applications`.'),
  isRequired: true,
};

/** The rows above the clicked one, and that one: an application's, and then an environment's. */
function clickedNames({ rows: [row] }: Call): string[] {
  const names: string[] = [];
  for (let at = row; at?.parent; at = at.parent) names.unshift(at.node.key);
  return names;
}

function pickOrOnly<T>(
  call: Call,
  choices: { label: string; description?: string; value: T }[],
  placeholder: string,
) {
  const [first] = choices;
  return first && choices.length === 1
    ? first.value
    : pick(choices, {
        title: call.title,
        placeholder,
        answers: answersTo(call.services, placeholder),
      });
}

const applicationParam = askable<Application>({
  args: [applicationArg],
  given(call) {
    const name = call.given(applicationArg) ?? clickedNames(call)[0];
    return name === undefined ? undefined : call.services.use(Applications).require(name);
  },
  async ask(call) {
    const applications = call.services.use(Applications);
    const choices = applications.all.map(({ name }) => ({ label: name, value: name }));
    if (choices.length > 0)
      return applications.require(await pickOrOnly(call, choices, 'Application'));
    throw new OpsError('NotFound', 'This workspace has no application.', {
      hint: 'Run "Kube Ops: Add Application".',
    });
  },
});

export interface Deployed extends Deployer {
  readonly environment: Environment;
  readonly cluster: Cluster;
}

/** An environment that `key` names, with its cluster. */
export function environmentParam(
  key: string,
  doc: string,
  other?: Param<Deployed>,
): Param<Deployed> {
  const argument = { ...optional(key, text, doc), isRequired: true };
  const named = askable<Environment>({
    args: [argument],
    async given(call) {
      const application = await call.value(applicationParam);
      const name = call.given(argument) ?? (other ? undefined : clickedNames(call)[1]);
      return name === undefined ? undefined : requireEnvironment(application, name);
    },
    async ask(call) {
      const taken = other && (await call.value(other)).environment;
      const choices = (await call.value(applicationParam)).environments
        .filter((each) => each !== taken)
        .map((each) => ({
          label: each.environment,
          description: describeDestination(each),
          value: each,
        }));
      return pickOrOnly(call, choices, doc.replace(/\.$/, ''));
    },
  });
  return {
    args: argsOf(applicationParam, named),
    async resolve(call) {
      const stray = ['cluster', 'namespace', 'connection'].find(
        (name) => call.args[name] !== undefined,
      );
      if (stray)
        throw new OpsError(
          'InvalidArgument',
          `The environment sets the cluster and the namespace, so you cannot also give "${stray}".`,
        );
      const environment = await call.value(named);
      const cluster = await openCluster(call, environment.cluster);
      return {
        environment,
        cluster,
        ...deployerOf(projectOf(call.services), environment, cluster),
      };
    },
  };
}

export const deployed = environmentParam('environment', 'The environment.');

const pruneKindsArg = optional(
  'pruneKinds',
  textList,
  `Also delete objects of these kinds, which hold data: ${KINDS_HOLDING_DATA.map(({ kind }) => `\`${kind}\``).join(', ')}.`,
);

export const pruneKinds: Param<TypeRef[]> = {
  args: pruneKindsArg.args,
  async resolve(call) {
    const { discovery } = (await call.value(deployed)).cluster;
    return Promise.all(
      (call.given(pruneKindsArg) ?? []).map((kind) =>
        discovery.resolve(kind, undefined, call.signal),
      ),
    );
  },
};
