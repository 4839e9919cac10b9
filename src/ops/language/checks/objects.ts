import { closestTo, describeRemoval } from '../../manifest';
import { isBuiltIn, isRecord, valueAt, type TypeRef } from '../../model';
import { isPlaceholder } from '../contents';
import type { LanguageContext } from '../context';
import type { ManifestRole } from '../workspace';
import { faultsBetween } from './between';
import type { CheckedObjects } from './checked-objects';
import { didYouMean, type Fault, type FindingCode } from './fault';
import { fieldFaults } from './fields';
import { nameFaults } from './names';
import { workloadFaults } from './workloads';

/** What another file of a kustomization can make good. */
const LACKS: readonly FindingCode[] = [
  'missing-field',
  'missing-part',
  'selector-mismatch',
  'conflict',
];

export function removalFaults(object: TypeRef): Fault[] {
  const message = describeRemoval(object);
  return message ? [{ code: 'removed-api', severity: 'error', message, path: ['apiVersion'] }] : [];
}

export function objectFaults(
  object: TypeRef,
  around: LanguageContext,
  checked?: CheckedObjects,
): Fault[] {
  const isEncrypted = valueAt(object, ['sops', 'mac']) !== undefined;
  if (isEncrypted || describeRemoval(object)) return removalFaults(object);
  const known = around.schemaOf(object);
  if (!known) return around.isSchemaSettled(object) ? kindFaults(object, around) : [];
  const check = () => ({
    isPatch: hasDirective(object),
    ofFields: fieldFaults(object, known.schema, known.origin),
    ofWorkload: isBuiltIn(object) ? workloadFaults(object) : [],
  });
  const { isPatch, ofFields, ofWorkload } = checked?.get(object, known, check) ?? check();
  const role = isPatch ? 'patch' : around.situation.role;
  const within = [...ofFields, ...nameFaults(object, known.schema, around), ...ofWorkload].flatMap(
    (fault) => inRole(fault, role),
  );
  return onePerField(role === 'patch' ? within : [...within, ...faultsBetween(object, around)]);
}

/** The first error of a field says the most, and makes a warning needless. */
function onePerField(faults: readonly Fault[]): Fault[] {
  const kept = new Map<string, Fault>();
  for (const fault of faults) {
    const field = JSON.stringify([fault.path, fault.isInKey ?? false]);
    const first = kept.get(field);
    if (!first || (first.severity !== 'error' && fault.severity === 'error'))
      kept.set(field, fault);
  }
  return [...kept.values()];
}

function inRole(fault: Fault, role: ManifestRole): Fault[] {
  const isLack = LACKS.includes(fault.code);
  // A patch that its kustomization aims at a target can have any name.
  if (role === 'patch') return isLack || fault.code === 'bad-name' ? [] : [fault];
  // A base may hold a word such as CHANGE_ME, which its overlays replace.
  if (role === 'whole' || !(isLack || fault.code === 'bad-format')) return [fault];
  // Common labels make a selector, and kustomize gives a subject its namespace.
  const isFilledIn =
    fault.code !== 'conflict' &&
    isLack &&
    ['selector', 'namespace'].includes(String(fault.path.at(-1)));
  return isFilledIn ? [] : [{ ...fault, severity: 'warning' }];
}

/** `$patch: delete` and its like are only in a strategic merge patch. */
function hasDirective(value: unknown): boolean {
  if (typeof value !== 'object' || value === null) return false;
  if (isRecord(value) && (Object.hasOwn(value, '$patch') || Object.hasOwn(value, '$retainKeys')))
    return true;
  return Object.values(value).some(hasDirective);
}

function kindFaults(type: TypeRef, around: LanguageContext): Fault[] {
  const { apiVersion, kind } = type;
  if (isPlaceholder(apiVersion) || isPlaceholder(kind)) return [];
  const kinds = around.kinds().filter((each) => isBuiltIn(each) === isBuiltIn(type));
  const siblings = kinds.filter((each) => each.apiVersion === apiVersion).map((each) => each.kind);
  const home = kinds.findLast((each) => each.kind === kind)?.apiVersion;
  const [field, meant] = home ? ['apiVersion', home] : ['kind', closestTo(kind, siblings)];
  const fault = { code: 'unknown-kind', path: [field] } as const;
  // A cluster may have alpha and beta versions turned on.
  if (meant && home !== apiVersion && isBuiltIn(type) && !/alpha|beta/.test(apiVersion)) {
    const message = `${apiVersion} has no kind ${kind}.${didYouMean(meant)}`;
    return [{ ...fault, severity: 'error', message, meant }];
  }
  const message = `No schema is known for ${kind} in ${apiVersion}, so its fields are not checked. It needs its CRD, in the workspace or on the connected target.`;
  return [{ ...fault, severity: 'hint', message, path: ['kind'] }];
}
