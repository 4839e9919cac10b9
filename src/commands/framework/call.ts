import type * as vscode from 'vscode';
import type * as z from 'zod';
import type { withProgress } from '../../editor/ui/prompts';
import type { Services } from '../../editor/window/services';
import type { Subject } from '../../editor/window/subject';
import { OpsError } from '../../ops';
import type { TreeEntry } from '../../tree/node';
import type { KindFilter } from '../../tree/traits';
import { USER_POLICY, type CallPolicy } from './call-policy';

/** One key of a command's argument object. Its schema's title completes "must be …". */
export interface Argument<T = unknown> {
  readonly key: string;
  readonly schema: z.ZodType<T>;
  /** Its line in the reference. */
  readonly doc: string;
  readonly fallback?: T;
  readonly isRequired?: boolean;
  /** Set on a target's name: the kinds of the rows that can stand in for it, and how many. */
  readonly target?: { readonly kinds: KindFilter; readonly several: boolean };
}

/** A value that a command needs. It takes itself from the arguments or the click, or asks. */
export interface Param<T> {
  readonly args: readonly Argument[];
  resolve(call: Call): T | Promise<T>;
}

export type Place = Pick<Subject, 'cluster' | 'namespace'>;

/** How a command was started. */
export interface Invocation {
  readonly args: Readonly<Record<string, unknown>>;
  /** The clicked row, and then the rest of the selection if it is part of one. */
  readonly rows: readonly TreeEntry[];
  /** The rows were not clicked: they had the focus when a key or the palette ran the command. */
  readonly isByKeyboard?: boolean;
  readonly uris: readonly vscode.Uri[];
  /** What the rows or the live documents among the `uris` are about. */
  readonly subjects: readonly Subject[];
  /** Where the user was when they ran it from the palette. They are not asked for that. */
  readonly place?: Place;
  /** Whether a person is there to answer prompts and to see the result. */
  readonly interactive: boolean;
  /** Default: the user's. */
  readonly policy?: CallPolicy;
  /** Told what the result leaves out, where its shape has no place to say so. */
  readonly onGap?: (gap: string) => void;
  /** Aborts when the extension stops. For work that the user can cancel, use `work`. */
  readonly signal: AbortSignal;
  /** Runs `task`, with cancellable progress if a person waits and it takes a while. */
  readonly work: typeof withProgress;
}

/** One run of a command. */
export interface Call extends Invocation {
  readonly services: Services;
  readonly policy: CallPolicy;
  /** The command's title without its ellipsis, for prompts. */
  readonly title: string;
  readonly effect: 'read' | 'write' | 'access';
  /** What the caller gave for an argument. An error does not quote it, as it may be a secret. */
  given<T>(argument: Argument<T>): T | undefined;
  /** Resolves a parameter once, so that one parameter's prompt can use another's value. */
  value<T>(param: Param<T>): Promise<T>;
}

export function callOf(
  services: Services,
  { title, effect }: Pick<Call, 'title' | 'effect'>,
  invocation: Invocation,
): Call {
  const values = new Map<Param<unknown>, Promise<unknown>>();
  const call: Call = {
    ...invocation,
    policy: invocation.policy ?? USER_POLICY,
    services,
    effect,
    title: plainTitle(title),
    given({ key, schema }) {
      const value = invocation.args[key];
      if (value === undefined || value === null) return undefined;
      const parsed = schema.safeParse(value);
      if (parsed.success) return parsed.data;
      throw new OpsError('InvalidArgument', `"${key}" must be ${expectedOf(schema)}.`);
    },
    value<T>(param: Param<T>) {
      const value = values.get(param) ?? Promise.resolve().then(() => param.resolve(call));
      values.set(param, value);
      return value as Promise<T>;
    },
  };
  return call;
}

export function expectedOf(schema: z.ZodType): string {
  return schema.meta()?.title ?? 'valid';
}

export function plainTitle(title: string): string {
  return title.replace(/…$/, '');
}
