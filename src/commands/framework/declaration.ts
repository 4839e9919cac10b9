import * as z from 'zod';
import { OpsError } from '../../ops';
import type { Argument, Call, Param } from './call';
import { onKeys, type Keybinding, type Menu, type RowKey } from './menus';
import { group } from './params';

interface Description {
  /** Without the `kubeops.` prefix. */
  readonly id: string;
  readonly title: string;
  /** A codicon's name. */
  readonly icon?: string;
  /** One sentence for the reference. A command without one is internal, and is left out of it. */
  readonly summary?: string;
  /** What a call with arguments returns, for the reference. */
  readonly returns?: string;
  /** A read-only cluster refuses `write` and `access`, and its rows do not offer them. */
  readonly effect: Call['effect'];
  readonly menus?: readonly Menu[];
  /** When the palette shows it. By default always, or if it takes a cluster, while there is one. */
  readonly palette?: boolean | string;
  readonly keybinding?: Keybinding;
  /** Keys that run it on the row with the focus. The menus show the first. */
  readonly rowKeys?: readonly RowKey[];
  /** It acts on all selected rows. A `targetsParam` says so by itself. */
  readonly severalRows?: boolean;
}

export interface Command extends Description {
  readonly args: readonly Argument[];
  readonly keybindings: readonly Keybinding[];
  execute(call: Call): Promise<unknown>;
}

interface Behaviour<V, R> {
  /** They are resolved in order, and the rest gets their values. */
  readonly params: { [K in keyof V]: Param<V[K]> };
  /** The body, which neither asks nor shows. */
  readonly run: (values: V, call: Call) => R | Promise<R>;
  /** Shows the body's result to a person. */
  readonly show?: (result: R, values: V, call: Call) => unknown;
  /** For a person, runs in the body's place: to ask before `run`, or to do something else. */
  readonly interact?: (values: V, call: Call, run: (values?: V) => Promise<R>) => unknown;
}

export function command<V extends object, R>(declaration: Description & Behaviour<V, R>): Command {
  const { params, run, show, interact, ...description } = declaration;
  const all = group<V>(params);
  const { keybinding, rowKeys = [] } = description;
  return {
    severalRows: all.args.some(({ target }) => target?.several),
    ...description,
    args: all.args,
    keybindings: [...(keybinding ? [keybinding] : []), ...onKeys(rowKeys)],
    async execute(call) {
      refuseUnknown(description.id, all.args, call.args);
      const values = await call.value(all);
      if (!call.interactive) return run(values, call);
      const runAndShow = async (chosen: V = values) => {
        const result = await run(chosen, call);
        await show?.(result, chosen, call);
        return result;
      };
      return interact ? interact(values, call, runAndShow) : runAndShow();
    },
  };
}

/** Harmless where a command has no use for them, so that any `Ref` is a valid argument. */
const ALWAYS_ACCEPTED = [
  ...['interactive', 'cluster', 'connection', 'apiVersion', 'kind', 'namespace'],
  ...['wait', 'timeout'],
];

/** A misspelt `dryRun` must not become a real write. */
function refuseUnknown(id: string, declared: readonly Argument[], args: Call['args']): void {
  const keys = declared.map(({ key }) => key);
  const unknown = Object.keys(args).find(
    (key) => args[key] !== undefined && ![...keys, ...ALWAYS_ACCEPTED].includes(key),
  );
  if (unknown === undefined) return;
  const known = keys.join(', ') || 'none';
  throw new OpsError(
    'InvalidArgument',
    `kubeops.${id} has no argument "${unknown}". It takes: ${known}.`,
  );
}

/** The JSON Schema of a command's argument object. */
export function inputSchemaOf({ args }: Command): z.core.JSONSchema.JSONSchema {
  const shape = args.map(({ key, schema, doc, fallback, isRequired }) => {
    const described = schema.meta({ description: doc, default: fallback });
    return [key, isRequired ? described : described.optional()] as const;
  });
  return z.toJSONSchema(z.strictObject(Object.fromEntries(shape)), {
    io: 'input',
    unrepresentable: 'any',
  });
}

/** A JSON schema as `contributes.configuration` takes it. */
export interface Setting {
  readonly markdownDescription: string;
  /** Its value from an untrusted workspace is ignored. */
  readonly restricted?: boolean;
  readonly [keyword: string]: unknown;
}

interface View {
  readonly id: string;
  readonly name: string;
  readonly when?: string;
  readonly visibility?: 'collapsed';
  /** Its share of the side bar's height, against 1 for the others. */
  readonly initialSize?: number;
}

/** All that one part of the product adds to the editor. `package.json` is generated from these. */
export interface Area {
  readonly title: string;
  readonly commands: readonly Command[];
  /** By their full name: `kubeops.applyOnSave`. */
  readonly settings?: Record<string, Setting>;
  readonly views?: readonly View[];
  /** Defaults for VS Code's own settings, such as those of a language. */
  readonly configurationDefaults?: Record<string, unknown>;
  readonly activationEvents?: readonly string[];
  /** Any other contribution point whose value is a list, such as `viewsWelcome` or `colors`. */
  readonly contributes?: Record<string, readonly unknown[]>;
}
