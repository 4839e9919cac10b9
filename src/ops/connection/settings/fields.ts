import { isRecord } from '../../model';
import type { Protection } from '../connection';
import { parsePrometheus } from './prometheus';

const PROTECTION_LEVELS = ['none', 'confirm', 'readOnly'] as const;

export function strictest(...levels: (Protection | undefined)[]): Protection {
  return PROTECTION_LEVELS.findLast((level) => levels.includes(level)) ?? 'none';
}

const FLAGS = new Map([
  ...['true', 'yes', 'on', 'y', 't', '1'].map((word) => [word, true] as const),
  ...['false', 'no', 'off', 'n', 'f', '0'].map((word) => [word, false] as const),
]);

/** Reads the spellings that Ansible takes. */
export function parseFlag(value: unknown): boolean | undefined {
  if (typeof value === 'boolean') return value;
  return typeof value === 'string' ? FLAGS.get(value.trim().toLowerCase()) : undefined;
}

const isText = (value: unknown) => typeof value === 'string';
const isTexts = (value: unknown) => Array.isArray(value) && value.every(isText);

function parseList(value: unknown): readonly string[] | undefined {
  const items = isText(value) ? value.split(',') : value;
  return isTexts(items) ? items.map((item) => item.trim()).filter(Boolean) : undefined;
}

function parseHeaders(value: unknown): Readonly<Record<string, string>> | undefined {
  if (!isRecord(value)) return undefined;
  const valid = Object.entries(value).every(
    ([name, text]) => /^[\w!#$%&'*+.^`|~-]+$/.test(name) && isText(text) && /^[\t -~]*$/.test(text),
  );
  return valid ? (value as Record<string, string>) : undefined;
}

const text = {
  expected: 'a string',
  parse: (value: unknown) => (isText(value) ? value : undefined),
};
const flag = { expected: 'true or false', parse: parseFlag };
const list = { expected: 'a list of strings', parse: parseList };
const path = {
  expected: 'the path of a file',
  // Pasted file content would otherwise be quoted as the name of a missing file.
  parse: (value: unknown) =>
    isText(value) && !/\n|-----BEGIN|^LS0tLS1CRUdJT/.test(value) ? value : undefined,
};
const paths = {
  expected: 'a path or a list of paths',
  parse(value: unknown): readonly string[] | undefined {
    const items = [value].flat();
    return isTexts(items) && items.every((item) => path.parse(item) !== undefined)
      ? items
      : undefined;
  },
};
const headers = { expected: 'a map of header names to one-line values', parse: parseHeaders };
const level = {
  expected: 'none, confirm or readOnly',
  parse: (value: unknown) => PROTECTION_LEVELS.find((known) => known === value),
};
const prometheus = {
  expected: '"namespace/service:port/prefix", a URL or false',
  parse: parsePrometheus,
};

/** Every connection field, with its environment variables after `K8S_AUTH_` in Ansible's order. */
export const FIELDS = {
  kubeconfig: { ...paths, env: ['KUBECONFIG'] },
  kubeconfigData: { ...text, env: [] },
  context: { ...text, env: ['CONTEXT'] },
  host: { ...text, env: ['HOST'] },
  apiKey: { ...text, env: ['API_KEY'] },
  apiKeyPrefix: { ...text, env: ['API_KEY_PREFIX'] },
  username: { ...text, env: ['USERNAME'] },
  password: { ...text, env: ['PASSWORD'] },
  storedCredential: { ...flag, env: [] },
  clientCert: { ...path, env: ['CLIENT_CERT', 'CERT_FILE'] },
  clientKey: { ...path, env: ['CLIENT_KEY', 'KEY_FILE'] },
  caCert: { ...path, env: ['CA_CERT', 'SSL_CA_CERT'] },
  verifySsl: { ...flag, env: ['VALIDATE_CERTS', 'VERIFY_SSL'] },
  proxy: { ...text, env: ['PROXY'] },
  noProxy: { ...list, env: ['NO_PROXY'] },
  proxyHeaders: { ...headers, env: [] },
  impersonateUser: { ...text, env: ['IMPERSONATE_USER'] },
  impersonateGroups: { ...list, env: ['IMPERSONATE_GROUPS'] },
  inCluster: { ...flag, env: ['IN_CLUSTER'] },
  namespace: { ...text, env: [] },
  namespaces: { ...list, env: [] },
  prometheus: { ...prometheus, env: [] },
  protection: { ...level, env: [] },
} as const;

export type FieldName = keyof typeof FIELDS;
export type FieldValue<Name extends FieldName> = NonNullable<
  ReturnType<(typeof FIELDS)[Name]['parse']>
>;

export const FIELD_NAMES = Object.keys(FIELDS) as FieldName[];

/** The `kubeops.*` settings that connections read. */
export const CONNECTION_SETTINGS = [...FIELD_NAMES, 'clusters', 'showContexts'];

export function environmentVariables(name: FieldName): string[] {
  return FIELDS[name].env.map((end) => `K8S_AUTH_${end}`);
}
