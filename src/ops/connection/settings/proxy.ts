import { BlockList, isIP, isIPv6 } from 'node:net';
import type { ConnectionHost, ProcessEnv } from '../host';
import type { Fields } from './layers';
import { sourced, type Proxy, type Sourced } from '../profile';
import { hostPortOf, parseUrl, type HostPort } from '../server-url';

const SCHEMES = ['http', 'https', 'socks5', 'socks5h', 'socks'];
/** A proxy that was set for everything is not meant for this machine itself. */
const LOCAL = ['localhost', '127.0.0.1', '::1'];

/** The `proxy` field, else the kubeconfig's `proxy-url`, else VS Code's, else the environment's. */
export function chooseProxy(
  server: string,
  fields: Fields,
  fromKubeconfig: Sourced<string> | undefined,
  host: Pick<ConnectionHost, 'env' | 'editorProxy'>,
): Sourced<Proxy> | undefined {
  const url = new URL(server);
  const editor = host.editorProxy();
  const own = fields.proxy ?? fromKubeconfig;
  const fromEditor =
    own || !editor.url ? undefined : { value: editor.url, source: "VS Code's http.proxy" };
  const chosen =
    own ??
    fromEditor ??
    variable(host.env, url.protocol === 'https:' ? 'HTTPS_PROXY' : 'HTTP_PROXY');
  const general = [
    ...LOCAL,
    ...(editor.noProxy ?? []),
    ...(variable(host.env, 'NO_PROXY')?.value.split(/[\s,]+/) ?? []),
  ];
  const exempt = [...(fields.noProxy?.value ?? []), ...(own ? [] : general)];
  if (!chosen || exempt.some((rule) => matchesNoProxy(rule, hostPortOf(url)))) return undefined;
  const headers = {
    ...(fromEditor && editor.authorization && { 'Proxy-Authorization': editor.authorization }),
    ...fields.proxyHeaders?.value,
  };
  const verifySsl = !fromEditor || editor.strictSsl !== false;
  return {
    value: { url: parseUrl(chosen, SCHEMES).href, headers, verifySsl },
    source: chosen.source,
  };
}

function variable(env: ProcessEnv, name: string): Sourced<string> | undefined {
  const set = [name, name.toLowerCase()].find((spelling) => env[spelling]);
  return set === undefined ? undefined : sourced(env[set], set);
}

/** A rule is `*`, a CIDR, an address or a domain with its subdomains. The last two may name a port. */
function matchesNoProxy(text: string, { host, port }: HostPort): boolean {
  const rule = text.trim().toLowerCase();
  if (rule === '*') return true;
  const cidr = /^(.+)\/(\d+)$/.exec(rule);
  if (cidr) return inSubnet(host, cidr[1] ?? '', Number(cidr[2]));
  const [, name = rule, rulePort] = isIPv6(rule)
    ? []
    : (/^\[?(.*?)\]?(?::(\d+))?$/.exec(rule) ?? []);
  if (rulePort && Number(rulePort) !== port) return false;
  if (isIP(name)) return inSubnet(host, name, isIPv6(name) ? 128 : 32);
  const domain = name.replace(/^\*?\./, '');
  return domain !== '' && !isIP(host) && `.${host}`.endsWith(`.${domain}`);
}

function inSubnet(host: string, network: string, prefix: number): boolean {
  const version = isIP(network);
  if (!version || version !== isIP(host) || prefix > (version === 6 ? 128 : 32)) return false;
  const family = version === 6 ? 'ipv6' : 'ipv4';
  const subnet = new BlockList();
  subnet.addSubnet(network, prefix, family);
  return subnet.check(host, family);
}
