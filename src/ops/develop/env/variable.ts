import type { Named } from '../../cluster';

/** One key of a ConfigMap or a Secret. */
export interface DataKey {
  readonly object: Named;
  readonly key: string;
}

export type VariableSource =
  | { readonly type: 'env' }
  | ({ readonly type: 'data' } & DataKey)
  | { readonly type: 'field'; readonly field: string }
  | { readonly type: 'service'; readonly service?: Named }
  /** Also what the runtime adds, such as `HOSTNAME`. Only a running container shows these. */
  | { readonly type: 'image' };

export interface Variable {
  readonly name: string;
  /** What a new container would get. Absent if it would get none, or if that is `unknown`. */
  readonly value?: string;
  /** Why the value cannot be told, as a sentence. */
  readonly unknown?: string;
  readonly source: VariableSource;
  /** The keys that its value is made of, also through `$(NAME)`. */
  readonly inputs: readonly DataKey[];
  readonly isSecret: boolean;
}

/** `env`, `ConfigMap/NAME`, `Secret/NAME`, `field`, `service` or `image` */
export function sourceName(source: VariableSource): string {
  return source.type === 'data' ? `${source.object.kind}/${source.object.name}` : source.type;
}
