// What a name gives away: that of a field, a variable, a flag or a header.

const LONGEST_NAME = 253;
const WORD = /[A-Z]+(?![a-z])|[A-Z]?[a-z]+/g;

const PASSWORD = /(password|passwd|passphrase)s?$/;
const CREDENTIAL =
  /(secret|token|credentials?|authorization|(api|access|secret|private)keys?)$|^(pass|pwd|pw|psk|creds|cookie|jwt|requirepass|masterauth|(pg|db|admin|root|user|smtp)(pass|pwd)|storepass|keypass)$/;
/** A key is a credential only after one of these. Most are the keys of maps. */
const KIND_OF_KEY =
  /^(api|access|secret|private|(?:en|de)crypt(?:ion)?|signing|licen[sc]e|master|client|auth|account|app|application|session|ssh|tls|server|shared|admin|hmac|jwt|fernet|routing|integration)$/;
/** These say which one it is or how it is written: `TOKEN_PROD`, `SECRET_KEY_BASE`, `token.txt`. */
const VARIANT =
  /^(value|data|string|plain|text|txt|pem|b|base|hex|hash|old|new|prod|production|staging|dev|test)$/;
/** After a password, these name something about it: `passwordFile`, `PASSWORD_MIN_LENGTH`. */
const ABOUT =
  /^(names?|namespace|refs?|file|path|dir|keys?|secret|from|env|var|stdin|url|uri|endpoint|id|type|mode|method|policy|length|min|max|regex|pattern|enabled|required|expiry|expiration|timeout|ttl|age|reset|rotation|auth|authentication|encryption|encoder|algorithm|field|prompt|command|selector)$/;
/** A name that starts so is a switch, or a reference. */
const NO_VALUE = /^(no|ask|use|skip|enable|disable|allow|automount|existing|checksum)$/;
const NAME_OF_A_SECRET = /(existing|pull|tls|cert|certificate|ssl|ca|from)secret$/;
/** An annotation of a controller, which names the Secret that holds the users. */
const REFERENCE = /\.[a-z]+\/(?:[a-z-]+-)?auth-secret$/;
/** A variable that ends in `_KEY` is a credential, unless it is public or says where data is. */
const KEY_OF_DATA =
  /^(sort|partition|primary|foreign|range|hash|shard|row|index|unique|group|order|lookup|search|id|idempotency|cache|redis|lock|queue|message|object|s|bucket|state|map|configmap|config|field|name|label|annotation|tag|taint|toleration|topology|selector|header|project|public|pub|publishable|site|host|gpg)$/;
const GROUP = /^(secrets|credentials|creds|passwords|tokens)$/;
/** In a group of credentials, these say where one is kept, whose it is, or how it is used. */
const NO_MEMBER =
  /^(names?|namespace|refs?|files?|path|dir|from|type|mode|method|policy|kind|version|source|provider|backend|engine|store|class|role|arn|region|host|port|user|username|enabled|create|ttl|interval|timeout|labels|annotations|metadata|selector|description|properties|items|format)$/;

function wordsOf(name: string): string[] {
  return (name.match(WORD) ?? []).map((word) => word.toLowerCase());
}

/** Whether what is under this name is credentials, under names of any kind. */
export function isGroupName(name: string): boolean {
  const words = wordsOf(name);
  const isOfReferences = words.some(
    (word) => NO_VALUE.test(word) || /^(pull|external)$/.test(word),
  );
  return !isOfReferences && (GROUP.test(words.at(-1) ?? '') || /^api_?keys$/i.test(name));
}

/** Whether a field of such a group holds a credential. Beside a name, a key is that of a Secret. */
export function isMemberName(name: string, isBesideName = false): boolean {
  const words = wordsOf(name);
  if (words.includes('existing') || NAME_OF_A_SECRET.test(words.slice(-2).join(''))) return false;
  return !NO_MEMBER.test(words.at(-1) ?? '') && !(isBesideName && name === 'key');
}

export function isReferenceName(name: string): boolean {
  return REFERENCE.test(name);
}

export function isCredentialName(name: string): boolean {
  if (name.length > LONGEST_NAME || isReferenceName(name)) return false;
  const words = wordsOf(name);
  if (NO_VALUE.test(words[0] ?? '') || words.includes('existing')) return false;
  const password = words.findLastIndex((word) => PASSWORD.test(word));
  if (password >= 0 && !words.slice(password + 1).some((word) => ABOUT.test(word))) return true;

  while (words.length > 1 && VARIANT.test(words.at(-1) ?? '')) words.pop();
  const [last = '', before = ''] = words.toReversed();
  const isVariable = password < 0 && /^[A-Z][A-Z\d]*_[A-Z\d_]+$/.test(name) && before !== '';
  if (isVariable && last === 'auth') return true;
  if (isVariable && last === 'key' && !KEY_OF_DATA.test(before)) return !words.includes('public');
  if (words.includes('auth') && (before + last).endsWith('userinfo')) return true;
  if (last === 'key' || last === 'keys')
    return KIND_OF_KEY.test(before) && password < 0 && !(last === 'keys' && before === 'secret');
  if (last === 'secret' && (password >= 0 || NAME_OF_A_SECRET.test(before + last))) return false;
  return CREDENTIAL.test(last);
}

export function isPasswordName(name: string): boolean {
  return /passw|passphrase/i.test(name);
}

/** What stands where a credential could, and is none: a switch, a variable, a template or a path. */
export const HARMLESS_VALUE = [
  'true|false|yes|no|on|off|null|nil|none|<nil>|<none>|~',
  String.raw`\*{3}(?: \(changed\))?`,
  String.raw`\$\([\w./ -]{1,100}\)|\$\{[\w.]{1,100}\}|\{\{[^{}\n]{1,200}\}\}`,
  String.raw`\/(?:run|var|etc|mnt|home|opt|tmp|vault|app|usr|root|srv|secrets?)(?:\/[\w./-]{0,200})?`,
].join('|');

const WHOLLY_HARMLESS = new RegExp(`^(?:${HARMLESS_VALUE})?$`, 'i');

export function isHarmlessValue(value: string): boolean {
  return WHOLLY_HARMLESS.test(value.trim()) || /^\$[A-Z][A-Z_]*\d?$/.test(value);
}
