import { LEVELS, type Level } from '../../../webview/logs/line';

const NOT_IN_A_QUERY = String.raw`(?<![?&][^\s"]{0,200})`;

/** A field called `level` or the like. .NET has `LogLevel`, and Serilog has `@l`. */
const LEVEL_FIELD = new RegExp(
  String.raw`(?:\b(?:level|lvl|severity|levelname|loglevel)|"@l)${NOT_IN_A_QUERY}(?:":\s*|=)"?(silly|verbose|trace|debug|info|notice|warn|err|severe|crit|fatal|panic|[1-6]0\b)`,
  'i',
);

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

/** `head` is the start of a line, without its colours. */
export function levelOf(head: string): Level | undefined {
  const found = (head.includes(': panic ') && GO_PANIC.exec(head)) || LEVEL_PREFIX.exec(head);
  const name = (found ?? wordOrField(head))?.findLast(Boolean);
  return name ? levelNamed(name.toLowerCase()) : undefined;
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
