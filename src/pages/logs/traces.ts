/** How far an entry has come. An `unfinished` trace is waiting for its exception or its next part. */
export type TraceState = 'message' | 'unfinished' | 'trace';

/** A line with which a stack trace or a part of one begins. */
export interface Opener {
  readonly pattern: RegExp;
  readonly leadsTo: TraceState;
  /** Whether a logger prints it, after a message. */
  readonly followsMessage?: boolean;
  /** Whether it may be the end of the program, which is an error whatever was logged before it. */
  readonly mayBeFatal?: boolean;
}

const OPENERS: readonly Opener[] = [
  {
    pattern:
      /^(?:(?: {2}\+ Exception Group )?Traceback \(most recent call last\):| {2}File ".*", line \d)/,
    leadsTo: 'unfinished',
    followsMessage: true,
    mayBeFatal: true,
  },
  { pattern: /^(?:panic|fatal error): /, leadsTo: 'unfinished', mayBeFatal: true },
  {
    pattern: /^goroutine \d+ .*\]:$/,
    leadsTo: 'unfinished',
    followsMessage: true,
    mayBeFatal: true,
  },
  {
    pattern: /^(?:Exception in thread|Unhandled exception\.) /,
    leadsTo: 'trace',
    mayBeFatal: true,
  },
  {
    pattern: /^(?:\w+\.)+[\w$]*(?:Exception|Error)(?::|$)/,
    leadsTo: 'trace',
    followsMessage: true,
  },
  // Node quotes the line of code before the error.
  { pattern: /^(?:\S+\.[cm]?[jt]s|node:\S+|\[eval\]):\d+$/, leadsTo: 'unfinished' },
  {
    pattern: /^(?:[A-Z]\w*)?Error(?: \[\w+\])?(?::|$)/,
    leadsTo: 'trace',
    followsMessage: true,
    mayBeFatal: true,
  },
];
/** As in `read failed: TypeError: …`, which is what Node makes of a message and an error. */
const NAMED_ERROR: Opener = { pattern: /Error(?: \[\w+\])?: /, leadsTo: 'trace' };
const ANY_OPENER = new RegExp(OPENERS.map(({ pattern }) => pattern.source).join('|'));

const FRAME = /^(?:\s+at \S|Caused by: |(?:PHP )?Stack trace:$)/;
const PYTHON_CHAIN = /^(?:During handling of the above exception|The above exception was)/;

export function openerOf(text: string): Opener | undefined {
  return ANY_OPENER.test(text) ? OPENERS.find(({ pattern }) => pattern.test(text)) : undefined;
}

export function namedErrorOf(text: string): Opener | undefined {
  return text.includes('Error') &&
    NAMED_ERROR.pattern.test(text) &&
    /^\S/.test(text) &&
    !isFrame(text)
    ? NAMED_ERROR
    : undefined;
}

export function isFrame(text: string): boolean {
  return FRAME.test(text);
}

/** Whether the line stands between two exceptions of one trace. */
export function isChainLink(text: string): boolean {
  return PYTHON_CHAIN.test(text);
}
