// Sets what a new container would get beside what the running one has.
import { CONFIG_MAP, SECRET, type Container, type Pod } from '../../model';
import { namedIn } from './data';
import { expandReferences } from './expand';
import { fromData, type Resolved } from './resolve';
import { looksLikeServiceVariable } from './service-variables';
import type { Variable } from './variable';

export interface ComparedVariable extends Variable {
  /** Set where the running container has another value. Null if it has none. */
  readonly running?: string | null;
  /** The running value can be secret where the new one is not, as its source may have been another. */
  readonly isRunningSecret?: boolean;
  /** The running value was not read, and a key of its source was written after the container started. */
  readonly mayHaveChanged?: boolean;
}

/** The runtime sets these in every container. */
const OF_THE_RUNTIME = ['PATH', 'HOME', 'HOSTNAME'];

/** `started` is the container as the running pod declares it. */
export function compareWithRunning(
  { variables, unread, whyServiceUnknown }: Resolved,
  running: ReadonlyMap<string, string>,
  { pod, started, declared }: { pod: Pod; started: Container; declared: Container },
  wasRewritten: (variable: Variable) => boolean,
): ComparedVariable[] {
  const secrecyOf = secrecyIn(started);
  const compared = [...variables.values()].map((variable): ComparedVariable => {
    const held = running.get(variable.name) ?? null;
    if (held === variable.value) return variable;
    const secrecy = secrecyOf(variable.name);
    const isRunningSecret =
      variable.isSecret || secrecy === 'secret' || (secrecy === 'maybe' && !wasRewritten(variable));
    return { ...variable, running: held, isRunningSecret };
  });

  const entries = new Map(started.env?.map((entry) => [entry.name, entry]));
  const undeclared = (name: string, value: string): ComparedVariable => {
    const isSecret = secrecyOf(name) !== 'plain' && !OF_THE_RUNTIME.includes(name);
    const gone = { name, running: value, inputs: [], isSecret, isRunningSecret: isSecret };
    const entry = entries.get(name);
    const { secretKeyRef, configMapKeyRef } = entry?.valueFrom ?? {};
    const selector = secretKeyRef ?? configMapKeyRef;
    if (selector) {
      const object = namedIn(pod.metadata, secretKeyRef ? SECRET : CONFIG_MAP, selector.name);
      return { ...gone, ...fromData(name, { object, key: selector.key }) };
    }
    if (entry) return { ...gone, source: { type: 'env' } };
    if (looksLikeServiceVariable(name, value)) {
      const plain = { isSecret: false, isRunningSecret: false };
      return { ...gone, ...plain, source: { type: 'service' }, unknown: whyServiceUnknown(name) };
    }
    const source = unread.findLast(({ prefix }) => name.startsWith(prefix));
    if (source && !OF_THE_RUNTIME.includes(name)) {
      const key = name.slice(source.prefix.length);
      return { ...gone, ...fromData(name, { object: source.object, key }), unknown: source.why };
    }
    // A key that was removed from an `envFrom` cannot be told from a variable of the image.
    const ofImage = { name, source: { type: 'image' }, inputs: [], isSecret } as const;
    return started.image === declared.image
      ? { ...ofImage, value }
      : { ...gone, ...ofImage, unknown: 'A new container would have another image.' };
  };
  const others = [...running].filter(([name]) => !variables.has(name));
  return [...compared, ...others.map(([name, value]) => undeclared(name, value))];
}

type Secrecy = 'secret' | 'maybe' | 'plain';

/** By the spec alone, as the Secrets may have lost keys since. `maybe` is what an `envFrom` could have set. */
function secrecyIn({ env = [], envFrom = [] }: Container): (name: string) => Secrecy {
  const prefixes = envFrom.flatMap(({ secretRef, prefix = '' }) => (secretRef ? [prefix] : []));
  const known = new Map<string, Secrecy>();
  const secrecyOf = (name: string): Secrecy =>
    known.get(name) ?? (prefixes.some((prefix) => name.startsWith(prefix)) ? 'maybe' : 'plain');
  for (const { name, value = '', valueFrom } of env) {
    const parts: Secrecy[] = [];
    expandReferences(value, (referred) => void parts.push(secrecyOf(referred)));
    if (valueFrom?.secretKeyRef ?? valueFrom?.fileKeyRef) parts.push('secret');
    if (valueFrom?.configMapKeyRef?.optional) parts.push(secrecyOf(name));
    known.set(name, (['secret', 'maybe'] as const).find((each) => parts.includes(each)) ?? 'plain');
  }
  return secrecyOf;
}

/** Whether the running container is known to have another value than a new one would get. */
export function hasChanged({ running, unknown }: ComparedVariable): boolean {
  return running !== undefined && unknown === undefined;
}
