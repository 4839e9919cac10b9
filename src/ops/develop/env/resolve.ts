// Works out a container's variables in the kubelet's order: `envFrom`, `env`, and then the Services.
import { namedKey, type Lookup, type Named } from '../../cluster';
import { CONFIG_MAP, isSecret, SECRET, type Container } from '../../model';
import { namedIn, readNamed, textsOf, type Reading } from './data';
import { fieldValue, resourceValue } from './downward';
import { expandReferences } from './expand';
import { serviceVariablesOf } from './service-variables';
import type { PodSubject } from './subject';
import type { DataKey, Variable } from './variable';

type EnvEntry = NonNullable<Container['env']>[number];

/** An `envFrom` whose keys are not known. */
export interface UnreadSource {
  readonly object: Named;
  readonly prefix: string;
  readonly why: string;
}

export interface Resolved {
  /** In the order in which they are first declared, with those of Services last. */
  readonly variables: ReadonlyMap<string, Variable>;
  readonly unread: readonly UnreadSource[];
  /** Why a Service may give a variable of this name, although none is listed. */
  readonly whyServiceUnknown: (name: string) => string | undefined;
  /** What would keep a new container from starting, as sentences. */
  readonly faults: readonly string[];
}

export function resolveVariables(
  subject: PodSubject,
  container: Container,
  lookup: Lookup,
): Resolved {
  const { metadata } = subject.declared;
  const services = serviceVariablesOf(subject.declared, lookup);
  const variables = new Map<string, Variable>();
  const unread: UnreadSource[] = [];
  const faults = new Set<string>();
  const read = textReader(lookup);

  for (const { configMapRef, secretRef, prefix = '' } of container.envFrom ?? []) {
    const { name, optional } = secretRef ?? configMapRef ?? {};
    const object = namedIn(metadata, secretRef ? SECRET : CONFIG_MAP, name);
    const data = read(object);
    if (data.state === 'found') {
      for (const [key, value] of data.object)
        variables.set(prefix + key, { ...fromData(prefix + key, { object, key }), value });
    } else if (data.state === 'unread') unread.push({ object, prefix, why: data.why });
    else if (!optional) faults.add(data.why);
  }

  /** Undefined if it sets nothing, so that an earlier value of its name stays. */
  const variableOf = ({ name, value = '', valueFrom }: EnvEntry): Variable | undefined => {
    if (!valueFrom) return expanded(name, value, referredTo);
    const { secretKeyRef, configMapKeyRef, fieldRef, resourceFieldRef, fileKeyRef } = valueFrom;
    const field = fieldRef?.fieldPath ?? resourceFieldRef?.resource ?? fileKeyRef?.path ?? '';
    const own = { name, source: { type: 'field', field }, inputs: [], isSecret: false } as const;
    if (fieldRef) return { ...own, ...fieldValue(field, subject) };
    if (resourceFieldRef)
      return { ...own, ...resourceValue(resourceFieldRef, container, subject, lookup) };
    const selector = secretKeyRef ?? configMapKeyRef;
    if (!selector) return { ...own, isSecret: true, unknown: 'It is read from a file in the pod.' };

    const { key, optional } = selector;
    const object = namedIn(metadata, secretKeyRef ? SECRET : CONFIG_MAP, selector.name);
    const [variable, data] = [fromData(name, { object, key }), read(object)];
    if (data.state === 'unread') return { ...variable, unknown: data.why };
    if (data.state === 'found' && data.object.has(key))
      return { ...variable, value: data.object.get(key) };
    if (optional) return undefined;
    const why = 'why' in data ? data.why : `${object.kind} ${object.name} has no key ${key}.`;
    faults.add(why);
    return { ...variable, unknown: why };
  };

  const referredTo = (name: string): Part | undefined => {
    const known = variables.get(name) ?? services.variables.get(name);
    if (known) return known;
    const source = unread.findLast(({ prefix }) => name.startsWith(prefix));
    const unknown = source?.why ?? services.whyUnknown(name);
    const mayBeSecret = source !== undefined && isSecret(source.object);
    return unknown === undefined ? undefined : { unknown, inputs: [], isSecret: mayBeSecret };
  };

  for (const entry of container.env ?? []) {
    const variable = variableOf(entry);
    if (variable) variables.set(entry.name, variable);
  }
  for (const [name, variable] of services.variables)
    if (!variables.has(name)) variables.set(name, variable);
  return { variables, unread, whyServiceUnknown: services.whyUnknown, faults: [...faults] };
}

type Part = Omit<Variable, 'name' | 'source'>;

/** What refers to a secret is secret, and what refers to an unknown value is unknown. */
function expanded(name: string, text: string, find: (name: string) => Part | undefined): Variable {
  const parts: Part[] = [];
  const value = expandReferences(text, (referred) => {
    const part = find(referred);
    if (part) parts.push(part);
    return part?.value;
  });
  const unknown = parts.find((part) => part.unknown)?.unknown;
  return {
    name,
    ...(unknown ? { unknown } : { value }),
    source: { type: 'env' },
    inputs: [...new Set(parts.flatMap(({ inputs }) => inputs))],
    isSecret: parts.some((part) => part.isSecret),
  };
}

export function fromData(name: string, input: DataKey): Variable {
  const source = { type: 'data', ...input } as const;
  return { name, source, inputs: [input], isSecret: isSecret(input.object) };
}

/** Decodes each object once, however many variables name it. */
function textReader(lookup: Lookup): (named: Named) => Reading<Map<string, string>> {
  const known = new Map<string, Reading<Map<string, string>>>();
  return (named) => {
    const earlier = known.get(namedKey(named));
    if (earlier) return earlier;
    const read = readNamed(lookup, named);
    const texts = read.state === 'found' ? { ...read, object: textsOf(read.object) } : read;
    known.set(namedKey(named), texts);
    return texts;
  };
}
