import { delimiter, join, resolve } from 'node:path';
import { isRecord, OpsError, toOpsError, writtenPath } from '../../model';
import {
  environmentVariables,
  FIELD_NAMES,
  FIELDS,
  type FieldName,
  type FieldValue,
} from './fields';
import type { ConnectionHost, ProcessEnv, Settings } from '../host';
import { invalidConfig, type Sourced } from '../profile';
import { basicAuthorization } from '../server-url';

export type Fields = { readonly [Name in FieldName]?: Sourced<FieldValue<Name>> };

/**
 * The fields that one place gives. Its faults are kept beside them and not thrown, so that an alias
 * with one bad field still protects its server.
 */
export interface SettingsLayer {
  readonly fields: Fields;
  readonly faults: readonly { readonly field: string; readonly error: OpsError }[];
  readonly isCall?: boolean;
  /** No kubeconfig is looked for unless some layer asks for one. */
  readonly standsAlone?: boolean;
}

type Given = readonly [name: string, value: unknown, source: string];
type Place = Pick<ConnectionHost, 'env' | 'home' | 'workspaceFolder'>;

export function settingsLayer(settings: Settings, scope: string, place: Place): SettingsLayer {
  const source = (name: string) => `kubeops.${name} in ${scope} settings`;
  const given = FIELD_NAMES.map((name): Given => [name, settings[name], source(name)]);
  return limitedTo(scope, readLayer(given, place, true));
}

export function aliasLayer(
  alias: string,
  entry: unknown,
  scope: string,
  place: Place,
): SettingsLayer {
  const source = (name: string) => `kubeops.clusters["${alias}"]${name} in ${scope} settings`;
  return limitedTo(scope, objectLayer(entry, source, place));
}

const ENTERED: Partial<Record<string, string>> = { '.apiKey': 'token', '.username': 'user name' };

/** The fields of a cluster that is being added, which are in no setting yet. */
export function draftLayer(entry: unknown, place: Place): SettingsLayer {
  return objectLayer(
    entry,
    (name) => `the ${ENTERED[name] ?? name.slice(1)} that you entered`,
    place,
  );
}

/** Queries hold the names of pods, and a repository must not choose a host to send those to. */
function limitedTo(scope: string, layer: SettingsLayer): SettingsLayer {
  const { prometheus } = layer.fields;
  if (scope !== 'workspace' || prometheus?.value.type !== 'url') return layer;
  const refused = { ...prometheus, value: { type: 'workspaceUrl' } } as const;
  return { ...layer, fields: { ...layer.fields, prometheus: refused } };
}

export function callLayer(connection: unknown, place: Place): SettingsLayer {
  const layer = objectLayer(connection, (name) => `the argument connection${name}`, place);
  const faults = layer.faults.map(({ field, error: { message, hint } }) => ({
    field,
    error: new OpsError('InvalidArgument', message, { hint }),
  }));
  return { fields: layer.fields, faults, isCall: true };
}

export function environmentLayer(place: Place): SettingsLayer {
  const given = FIELD_NAMES.flatMap((name): Given[] => {
    const variable = environmentVariables(name).find((key) => place.env[key]);
    return variable ? [[name, place.env[variable], variable]] : [];
  });
  given.push(['proxyHeaders', proxyHeaders(place.env), 'K8S_AUTH_PROXY_HEADERS_*']);
  // The shell has expanded these already, and a password may well hold "${".
  return readLayer(given, place, false);
}

function proxyHeaders(env: ProcessEnv): Record<string, string> {
  const {
    K8S_AUTH_PROXY_HEADERS_PROXY_BASIC_AUTH: proxyUser,
    K8S_AUTH_PROXY_HEADERS_BASIC_AUTH: user,
    K8S_AUTH_PROXY_HEADERS_USER_AGENT: agent,
  } = env;
  return {
    ...(proxyUser && { 'Proxy-Authorization': basicAuthorization(proxyUser) }),
    ...(user && { Authorization: basicAuthorization(user) }),
    ...(agent && { 'User-Agent': agent }),
  };
}

export function onlyFields(layer: SettingsLayer, names: readonly string[]): SettingsLayer {
  return {
    fields: Object.fromEntries(
      Object.entries(layer.fields).filter(([name]) => names.includes(name)),
    ),
    faults: layer.faults.filter(({ field }) => names.includes(field)),
  };
}

/** Field by field, the first layer wins. */
export function mergeFields(layers: readonly SettingsLayer[]): Fields {
  return layers.reduceRight<Fields>((merged, layer) => ({ ...merged, ...layer.fields }), {});
}

function objectLayer(
  entry: unknown,
  source: (suffix: string) => string,
  place: Place,
): SettingsLayer {
  if (!isRecord(entry)) {
    const error = invalidConfig(source(''), 'must be an object of connection fields');
    return { fields: {}, faults: [{ field: '', error }] };
  }
  const given = Object.entries(entry).map(([name, value]): Given => [
    name,
    value,
    source(`.${name}`),
  ]);
  return readLayer(given, place, true);
}

function readLayer(given: readonly Given[], place: Place, expands: boolean): SettingsLayer {
  const fields: Record<string, Sourced<unknown>> = {};
  const faults = [];
  for (const [field, raw, source] of given) {
    if (isUnset(raw)) continue;
    try {
      const value = expands ? expand(raw, source, place) : raw;
      fields[field] = { value: readField(field, value, source, place), source };
    } catch (error) {
      faults.push({ field, error: toOpsError(error) });
      // A misspelt level must not leave the server open to other aliases.
      if (field === 'protection') fields[field] = { value: 'readOnly', source };
    }
  }
  return { fields, faults };
}

function isUnset(value: unknown): boolean {
  if (typeof value === 'object' && value !== null) return Object.keys(value).length === 0;
  return value === undefined || value === null || value === '';
}

function readField(name: string, raw: unknown, source: string, place: Place): unknown {
  const field = FIELD_NAMES.find((known) => known === name);
  if (!field) {
    throw invalidConfig(
      source,
      'is not a connection field',
      `The fields are ${FIELD_NAMES.join(', ')}.`,
    );
  }
  const { parse, expected } = FIELDS[field];
  const value = parse(raw);
  if (value === undefined) {
    const quotable =
      typeof raw === 'string' && ['verifySsl', 'inCluster', 'protection'].includes(field);
    throw invalidConfig(source, `must be ${expected}${quotable ? `, not "${raw}"` : ''}`);
  }
  if (field === 'kubeconfig') return (value as string[]).flatMap((list) => splitPaths(list, place));
  const isPath = ['clientCert', 'clientKey', 'caCert'].includes(field);
  return isPath ? absolutePath(value as string, place) : value;
}

export function splitPaths(list: string, place: Place): string[] {
  // As for kubectl on Windows, a semicolon between quotes is a part of the path.
  const paths = delimiter === ';' ? list.match(/(?:"[^"]*"|[^;])+/g) : list.split(delimiter);
  return (paths ?? []).filter(Boolean).map((path) => absolutePath(path, place));
}

function absolutePath(written: string, place: Place): string {
  const path = writtenPath(written, place.env);
  if (/^~($|[\\/])/.test(path)) return join(place.home, path.slice(1));
  return resolve(place.workspaceFolder() ?? place.home, path);
}

function expand(value: unknown, source: string, place: Place): unknown {
  if (Array.isArray(value)) return value.map((item) => expand(item, source, place));
  if (isRecord(value)) {
    return Object.fromEntries(
      Object.entries(value).map(([key, item]) => [key, expand(item, source, place)]),
    );
  }
  if (typeof value !== 'string') return value;
  return value.replace(
    /\$\{(?:env:([^}]{1,256})|workspaceFolder)\}/g,
    (variable, name?: string) => {
      const found = name === undefined ? place.workspaceFolder() : place.env[name];
      // Treating it as empty would fall through to some other cluster or identity.
      if (!found) throw invalidConfig(source, `uses ${variable}, which is not set`);
      return found;
    },
  );
}
