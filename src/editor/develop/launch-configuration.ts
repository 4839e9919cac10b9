// The `kubeops` key of a launch configuration, and how each debugger gives variables to its program.
import { isRecord, OpsError } from '../../ops';

type Configuration = Readonly<Record<string, unknown>>;

/** The key's fields. It has no `connection`, which could name a program to run. */
const FIELDS = {
  cluster: 'The alias. Default: `default`.',
  kind: 'A kind, a plural or a short name. Default: `Pod`.',
  apiVersion: "Default: the server's preferred version.",
  name: 'The name, or `namespace/name`.',
  namespace: "Default: the cluster's default namespace.",
  container: 'Default: the container that kubectl would choose.',
};

/** Adds the key to every debugger's schema of `launch.json`. */
export const LAUNCH_KEY_SCHEMA = {
  type: '*',
  configurationAttributes: {
    launch: {
      properties: {
        kubeops: {
          type: 'object',
          description: "Gives the program a workload's variables, mounted files and Services.",
          default: { cluster: 'default', kind: 'Deployment', name: '' },
          required: ['name'],
          additionalProperties: false,
          properties: Object.fromEntries(
            Object.entries(FIELDS).map(([field, markdownDescription]) => [
              field,
              { type: 'string', markdownDescription },
            ]),
          ),
        },
      },
    },
  },
};

/** These take `environment`, a list of names and values. All others take `env`, a map. */
const WITH_A_LIST = ['cppdbg', 'cppvsdbg'];
/** Python's debugger hands the variables to its launcher through a socket. */
const SAFE_IN_A_TERMINAL = ['debugpy', 'python'];
const IN_A_TERMINAL_BY_DEFAULT = ['java'];

export function targetOf({ kubeops, request }: Configuration): Record<string, unknown> {
  const invalid = (problem: string) => new OpsError('InvalidArgument', problem);
  if (request !== 'launch') throw invalid('It needs "request": "launch".');
  if (!isRecord(kubeops)) throw invalid('It must be an object with "kind" and "name".');
  const unknown = Object.keys(kubeops).find((key) => !Object.hasOwn(FIELDS, key));
  if (unknown === undefined) return kubeops;
  throw invalid(`It has no field "${unknown}". It takes: ${Object.keys(FIELDS).join(', ')}.`);
}

const listOf = ({ environment }: Configuration) =>
  Array.isArray(environment) ? environment.filter(isRecord) : [];
const mapOf = ({ env }: Configuration) => (isRecord(env) ? env : {});
const takesAList = ({ type }: Configuration) => WITH_A_LIST.includes(String(type));

export function ownVariablesOf(configuration: Configuration): string[] {
  return takesAList(configuration)
    ? listOf(configuration).map(({ name }) => String(name))
    : Object.keys(mapOf(configuration));
}

/** To start a program in a terminal, the editor types its variables on the command line. */
export function wouldTypeVariables({ type, console }: Configuration): boolean {
  if (SAFE_IN_A_TERMINAL.includes(String(type))) return false;
  return console === undefined
    ? IN_A_TERMINAL_BY_DEFAULT.includes(String(type))
    : console === 'integratedTerminal' || console === 'externalTerminal';
}

export function withVariables<T extends Configuration>(
  configuration: T,
  variables: Readonly<Record<string, string>>,
): T {
  const listed = Object.entries(variables).map(([name, value]) => ({ name, value }));
  return {
    ...configuration,
    ...(takesAList(configuration)
      ? { environment: [...listed, ...listOf(configuration)] }
      : { env: { ...variables, ...mapOf(configuration) } }),
    ...(wouldTypeVariables(configuration) && { console: 'internalConsole' }),
  };
}
