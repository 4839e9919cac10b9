import { isDeepStrictEqual } from 'node:util';
import { unmetFields } from '../fields';
import {
  describeImmutable,
  isRecord,
  isSecret,
  OpsError,
  POD,
  sameKind,
  valueAt,
  saysDenied,
  saysImmutable,
  type KubeObject,
  type Ref,
} from '../model';
import { bundledShape } from '../schema';
import type { Attempt } from './write';

/** A refused patch comes back as `Invalid value: "<the whole patched object>": <the reason>`. */
const ECHOED_OBJECT = /Invalid value: "(?:\{|map\[)[^"\\]*(?:\\.[^"\\]*)*": /g;
const ECHOED_VALUE = /Invalid value: "[^"\\]*(?:\\.[^"\\]*)*": /g;

interface Attempted {
  readonly ref: Ref;
  readonly before: KubeObject | null;
  readonly subresource?: string;
}

/** Rewords the server's refusal of a write whose body was `sent`, where that is of no use as it is. */
export function explainRefusal(
  thrown: unknown,
  { ref, before, subresource }: Attempted,
  sent: unknown,
): unknown {
  if (!(thrown instanceof OpsError) || !thrown.status) return thrown;
  if (thrown.status.code === 415) {
    return new OpsError(
      'Rejected',
      `${ref.kind} does not take this type of patch. A custom resource takes "merge" or "json".`,
      { status: thrown.status },
    );
  }
  const error = without(isSecret(ref) ? ECHOED_VALUE : ECHOED_OBJECT, thrown);
  const causes = immutableCausesOf(error);
  if (!before || causes.length === 0 || subresource || saysDenied(error.message)) return error;
  if (sameKind(ref, POD) && changesResources(before, sent)) {
    return error.with(
      { hint: 'Patch it with "subresource": "resize".' },
      "A pod's resources change only through its subresource resize.",
    );
  }

  const fields = immutableFieldsOf(error, before, sent);
  const reasons = new Set(causes.map(({ message = '' }) => reasonIn(message)));
  const message = `${describeImmutable(fields)}, so this change needs delete and recreate. The server says: ${[...reasons].join('; ')}`;
  return error.with({}, message);
}

/** Whether the server says that a field cannot be changed. */
export function isImmutableRefusal(error: OpsError): boolean {
  return immutableCausesOf(error).length > 0 || /immutable/.test(error.status?.message ?? '');
}

/** The fields for which the server refused to apply over an object, and would not for a new one. */
export function refusedAsImmutable(attempt: Attempt): string[] {
  const { change } = attempt;
  if (!('error' in attempt) || change.type !== 'apply' || !change.before) return [];
  if (change.recreates || saysDenied(attempt.error.status?.message ?? '')) return [];
  return immutableFieldsOf(attempt.error, change.before, change.object);
}

function immutableFieldsOf(error: OpsError, before: KubeObject, sent: unknown): string[] {
  const fields = immutableCausesOf(error).flatMap(({ field = '', message = '' }) =>
    narrow(field, firstLine(message), before, sent),
  );
  return [...new Set(fields)];
}

function immutableCausesOf({ status }: OpsError) {
  const causes = status?.details?.causes ?? [];
  return causes.filter(({ message = '' }) => saysImmutable(firstLine(message)));
}

function without(echo: RegExp, error: OpsError): OpsError {
  const { status } = error;
  const clean = (text = '') => text.replace(echo, '');
  const causes = status?.details?.causes?.map((cause) => ({
    ...cause,
    message: clean(cause.message),
  }));
  const details = status?.details && { ...status.details, causes };
  return error.with(
    { status: { ...status, message: clean(status?.message), details } },
    clean(error.message),
  );
}

function firstLine(text: string): string {
  return text.split('\n', 1).join('');
}

/** A cause is `<type>: <the whole value>: <reason>`, and may end in a diff of Go structures. */
function reasonIn(message: string): string {
  return firstLine(message).split(': ').at(-1) ?? '';
}

/** Pods, PVCs and StatefulSets blame all of `spec`, and list the fields of it that may change. */
function narrow(field: string, reason: string, before: KubeObject, sent: unknown): string[] {
  if (field !== 'spec') return [field];
  const changed = Array.isArray(sent)
    ? sent.flatMap(
        (operation) => /^\/spec\/([^/]+)/.exec(String(valueAt(operation, ['path'])))?.[1] ?? [],
      )
    : changedKeys(before.spec, valueAt(sent, ['spec']));
  const frozen = changed.filter((key) => !reason.includes(key));
  // A field may differ only in the defaults that the live one has been given.
  const unmet = unmetFields(before, sent, bundledShape(before));
  const certain = frozen.filter((key) =>
    unmet.some(({ steps }) => steps[0] === 'f:spec' && steps[1] === `f:${key}`),
  );
  const blamed = [certain, frozen, changed].find((keys) => keys.length > 0);
  return blamed?.map((key) => `spec.${key}`) ?? [field];
}

function changesResources(pod: KubeObject, sent: unknown): boolean {
  if (Array.isArray(sent))
    return sent.some((each) =>
      /^\/spec\/\w*ontainers\/\d+\/resources/.test(String(valueAt(each, ['path']))),
    );
  return unmetFields(pod, sent, bundledShape(pod)).some(({ steps }) => steps[3] === 'f:resources');
}

function changedKeys(before: unknown, after: unknown): string[] {
  return isRecord(after)
    ? Object.keys(after).filter((key) => !isDeepStrictEqual(after[key], valueAt(before, [key])))
    : [];
}
