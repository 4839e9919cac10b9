import { diagnoseAndTrace, type TracedDiagnosis } from '../around';
import type { Cluster, Pace } from '../cluster';
import { causeInWords, describeHealth, readinessOf, type Diagnosis, type Health } from '../health';
import {
  age,
  describeRef,
  EVENT,
  fieldEquals,
  messageOf,
  POD,
  podSelectorOf,
  throwIfAborted,
  type Ref,
} from '../model';
import { fields, indent, section, wrap } from './layout';
import { aboutObject, keepCurrent, type ReportOptions } from './live';

/** Each round makes several requests. */
const PACE: Pace = { shortestMs: 2000, longestMs: 30_000 };

/** Diagnoses again whenever the object, its pods or the warnings around it change. */
export function reportDiagnosis(
  cluster: Cluster,
  ref: Ref,
  options: ReportOptions & { readonly onDiagnosis: (diagnosis: Diagnosis) => void },
): Promise<never> {
  const { namespace } = ref;
  const current = async (own: Health | undefined) => {
    try {
      const diagnosis = await diagnoseAndTrace(cluster, ref, options.signal);
      options.onDiagnosis(diagnosis);
      return linesOf(diagnosis, own);
    } catch (error) {
      throwIfAborted(options.signal);
      return ['', ...wrap(`Not available. ${messageOf(error)}`)];
    }
  };
  return keepCurrent(cluster, `Diagnosis of ${describeRef(ref)}`, options, PACE, (lookup) =>
    aboutObject(ref, lookup, (object) => {
      const { watch } = lookup;
      const labelSelector = podSelectorOf(object);
      if (labelSelector) watch({ type: POD, namespace, labelSelector });
      if (namespace)
        watch({ type: EVENT, namespace, fieldSelector: fieldEquals('type', 'Warning') });
      return current(readinessOf(object, watch));
    }),
  );
}

function linesOf(
  { health, findings, changes }: TracedDiagnosis,
  own: Health | undefined,
): string[] {
  const sections = findings.flatMap(({ cause, message, evidence }) =>
    section(cause.charAt(0) + causeInWords(cause).slice(1), [
      ...wrap(message),
      ...(evidence.length > 0 ? ['', 'Evidence:', ...indent(evidence.flatMap(evidenceLines))] : []),
    ]),
  );
  const nothing =
    health === 'ready' ? 'Nothing is wrong.' : 'No fault was found. It may only need more time.';
  return [
    '',
    ...fields([['Health', own?.state === health ? describeHealth(own) : health]]),
    ...(sections.length > 0 ? sections : ['', nothing]),
    ...section(
      'Changed before it',
      changes.flatMap(({ time, ref, summary, by }) =>
        wrap(`${age(time)} ago, ${ref.kind} ${ref.name}: ${summary}${by ? `, by ${by}` : ''}`),
      ),
    ),
  ];
}

function evidenceLines(evidence: string): string[] {
  const [first = '', ...rest] = wrap(evidence);
  return [first, ...indent(rest)];
}
