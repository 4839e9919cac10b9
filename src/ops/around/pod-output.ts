// Finds where a result quotes what a pod printed: in events, termination messages and diagnoses.
import type { Cluster } from '../cluster';
import { groupBy, isRecord, POD, valueAt } from '../model';
import { LEFT_OUT, maskedOutputs, type PodOutput } from './pod-secrets';

/** The object that a part of a result is about. */
interface Subject {
  readonly cluster?: string;
  readonly kind?: string;
  readonly namespace?: string;
  readonly name?: string;
  /** It is part of a write's outcome. Masking by value there would confirm the writer's guess. */
  readonly isWritten?: boolean;
}

interface Quote extends PodOutput {
  readonly cluster?: string;
}

/** A finding's sentence, which names its pod wherever it is repeated. */
const CANNOT_START =
  /(?<= of pod (?<pod>\S+) cannot start: (?:\w+HookError|RunContainerError|StartError|ContainerCannotRun): ).+/s;
/** Each matches the output in a text about a pod: a timeline's summary, an event's message, or evidence. */
const OUTPUTS = [
  /^((?:Unhealthy|ProbeWarning|Failed\w+Hook): .*?: )(.+)$/s,
  // The runtime quotes a command that it cannot run, with its variables expanded.
  /^((?:Failed: |Event Failed, [^:]*: )?Error: )(.*OCI runtime.*)$/s,
  /^((?:Liveness|Readiness|Startup) probe [^:]*: |\w+ lifecycle hook .*?: )(.+)$/s,
  /^(Event (?:Unhealthy|ProbeWarning|Failed\w+Hook), [^:]*: .*?: )(.+)$/s,
  /^(Waiting: (?:\w+Hook|RunContainer)Error: |Last exit[^:]*: code -?\d+, [^:]*: )(.+)$/s,
];

/**
 * Takes pods' secrets out of all that `result` quotes of their output. `clusterOf` gets no alias
 * for a plain object, which does not name its cluster.
 */
export async function withoutPodOutput<T>(
  clusterOf: (alias?: string) => Cluster | undefined,
  result: T,
  signal: AbortSignal,
): Promise<T> {
  const quotes: Quote[] = [];
  mapQuotes(result, {}, (quote) => {
    quotes.push(quote);
    return quote.output;
  });
  if (quotes.length === 0) return result;
  const masked = await Promise.all(
    [...groupBy(quotes, ({ cluster }) => clusterOf(cluster))].map(async ([cluster, all]) =>
      cluster ? [...(await maskedOutputs(cluster, all, signal))] : [],
    ),
  );
  const byQuote = new Map(masked.flat());
  // The second walk meets the quotes in the same order.
  const shown = quotes.map((quote) => byQuote.get(quote)).values();
  return mapQuotes(result, {}, () => shown.next().value ?? LEFT_OUT) as T;
}

/** For an error, which ends with the finding that explains it. */
export function withOutputLeftOut(message: string): string {
  return message.replace(CANNOT_START, LEFT_OUT);
}

function mapQuotes(value: unknown, outer: Subject, show: (quote: Quote) => string): unknown {
  if (typeof value === 'string') return mapText(value, outer, show);
  if (Array.isArray(value)) return value.map((each) => mapQuotes(each, outer, show));
  if (!isRecord(value)) return value;
  const subject = subjectOf(value, outer);
  const isLastWord =
    'exitCode' in value || /^(\w+Hook|RunContainer)Error$/.test(textOf(value.reason) ?? '');
  return Object.fromEntries(
    Object.entries(value).map(([key, each]) => [
      key,
      key === 'message' && isLastWord && subject.kind === POD.kind && typeof each === 'string'
        ? show(quoteOf(each, subject))
        : mapQuotes(each, subject, show),
    ]),
  );
}

function mapText(text: string, subject: Subject, show: (quote: Quote) => string): string {
  const sentence = text.includes(' cannot start: ') && CANNOT_START.exec(text);
  if (sentence) {
    const quote = quoteOf(sentence[0], { ...subject, name: sentence.groups?.pod });
    return text.slice(0, sentence.index) + show(quote);
  }
  if (subject.kind !== POD.kind && !subject.isWritten) return text;
  const [, lead, output] = OUTPUTS.map((pattern) => pattern.exec(text)).find(Boolean) ?? [];
  return lead && output ? lead + show(quoteOf(output, subject)) : text;
}

function quoteOf(output: string, { cluster, namespace, name, isWritten }: Subject): Quote {
  return {
    cluster,
    output,
    pod: namespace && name && !isWritten ? { namespace, name } : undefined,
  };
}

function subjectOf(record: Record<string, unknown>, outer: Subject): Subject {
  const named = [
    record.involvedObject,
    record.regarding,
    record.ref,
    // A diagnosis repeats its first finding as its reason.
    valueAt(record, ['findings', 0, 'ref']),
    record.kind === POD.kind && isRecord(record.metadata) && { ...record.metadata, ...POD },
  ].find((each) => isRecord(each));
  if (!named) return outer;
  return {
    cluster: textOf(named.cluster) ?? outer.cluster,
    kind: textOf(named.kind),
    namespace: textOf(named.namespace),
    name: textOf(named.name),
    isWritten: outer.isWritten === true || ('ref' in record && 'action' in record),
  };
}

const textOf = (value: unknown) => (typeof value === 'string' ? value : undefined);
