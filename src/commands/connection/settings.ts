import { environmentVariables, type FieldName } from '../../ops';
import type { Setting } from '../framework';

const text = (markdownDescription: string) => ({ type: 'string', markdownDescription });
const list = (markdownDescription: string) => ({
  type: 'array',
  items: { type: 'string' },
  markdownDescription,
});
/** For what may hold a credential, or a path that means nothing on another machine. */
const unsynced = (setting: Setting): Setting => ({ ...setting, ignoreSync: true });
const secret = (description: string) =>
  unsynced(
    text(
      `${description} Settings are plain text, so prefer \`\${env:NAME}\` or **Kube Ops: Add Cluster**.`,
    ),
  );

const FIELDS: Record<FieldName, Setting> = {
  kubeconfig: unsynced({
    ...text(
      'A kubeconfig file, or several separated as in `KUBECONFIG`. Default: `KUBE_CONFIG_PATH`, `KUBECONFIG` or `~/.kube/config`.',
    ),
    type: ['string', 'array'],
    items: { type: 'string' },
  }),
  kubeconfigData: secret(
    'A whole kubeconfig in base64. It is never written to disk, and `kubeconfig` wins over it.',
  ),
  context: text(
    "The kubeconfig's context. Default: the current one, or for a named cluster its own name.",
  ),
  host: unsynced(text("The API server's URL. With a credential it needs no kubeconfig.")),
  apiKey: secret('A bearer token.'),
  apiKeyPrefix: {
    ...text('The word before the token in the `Authorization` header.'),
    default: 'Bearer',
  },
  username: text('The user for basic authentication.'),
  password: secret('The password for basic authentication.'),
  storedCredential: {
    type: 'boolean',
    markdownDescription:
      "Take the token, or with `username` the password, from VS Code's secret storage. **Kube Ops: Add Cluster** sets this.",
  },
  clientCert: unsynced(text('The path of a PEM client certificate.')),
  clientKey: unsynced(text("The path of the client certificate's PEM key.")),
  caCert: unsynced(
    text("The path of the PEM certificate of the authority that signed the server's."),
  ),
  verifySsl: {
    type: 'boolean',
    default: true,
    markdownDescription:
      "Verify the server's certificate. Without this, anyone who intercepts the traffic can read your credential.",
  },
  proxy: unsynced(
    text(
      "An `http://`, `https://` or `socks5://` proxy. Default: the kubeconfig's `proxy-url`, then `http.proxy`, then `HTTPS_PROXY`.",
    ),
  ),
  noProxy: {
    ...text('Domains, addresses and CIDRs to reach without a proxy, separated by commas.'),
    type: ['string', 'array'],
    items: { type: 'string' },
  },
  proxyHeaders: unsynced({
    type: 'object',
    additionalProperties: { type: 'string' },
    markdownDescription:
      'Headers for the proxy, such as `Proxy-Authorization`. The API server never gets them.',
  }),
  impersonateUser: text('The user to impersonate.'),
  impersonateGroups: list('The groups to impersonate. It needs `impersonateUser`.'),
  inCluster: {
    type: ['boolean', 'null'],
    default: null,
    markdownDescription:
      "Use the pod's ServiceAccount: always (`true`), never (`false`), or when there is no kubeconfig (`null`).",
  },
  namespace: text(
    "The namespace to use when a command names none. Default: the context's namespace, or else `default`.",
  ),
  namespaces: list('The namespaces to show in the tree. Default: all.'),
  prometheus: {
    type: ['string', 'boolean'],
    default: '',
    not: { const: true },
    markdownDescription:
      'Where the history of CPU and memory comes from: `namespace/service:port/prefix`, a URL, or `false` for none. Only user settings can name a URL. Default: it is discovered.',
  },
  protection: {
    type: 'string',
    enum: ['none', 'confirm', 'readOnly'],
    default: 'none',
    enumDescriptions: [
      'Only destructive actions ask first.',
      'Every change shows its plan and needs a confirmation that names the cluster.',
      'No write, exec, copy, debug or port-forward.',
    ],
    markdownDescription:
      'Protects the server from accidents. It applies to every cluster with the same URL. Workspace settings can only tighten it.',
  },
};

function forDefaultCluster(name: FieldName, order: number): [string, Setting] {
  const variables = environmentVariables(name).map((variable) => `\`${variable}\``);
  const override = variables.length > 0 ? ` ${variables.join(' or ')} overrides it.` : '';
  const markdownDescription = FIELDS[name].markdownDescription + override;
  return [`kubeops.${name}`, { ...FIELDS[name], markdownDescription, order, restricted: true }];
}

export const settings = (): Record<string, Setting> => ({
  'kubeops.clusters': unsynced({
    type: 'object',
    default: {},
    order: 0,
    restricted: true,
    markdownDescription:
      'Your clusters, by name. Each takes the same fields as the settings below. Those settings describe the cluster `default`.',
    additionalProperties: {
      type: 'object',
      properties: FIELDS,
      additionalProperties: false,
      defaultSnippets: [
        { label: 'A kubeconfig context', body: { context: '$1' } },
        { label: 'A server and a token', body: { host: 'https://$1', apiKey: '\\${env:$2}' } },
      ],
    },
  }),
  'kubeops.showContexts': {
    type: 'boolean',
    default: true,
    order: 1,
    restricted: true,
    markdownDescription: 'Show every context of the default kubeconfig as a cluster.',
  },
  ...Object.fromEntries(
    (Object.keys(FIELDS) as FieldName[])
      .filter((name) => name !== 'storedCredential')
      .map((name, index) => forDefaultCluster(name, index + 2)),
  ),
});
