// An object against those that it names or selects. What cannot be told is not reported.
import { closestTo } from '../../manifest';
import {
  CONFIG_MAP,
  formatSelector,
  groupKind,
  isAmong,
  listSome,
  sameKind,
  SECRET,
  SERVICE,
  SERVICE_ACCOUNT,
  valueAt,
  valuesAt,
  type FieldPath,
  type Located,
  type TypeRef,
} from '../../model';
import { namespaceOf, referencesOf, selectorOf, type Reference } from '../../relations';
import { isPlaceholder } from '../contents';
import { keysAndPortsOf, podSourceOf, type KeysAndPorts } from '../lookups';
import type { LanguageContext } from '../context';
import { didYouMean, type Fault } from './fault';

const NEEDED_KINDS = [CONFIG_MAP, SECRET, SERVICE_ACCOUNT, SERVICE];
/** Every namespace gets these. */
const AUTOMATIC = ['ServiceAccount/default', 'ConfigMap/kube-root-ca.crt'];

const warning = (path: FieldPath, message: string, meant?: string): Fault => ({
  code: 'missing-object',
  severity: 'warning',
  message: message + didYouMean(meant),
  path,
  meant,
});

export function faultsBetween(object: TypeRef, around: LanguageContext): Fault[] {
  if (!around.isWorkspaceRead()) return [];
  return [
    ...referencesOf(object)
      .filter((reference) => isNeeded(reference, object))
      .flatMap((reference) => referenceFaults(reference, around)),
    ...(sameKind(object, SERVICE) ? serviceFaults(object, around) : []),
  ];
}

function isNeeded({ to, via, optional }: Reference, object: TypeRef): boolean {
  if (optional || via === 'owner' || via === 'governingService') return false;
  if (AUTOMATIC.includes(`${groupKind(to)}/${to.name}`)) return false;
  if (isPlaceholder(to.name) || isPlaceholder(to.namespace)) return false;
  const annotations = Object.keys(valueAt(object, ['metadata', 'annotations']) ?? {});
  const isIssued = annotations.some((key) => key.startsWith('cert-manager.io/'));
  return isAmong(to, NEEDED_KINDS) && !(via === 'certificate' && isIssued);
}

function referenceFaults({ to, path, keys, port }: Reference, around: LanguageContext): Fault[] {
  const written = around.workspace.named(to);
  const where = `in the workspace or on ${around.describeTarget(to.namespace)}`;
  if (written.length === 0) {
    const isLive = around.isLive(to);
    if (isLive === undefined) return [];
    if (!isLive) {
      const names = around.workspace.ofKind(to, to.namespace).map(({ name }) => name);
      const live = around.liveNames(to, to.namespace)?.items ?? [];
      const meant = closestTo(to.name, [...names, ...live]);
      return [warning(path, `There is no ${to.kind} "${to.name}" ${where}.`, meant)];
    }
  }
  if (written.some(({ isMade }) => isMade)) return [];
  const lacking = (
    what: string,
    field: keyof KeysAndPorts,
    wanted: Located<string | number>,
  ): Fault[] => {
    const inFiles = written.flatMap(({ object }) => keysAndPortsOf(object)[field]);
    if (inFiles.includes(wanted.value) || [wanted.value, ...inFiles].some(isPlaceholder)) return [];
    const live = around.liveOffer(to);
    if (live === undefined) return [];
    const offered = [...inFiles, ...(live?.[field] ?? [])];
    // A Service without ports stands for an outside name.
    if (offered.includes(wanted.value) || (field === 'ports' && offered.length === 0)) return [];
    const texts = offered.filter((each) => typeof each === 'string');
    const meant = typeof wanted.value === 'string' ? closestTo(wanted.value, texts) : undefined;
    const message = `${to.kind} "${to.name}" has no ${what} "${wanted.value}" ${where}.`;
    return [warning(wanted.path, message, meant)];
  };
  return [
    ...keys.flatMap((key) => lacking('key', 'keys', key)),
    ...(port ? lacking('port', 'ports', port) : []),
  ];
}

function serviceFaults(service: TypeRef, around: LanguageContext): Fault[] {
  const [selector, namespace] = [selectorOf(service), namespaceOf(service)];
  const values = Object.values<unknown>(selector?.value.matchLabels ?? {});
  if (!selector || values.some((value) => typeof value !== 'string' || isPlaceholder(value)))
    return [];
  const written = around
    .writtenSelected(selector.value, namespace)
    .map(({ object }) => podSourceOf(object));
  const lackedBy = (sources: typeof written) =>
    targetPortsOf(service).filter(({ value }) =>
      sources.every(({ ports }) => lacksPort(ports, value)),
    );
  if (written.length > 0 && lackedBy(written).length === 0) return [];

  const live = around.liveSelected(selector.value, namespace);
  const selected = [...written, ...live.items];
  if (selected.length === 0) {
    const where = `in the workspace or on ${around.describeTarget(namespace)}`;
    const message = `No workload ${where} has the labels ${formatSelector(selector.value)}.`;
    return live.isComplete ? [warning(selector.path, message)] : [];
  }
  const ports = [...new Set(selected.flatMap((source) => source.ports))].map(String);
  const have = ports.length > 0 ? ` They have ${listSome(ports, 8)}.` : '';
  return lackedBy(selected).map(({ value, path }) =>
    warning(path, `None of the selected pods has the port ${value}.${have}`),
  );
}

/** A Service that gives no `targetPort` sends to the number of its own port. */
function targetPortsOf(service: TypeRef): Located<string | number>[] {
  return valuesAt(service, 'spec.ports[]')
    .flatMap(
      ({ path }) => valuesAt(service, 'targetPort', path)[0] ?? valuesAt(service, 'port', path),
    )
    .filter((port): port is Located<string | number> =>
      ['string', 'number'].includes(typeof port.value),
    );
}

/** A container can listen on a number that it does not declare, so one that declares none may have any. */
function lacksPort(ports: readonly unknown[], port: string | number): boolean {
  if (ports.includes(port) || [port, ...ports].some(isPlaceholder)) return false;
  return typeof port === 'string' || ports.length > 0;
}
