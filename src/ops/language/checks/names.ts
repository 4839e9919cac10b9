import {
  groupKind,
  isBuiltIn,
  isRecord,
  podSpecPath,
  textsAt,
  valueAt,
  type FieldPath,
  type Located,
  type TypeRef,
} from '../../model';
import { podLabelsOf } from '../../relations';
import type { Schema } from '../../schema';
import { containerPathsOf, isPlaceholder, NAME } from '../contents';
import type { Fault } from './fault';
import { missingField } from './fields';

interface Rule {
  readonly pattern: RegExp;
  readonly longest: number;
  readonly words: string;
}

const PART = '[a-z\\d](?:[-a-z\\d]*[a-z\\d])?';
const DOMAIN = `${PART}(?:\\.${PART})*`;
const WORD = '[A-Za-z\\d](?:[-\\w.]{0,61}[A-Za-z\\d])?';
const ENDS = 'with a letter or a digit at each end';

const rule = (pattern: string, longest: number, words: string): Rule => ({
  pattern: new RegExp(`^(?:${pattern})$`),
  longest,
  words,
});
const DNS_LABEL = rule(PART, 63, `up to 63 lower-case letters, digits and "-", ${ENDS}`);
const SUBDOMAIN = rule(DOMAIN, 253, `up to 253 lower-case letters, digits, "-" and ".", ${ENDS}`);
const LABEL_VALUE = rule(`|${WORD}`, 63, `up to 63 letters, digits, "-", "_" and ".", ${ENDS}`);
const LABEL_KEY = rule(
  `(?:${DOMAIN}/)?${WORD}`,
  317,
  `${LABEL_VALUE.words}, after a prefix such as "example.com/" if you like`,
);

/** Other built-in kinds have rules of their own, and some take any name or none. */
const RULE_OF_KIND = new Map([
  ...['Namespace', 'Service'].map((kind) => [kind, DNS_LABEL] as const),
  ...`ConfigMap Secret ServiceAccount Pod PersistentVolumeClaim ReplicationController
    ResourceQuota Deployment.apps StatefulSet.apps DaemonSet.apps ReplicaSet.apps Job.batch
    CronJob.batch HorizontalPodAutoscaler.autoscaling Ingress.networking.k8s.io
    NetworkPolicy.networking.k8s.io StorageClass.storage.k8s.io`
    .split(/\s+/)
    .map((kind) => [kind, SUBDOMAIN] as const),
]);

export function nameFaults(object: TypeRef, schema: Schema): Fault[] {
  const isCustom = schema.definition === undefined;
  const ofKind = isCustom ? SUBDOMAIN : RULE_OF_KIND.get(groupKind(object));
  const isNamed = ['name', 'generateName'].some((key) => valueAt(object, ['metadata', key]));
  const check = (what: string, by: Rule, found: Located<string>[]) =>
    found.flatMap((name) => faultOf(what, by, name));
  return [
    ...(ofKind && !isNamed ? [missingField(NAME)] : []),
    ...(ofKind ? check('name', ofKind, textsAt(object, 'metadata.name')) : []),
    ...labelFaults(object, ['metadata', 'labels']),
    ...(isBuiltIn(object) ? podNameFaults(object) : []),
  ];
}

function podNameFaults(object: TypeRef): Fault[] {
  const labels = podLabelsOf(object)?.path;
  const names = [
    ...containerPathsOf(object).flatMap((container) => textsAt(object, 'name', container)),
    ...textsAt(object, 'volumes[].name', podSpecPath(object)),
  ];
  return [
    ...(labels && labels.length > 2 ? labelFaults(object, labels) : []),
    ...names.flatMap((name) => faultOf('name', DNS_LABEL, name)),
  ];
}

function labelFaults(object: TypeRef, at: FieldPath): Fault[] {
  const labels = valueAt(object, at);
  return Object.entries(isRecord(labels) ? labels : {}).flatMap(([key, value]) => {
    const path = [...at, key];
    return [
      ...faultOf('label key', LABEL_KEY, { value: key, path }, true),
      ...(typeof value === 'string' ? faultOf('label value', LABEL_VALUE, { value, path }) : []),
    ];
  });
}

function faultOf(
  what: string,
  by: Rule,
  { value, path }: Located<string>,
  isInKey = false,
): Fault[] {
  const fits = (text: string) => text.length <= by.longest && by.pattern.test(text);
  if (fits(value) || isPlaceholder(value)) return [];
  const message = `This is not a valid ${what}. It takes ${by.words}.`;
  const hyphenated = value.replace(/[\s_]+/g, '-');
  const meant = [hyphenated, hyphenated.toLowerCase()].find(fits);
  return [{ code: 'bad-name', severity: 'error', message, path, isInKey, meant }];
}
