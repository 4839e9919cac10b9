import { LEVELS, type Level } from '../../../webview/logs/line';

const NOT_IN_A_QUERY = String.raw`(?<![?&][^\s"]{0,200})`;

/** .NET has `LogLevel`. Serilog's `@l` is named apart, as it is no word. */
const FIELD_NAMES = 'level|lvl|severity|levelname|loglevel';
const FIELD_VALUES = String.raw`silly|verbose|trace|debug|info|notice|warn|err|severe|crit|fatal|panic|[1-6]0\b`;

const LEVEL_FIELD = new RegExp(
  String.raw`(?:\b(?:${FIELD_NAMES})|"@l)${NOT_IN_A_QUERY}(?:":\s*|=)"?(${FIELD_VALUES})`,
  'i',
);
const LEVEL_KEY = new RegExp(String.raw`^(?:${FIELD_NAMES}|log\.level|@l)$`, 'i');
const LEVEL_VALUE = new RegExp(`^(${FIELD_VALUES})`, 'i');

/** Apart from the words, because an expression that can only match at the start is much quicker. */
const LEVEL_PREFIX = new RegExp(
  `^(?:${[
    // klog
    String.raw`([IWEF])\d{4} `,
    // Command lines, and .NET
    String.raw`(panic|Error|[Ww]arning|[Ff]atal|trce|dbug|fail|crit):`,
    // winston, after a time and a label if it has them
    String.raw`(?:\[?\d[\d:.,/TZ+ -]{6,34}\]? )?(?:\[[^\]]{1,40}\] )?(silly|verbose|debug|info|warn|error):`,
    // MongoDB
    String.raw`\{"t":\{"\$date":"[^"]+"\},"s":"([FEWID])`,
  ].join('|')})`,
);

const LEVEL_WORD = new RegExp(
  [
    String.raw`\b(TRACE|VRB|DEBUG|DBG|INFO|INF|NOTICE|WARN|WARNING|WRN|ERROR|ERR|SEVERE|FATAL|FTL|CRITICAL|PANIC)\b${NOT_IN_A_QUERY}`,
    // nginx's `[error]`, Apache's `[core:error]`, Serilog's `[Error]`, and zap's column
    String.raw`(?:\[(?:\w*:)?|\t)(trace|Verbose|[Dd]ebug|info|Information|notice|warn|[Ww]arning|[Ee]rror|crit|emerg|[Ff]atal)[\]\t]`,
    String.raw`PHP (Fatal|Parse|Warning|Notice)(?: error)?:`,
  ].join('|'),
);

/** Go's server may report this through a logger that calls it info. */
const GO_PANIC = /\bhttp2?: (panic) serving /;

/** By the first letter of a level's name, or the first digit of pino's and Bunyan's numbers. */
const LEVEL_INITIALS: Record<Level, string> = {
  debug: 'tdv12',
  info: 'in3',
  warning: 'w4',
  error: 'efcps56',
};

/** `head` is the start of `line`, without its colours. */
export function levelOf(head: string, line = head): Level | undefined {
  const found = (head.includes(': panic ') && GO_PANIC.exec(head)) || LEVEL_PREFIX.exec(head);
  const name = (found ?? ownJsonField(line) ?? wordOrField(head))?.findLast(Boolean);
  return name ? levelNamed(name.toLowerCase()) : undefined;
}

/** It may come after a whole stack trace, or after a message or an inner object that names another level. */
function ownJsonField(line: string): RegExpExecArray | null {
  if (!line.startsWith('{"') || !line.endsWith('}')) return null;
  try {
    const record = JSON.parse(line) as Record<string, unknown>;
    for (const key in record) {
      const found = LEVEL_KEY.test(key) && LEVEL_VALUE.exec(String(record[key]));
      if (found) return found;
    }
  } catch {
    // It only looks like JSON, and is searched as text.
  }
  return null;
}

function wordOrField(head: string): RegExpExecArray | null {
  const field = LEVEL_FIELD.exec(head);
  if (field && head.startsWith('{"')) return field;
  // A word before the field is the line's own level, unless it is in a quoted message.
  return LEVEL_WORD.exec(field ? head.slice(0, field.index).replace(/".*/, '') : head) ?? field;
}

function levelNamed(name: string): Level | undefined {
  return name === 'silly'
    ? 'debug'
    : LEVELS.find((it) => LEVEL_INITIALS[it].includes(name.charAt(0)));
}

/** A line with no level counts as info. */
export function isAtLeast(level: Level | undefined, least: Level): boolean {
  return LEVELS.indexOf(level ?? 'info') >= LEVELS.indexOf(least);
}
