import * as z from 'zod';
import type { ConfiguredAction } from '../../editor/actions/configured';
import { faultOfAction, OpsError, type ActionBody, type CustomAction } from '../../ops';
import type { Setting } from '../framework';

/** With Shift, F forwards a port, and A, C, M, N, S and T sort the table. */
export const KEYS = 'bdeghijklopqruvwxyz'.split('').map((letter) => `shift+${letter}`);

const word = z.string().min(1);
const argv = z.array(z.string()).min(1);

const written = z.strictObject({
  url: word.optional().describe('A page to open in the browser.'),
  exec: argv.optional().describe('A program and its arguments, to run in the container.'),
  local: argv.optional().describe('A program and its arguments, to run on this machine.'),
  kinds: z.array(word).optional().describe('Only for these kinds, as kubectl names them.'),
  labelSelector: word.optional().describe('Only for objects with these labels.'),
  container: word
    .optional()
    .describe('The container. Default: the container that kubectl would choose.'),
  key: z.enum(KEYS).optional().describe('Runs it on the row that has the focus.'),
  terminal: z
    .boolean()
    .optional()
    .describe('Run it in a terminal. Default: true for exec, and false for local.'),
  readOnly: z
    .boolean()
    .optional()
    .describe('This local program changes nothing, so it may run on a protected cluster.'),
});

export const ACTIONS_SETTING: Setting = {
  type: 'object',
  default: {},
  restricted: true,
  markdownDescription:
    'Your own commands for rows, by name. Each has a `url`, an `exec` or a `local` program, with variables such as `${namespace}` and `${name}`.',
  get additionalProperties() {
    const { $schema, ...schema } = z.toJSONSchema(written);
    return schema;
  },
};

export interface OwnAction extends CustomAction {
  readonly container?: string;
  readonly readOnly: boolean;
}

/** The error is given and not thrown, because one broken action must not hide the others. */
export function readAction(configured: ConfiguredAction): OwnAction | OpsError {
  const { name, isFromWorkspace } = configured;
  const broken = (fault: string) =>
    new OpsError('InvalidConfig', `The action "${name}" in kubeops.actions ${fault}.`);
  const parsed = written.safeParse(configured.written);
  if (!parsed.success) {
    const faults = parsed.error.issues.map(({ path, message }) =>
      path.length > 0 ? `${path.join('.')}: ${message}` : message,
    );
    return broken(`is not valid. ${faults.join('. ')}`);
  }
  const { url, exec, local, terminal = exec !== undefined, readOnly, ...rest } = parsed.data;
  const bodies: ActionBody[] = [
    ...(url ? [{ type: 'url', url } as const] : []),
    ...(exec ? [{ type: 'exec', argv: exec } as const] : []),
    ...(local ? [{ type: 'local', argv: local } as const] : []),
  ];
  const [body] = bodies;
  if (!body || bodies.length > 1) return broken('must have exactly one of url, exec and local');
  // A workspace cannot exempt its own programs from the user's protection.
  const action = { ...rest, name, body, terminal, readOnly: !!readOnly && !isFromWorkspace };
  const fault = faultOfAction(action);
  return fault ? broken(fault) : action;
}
