// Finds the places in variables that may name a Service. Only the cluster can say whether they do.
import { isIP } from 'node:net';

/** A part of one variable's value. */
export interface ValueSpan {
  readonly variable: string;
  readonly start: number;
  readonly end: number;
}

export interface HostAddress {
  readonly host: string;
  readonly hostAt: ValueSpan;
  /** As written, or as its URL's scheme implies. */
  readonly port?: number;
  /** It may be in another variable, as `DB_PORT` is beside `DB_HOST`. */
  readonly portAt?: ValueSpan;
  /** Set for the host of a URL, which can be given a port that it lacks. */
  readonly scheme?: string;
}

const HOST = String.raw`[a-z\d][-a-z\d.]{0,252}|\[[\da-f:]{2,39}\]`;
const pattern = (source: string) => new RegExp(source, 'dgi');

/** An `@` after a quote or after `;key=` belongs to something that follows the URL. */
const LOGIN = String.raw`(?:(?!;\w+=)[^\s/?#"])*@`;
const URL_HOST = pattern(
  String.raw`(?<![-+.a-z\d])(?<scheme>[a-z][-+.a-z\d]{0,30})://(?<user>${LOGIN})?(?<host>${HOST})(?::(?<port>\d{1,5}))?(?![-\w.:])`,
);
/** The URL of a database or a queue may list several hosts. */
const NEXT_HOST = new RegExp(
  String.raw`,(?<host>${HOST})(?::(?<port>\d{1,5}))?(?![-\w.:])`,
  'dgiy',
);
const HOST_AND_PORT = pattern(String.raw`(?<![-\w.])(?<host>${HOST}):(?<port>\d{1,5})(?![-\w.:@])`);
const ORACLE_HOST = pattern(String.raw`(?<=:@)(?<host>${HOST}):(?<port>\d{1,5})(?=:)`);
/** As in the connection strings of libpq and ADO.NET. */
const HOST_KEYWORD = pattern(
  String.raw`(?<![^\s;])(?:host|server|data source)=(?:tcp:)?(?<host>${HOST})(?:,(?<port>\d{1,5}))?(?![^\s;])`,
);
const PORT_KEYWORD = pattern(String.raw`(?<![^\s;])port=(?<port>\d{1,5})(?![^\s;])`);
const ONLY_A_HOST = new RegExp(`^(?:${HOST})$`, 'i');
/** `POSTGRES_USER=postgres` names no Service, so a bare name counts only in a variable such as these. */
const NAMES_A_HOST = /HOST(NAME)?(?![a-z])|(ADDR(ESS)?|SERVER|ENDPOINT)$/i;
/** Such as Django's `EMAIL_HOST_PASSWORD`, whose value must not be sent to the cluster as a name. */
const NAMES_NO_HOST =
  /HOST.*(USER(NAME)?|PASS(WORD|WD)?|PWD|KEY|TOKEN|SECRET|HEADER)$|(?<![a-z])(V|VIRTUAL[-_.]?)HOST$/i;

const SCHEME_PORTS = new Map(
  Object.entries({
    80: ['http', 'ws'],
    443: ['https', 'wss'],
    3306: ['mysql', 'mariadb'],
    4222: ['nats'],
    5432: ['postgres', 'postgresql'],
    5671: ['amqps'],
    5672: ['amqp'],
    6379: ['redis', 'rediss'],
    27017: ['mongodb'],
  }).flatMap(([port, schemes]) => schemes.map((scheme) => [scheme, Number(port)] as const)),
);

export function findAddresses(values: ReadonlyMap<string, string>): HostAddress[] {
  return [...values].flatMap(
    ([variable, value]) => loneHost(variable, value, values) ?? addressesWithin(variable, value),
  );
}

function loneHost(
  variable: string,
  value: string,
  values: ReadonlyMap<string, string>,
): HostAddress | undefined {
  const isNamed = NAMES_A_HOST.test(variable) && !NAMES_NO_HOST.test(variable);
  const isHost =
    isIP(value) !== 0 || (ONLY_A_HOST.test(value) && (isNamed || /\.svc(\.|$)/.test(value)));
  if (!isHost) return undefined;
  const address = { host: hostIn(value), hostAt: { variable, start: 0, end: value.length } };
  const sibling = variable.replace(NAMES_A_HOST, (word) => (/^[A-Z]/.test(word) ? 'PORT' : 'port'));
  const port = values.get(sibling) ?? '';
  return /^\d{1,5}$/.test(port)
    ? { ...address, port: Number(port), portAt: { variable: sibling, start: 0, end: port.length } }
    : address;
}

function addressesWithin(variable: string, value: string): HostAddress[] {
  const spanOf = (match: RegExpMatchArray | undefined, group: string): ValueSpan | undefined => {
    const [start, end = 0] = match?.indices?.groups?.[group] ?? [];
    return start === undefined ? undefined : { variable, start, end };
  };
  const found: HostAddress[] = [];
  // What stands before a URL's `@` is a login, whatever it looks like.
  const isTaken = new Uint8Array(value.length);
  const take = (match: RegExpMatchArray, scheme?: string, otherPortAt?: ValueSpan) => {
    const [hostAt, portAt = otherPortAt] = [spanOf(match, 'host'), spanOf(match, 'port')];
    if (!hostAt || isTaken[hostAt.start]) return;
    isTaken.fill(1, spanOf(match, 'user')?.start ?? hostAt.start, hostAt.end);
    const port = portAt
      ? Number(value.slice(portAt.start, portAt.end))
      : SCHEME_PORTS.get(scheme?.split('+')[0] ?? '');
    found.push({
      host: hostIn(value.slice(hostAt.start, hostAt.end)),
      hostAt,
      port,
      portAt,
      scheme,
    });
  };
  for (const match of value.matchAll(URL_HOST)) {
    const scheme = match.groups?.scheme?.toLowerCase() ?? '';
    take(match, scheme);
    if (/^(http|ws)s?$/.test(scheme)) continue;
    const rest = new RegExp(NEXT_HOST);
    rest.lastIndex = match.index + match[0].length;
    for (const next of value.matchAll(rest)) take(next, scheme);
  }
  for (const match of value.matchAll(ORACLE_HOST)) take(match);
  for (const match of value.matchAll(HOST_AND_PORT)) take(match);
  const [portKeyword] = value.matchAll(PORT_KEYWORD);
  for (const match of value.matchAll(HOST_KEYWORD))
    take(match, undefined, spanOf(portKeyword, 'port'));
  return found;
}

const hostIn = (text: string) => text.toLowerCase().replace(/^\[|[\].]$/g, '');

export interface Replacement extends ValueSpan {
  readonly text: string;
}

/** What makes an address lead to `host`, and to `port` if it has a place for one. */
export function redirect({ hostAt, portAt, scheme }: HostAddress, host: string, port: number) {
  return [
    { ...hostAt, text: scheme && !portAt ? `${host}:${port}` : host },
    ...(portAt ? [{ ...portAt, text: String(port) }] : []),
  ];
}

/** Of replacements that overlap, the first counts. */
export function withReplacements(value: string, replacements: readonly Replacement[]): string {
  let [result, at] = ['', 0];
  for (const { start, end, text } of replacements.toSorted((a, b) => a.start - b.start)) {
    if (start < at) continue;
    result += value.slice(at, start) + text;
    at = end;
  }
  return result + value.slice(at);
}
