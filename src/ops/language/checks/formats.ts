// The forms of text that the server insists on.
import { isIP } from 'node:net';

export interface Format {
  /** `port name` */
  readonly what: string;
  /** It completes "It takes". */
  readonly words: string;
  readonly fits: (text: string) => boolean;
}

const PART = '[a-z\\d](?:[-a-z\\d]*[a-z\\d])?';
const DOMAIN = `${PART}(?:\\.${PART})*`;
const WORD = '[A-Za-z\\d](?:[-\\w.]{0,61}[A-Za-z\\d])?';
const ENDS = 'with a letter or a digit at each end';

export function format(what: string, words: string, pattern: string, longest = 4096): Format {
  const whole = new RegExp(`^(?:${pattern})$`, 's');
  return { what, words, fits: (text) => text.length <= longest && whole.test(text) };
}

export const dnsLabel = (what: string, longest = 63) =>
  format(what, `up to ${longest} lower-case letters, digits and "-", ${ENDS}`, PART, longest);

export const subdomain = (what: string, longest = 253) =>
  format(
    what,
    `up to ${longest} lower-case letters, digits, "-" and ".", ${ENDS}`,
    DOMAIN,
    longest,
  );

export const DNS_LABEL = dnsLabel('name');
export const SUBDOMAIN = subdomain('name');
export const NAMESPACE_NAME = dnsLabel('namespace');
export const PATH_SEGMENT = format('name', 'any text without "/" and "%"', '(?!\\.\\.?$)[^/%]*');

export const LABEL_VALUE = format(
  'label value',
  `up to 63 letters, digits, "-", "_" and ".", ${ENDS}`,
  `|${WORD}`,
);

export const qualifiedNameFormat = (what: string) =>
  format(
    what,
    `${LABEL_VALUE.words}, after a prefix such as "example.com/" if you like`,
    `(?:${DOMAIN}/)?${WORD}`,
    317,
  );

export const LABEL_KEY = qualifiedNameFormat('label key');

export const ANNOTATION_KEY: Format = {
  ...qualifiedNameFormat('annotation key'),
  fits: (text) => LABEL_KEY.fits(text.toLowerCase()),
};

export const PORT_NAME = format(
  'port name',
  'up to 15 lower-case letters and digits, with at least one letter, and with single "-" between them',
  '(?=.*[a-z])[a-z\\d]+(?:-[a-z\\d]+)*',
  15,
);

export const DATA_KEY = format(
  'key',
  'up to 253 letters, digits, "-", "_" and "."',
  '(?!\\.$|\\.\\.)[-\\w.]+',
  253,
);

export const HOST = format(
  'host',
  'a domain name in lower case, which may start with "*.", without a scheme, a port or a path',
  `(?:\\*\\.)?${DOMAIN}`,
  253,
);

const NO_STEP_UP = '(?!(?:.*/)?\\.\\.(?:/|$))';
export const RELATIVE_PATH = format('path', 'a relative path without ".."', `${NO_STEP_UP}(?!/).*`);
export const DOWNWARD_PATH = format('path', 'a path without ".."', `${NO_STEP_UP}.*`);
export const ABSOLUTE_PATH = format('path', 'a path that starts with "/"', '/.*');

/** Older servers take the leading zeros that Node refuses. */
const versionOf = (address: string) => isIP(address.replace(/\b0+(?=\d)/g, ''));

export const IP_ADDRESS: Format = {
  what: 'IP address',
  words: 'the form 10.0.0.1 or fd00::1',
  fits: (text) => versionOf(text) > 0,
};

export const CIDR: Format = {
  what: 'CIDR',
  words: 'an address and a prefix length, such as 10.0.0.0/8 or 10.0.0.1/32',
  fits: (text) => {
    const [, address = '', bits] = /^(.*)\/(\d+)$/.exec(text.trim()) ?? [];
    return versionOf(address) > 0 && Number(bits) <= (versionOf(address) === 4 ? 32 : 128);
  },
};
