import { unescape } from 'node:querystring';
import { invalidConfig, type Sourced } from './profile';

/** The value is left out of the error, since a URL may hold a password. */
export function parseUrl({ value, source }: Sourced<string>, schemes: readonly string[]): URL {
  const text = value.trim();
  const whole = text.includes('://') ? text : `${schemes[0]}://${text}`;
  const url = URL.canParse(whole) ? new URL(whole) : undefined;
  if (!url?.hostname) throw invalidConfig(source, 'is not a valid URL');
  if (!schemes.includes(url.protocol.slice(0, -1))) {
    throw invalidConfig(source, `must be a URL with one of the schemes ${schemes.join(', ')}`);
  }
  return url;
}

/** One spelling for each server: no default port, upper-case host, user, query or closing slash. */
export function normaliseServer(server: Sourced<string>, defaultScheme = 'https'): string {
  const url = parseUrl(server, [...new Set([defaultScheme, 'https', 'http'])]);
  return url.origin + url.pathname.replace(/\/+/g, '/').replace(/\/$/, '');
}

export interface HostPort {
  readonly host: string;
  readonly port: number;
}

export function hostPortOf(url: URL): HostPort {
  const defaultPort = { 'https:': 443, 'http:': 80 }[url.protocol] ?? 1080;
  return { host: url.hostname.replace(/^\[|\]$/g, ''), port: Number(url.port || defaultPort) };
}

export function userOf(url: URL): { username: string; password: string } | undefined {
  if (!url.username) return undefined;
  return { username: unescape(url.username), password: unescape(url.password) };
}

export function basicAuthorization(userAndPassword: string): string {
  return `Basic ${Buffer.from(userAndPassword).toString('base64')}`;
}
