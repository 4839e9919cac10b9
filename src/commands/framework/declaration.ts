import type { Call, Param } from './call';
import type { Menu } from './menus';

type Values<P> = { [K in keyof P]: P[K] extends Param<infer T> ? T : never };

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
  readonly effect: 'read' | 'write' | 'access';
  readonly menus?: readonly Menu[];
  /** When the palette shows it. By default always, or if it takes a cluster, while there is one. */
  readonly palette?: boolean | string;
  readonly keybinding?: { readonly key: string; readonly mac?: string; readonly when: string };
}

export interface Command extends Description {
  readonly params: readonly Param<unknown>[];
  execute(call: Call): Promise<unknown>;
}

/** Declares a command. Its `params` are resolved in order, and then `run` gets their values. */
export function command<P extends Record<string, Param<unknown>>>(
  declaration: Description & {
    readonly params: P;
    readonly run: (values: Values<P>, call: Call) => unknown;
  },
): Command {
  const { params, run, ...description } = declaration;
  return {
    ...description,
    params: Object.values(params),
    async execute(call) {
      const values: Record<string, unknown> = {};
      for (const [name, param] of Object.entries(params)) values[name] = await call.value(param);
      return run(values as Values<P>, call);
    },
  };
}

/** A JSON schema as `contributes.configuration` takes it. */
export interface Setting {
  readonly markdownDescription: string;
  /** Its value from an untrusted workspace is ignored. */
  readonly restricted?: boolean;
  readonly [keyword: string]: unknown;
}

/** All that one part of the product adds to the editor. `package.json` is generated from these. */
export interface Area {
  readonly title: string;
  readonly commands: readonly Command[];
  /** By their full name: `kubeops.applyOnSave`. */
  readonly settings?: Record<string, Setting>;
  readonly views?: readonly { id: string; name: string; when?: string; visibility?: 'collapsed' }[];
  /** Defaults for VS Code's own settings, such as those of a language. */
  readonly configurationDefaults?: Record<string, unknown>;
  readonly activationEvents?: readonly string[];
  /** Any other contribution point whose value is a list, such as `viewsWelcome` or `colors`. */
  readonly contributes?: Record<string, readonly unknown[]>;
}
