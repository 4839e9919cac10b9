import type { ComparisonOperator, Operator } from '../python/operators';
import type { PythonValue } from '../python/values';

export interface CallArgument {
  /** A keyword, or `*` or `**` before a collection of arguments. */
  readonly name?: string;
  readonly value: Expression;
}

/** A filter or a test, without the value that it is applied to. */
export interface FilterCall {
  readonly at: number;
  readonly name: string;
  readonly args: readonly CallArgument[];
}

export type Expression = { readonly at: number } & (
  | { type: 'constant'; value: PythonValue }
  | { type: 'name'; name: string }
  | { type: 'list' | 'tuple'; items: Expression[] }
  | { type: 'dict'; entries: [Expression, Expression][] }
  | { type: 'attribute'; of: Expression; name: string; end: number }
  | { type: 'item'; of: Expression; key: Expression; end: number }
  | { type: 'slice'; of: Expression; bounds: (Expression | undefined)[] }
  | { type: 'call'; of: Expression; args: CallArgument[] }
  | { type: 'filter' | 'test'; of: Expression; applied: FilterCall }
  | { type: 'not'; of: Expression }
  | { type: 'and' | 'or'; left: Expression; right: Expression }
  | { type: 'operation'; operator: Operator; left: Expression; right: Expression }
  | { type: 'comparison'; first: Expression; rest: [ComparisonOperator, Expression][] }
  | { type: 'choice'; condition: Expression; then: Expression; otherwise?: Expression }
  /** The text that statements give. */
  | { type: 'captured'; body: Statement[] }
  | ({ type: 'macro' } & Macro)
);

export interface Macro {
  readonly parameters: readonly { name: string; fallback?: Expression }[];
  readonly body: readonly Statement[];
}

/** A name, the attribute of a namespace, or several targets to unpack into. */
export type AssignmentTarget = { name: string; attribute?: string } | AssignmentTarget[];

export interface Loop {
  readonly target: AssignmentTarget;
  readonly over: Expression;
  readonly condition?: Expression;
  readonly body: readonly Statement[];
  readonly otherwise: readonly Statement[];
}

export type Statement = { readonly at: number } & (
  | { type: 'text'; text: string }
  | { type: 'print' | 'do'; value: Expression }
  | { type: 'set'; target: AssignmentTarget; value: Expression }
  | { type: 'with'; assignments: [AssignmentTarget, Expression][]; body: Statement[] }
  | { type: 'if'; condition: Expression; then: Statement[]; otherwise: Statement[] }
  | ({ type: 'for' } & Loop)
  | { type: 'break' | 'continue' }
);
