// What runs in a container, from /proc.
import { randomUUID } from 'node:crypto';
import { text } from 'node:stream/consumers';
import { findShell, readScript, type ContainerAccess } from '../../stream';

export interface ContainerProcess {
  readonly pid: number;
  readonly parent: number;
  /** In clock ticks since the node started. With it, a pid names one process for good. */
  readonly started: number;
  /** It may hold secrets, as may `env`. */
  readonly argv: readonly string[];
  /** The rest cannot be read for a process of another user. */
  readonly executable?: string;
  readonly folder?: string;
  readonly env: Readonly<Record<string, string>>;
  readonly isGo?: boolean;
  /** The inodes of its sockets. */
  readonly sockets?: ReadonlySet<string>;
}

export interface Listener {
  readonly port: number;
  readonly inode: string;
  readonly isLoopback: boolean;
}

export interface ContainerSurvey {
  readonly processes: readonly ContainerProcess[];
  /** The TCP ports of the whole pod. Absent if the container has no shell to ask. */
  readonly listeners?: readonly Listener[];
}

/**
 * $1 and a colon start a process, and $1 and a space its next field. A pod may share its processes with other
 * containers or the node. Those have other mounts, which anyone may read.
 */
const SURVEY = `grep -h ' 0A ' /proc/net/tcp /proc/net/tcp6 2>/dev/null
read -r mine < /proc/$$/mountinfo
for p in /proc/[0-9]*; do
  { read -r mounts < $p/mountinfo && read -r stat < $p/stat; } 2>/dev/null || continue
  [ "$mounts" = "$mine" ] || continue
  case $stat in *'(sh) '*|*'(bash) '*|*'(dash) '*|*'(sleep) '*) printf %s "$1:$stat"; continue;; esac
  exe=$(readlink $p/exe); exe=\${exe%' (deleted)'}
  printf %s "$1:$stat$1 "; cat $p/cmdline
  printf %s "$1 $exe$1 $(readlink $p/cwd)$1 "
  case \${exe##*/} in
    node|nodejs|node[0-9]*|node-[0-9]*) cat $p/environ; printf %s "$1 node$1 "; ls -l $p/fd;;
    python|python[0-9]*|java|dlv) cat $p/environ;;
    ?*) if [ "$exe" != "$plain" ] && grep -q 'Go buildinf:' $p/exe
        then cat $p/environ; printf %s "$1 go"; else plain=$exe; fi;;
  esac
done 2>/dev/null
exit 0`;

/** Undefined if the container has no shell. */
export async function surveyContainer(
  entry: ContainerAccess,
  signal: AbortSignal,
): Promise<ContainerSurvey | undefined> {
  const mark = randomUUID();
  const script = { purpose: 'list its processes', needs: 'grep', source: SURVEY, args: [mark] };
  try {
    return parseSurvey(await readScript(entry, script, signal, text), mark);
  } catch (error) {
    if ((await findShell(entry, signal))?.[0] === '/bin/sh') throw error;
    return undefined;
  }
}

function parseSurvey(output: string, mark: string): ContainerSurvey {
  const [sockets = '', ...records] = output.split(`${mark}:`);
  return {
    listeners: sockets.split('\n').filter(Boolean).map(parseListener),
    processes: records.map((record) => parseProcess(record.split(`${mark} `))),
  };
}

/** Addresses are hexadecimal, with the bytes of each word in reverse. */
function parseListener(line: string): Listener {
  const columns = line.trim().split(/\s+/);
  const [address = '', port = ''] = columns[1]?.split(':') ?? [];
  const isLoopback = /^(0{16}FFFF0000)?0100007F$|^0{24}01000000$/.test(address);
  return { port: parseInt(port, 16), inode: columns[9] ?? '', isLoopback };
}

function parseProcess(fields: readonly string[]): ContainerProcess {
  const [stat = '', cmdline = '', executable, folder, environ = '', sort, files] = fields;
  // The name in brackets may itself hold spaces and brackets.
  const figures = stat.slice(stat.lastIndexOf(') ') + 2).split(' ');
  const variables = environ.split('\0').filter((entry) => entry.indexOf('=') > 0);
  return {
    pid: parseInt(stat),
    parent: Number(figures[1]),
    started: Number(figures[19]),
    argv: cmdline.replace(/\0+$/, '').split('\0'),
    executable: executable || undefined,
    folder: folder || undefined,
    env: Object.fromEntries(variables.map((entry) => entry.split(/=(.*)/s, 2) as [string, string])),
    isGo: sort === 'go',
    sockets: files === undefined ? undefined : new Set(files.match(/(?<=socket:\[)\d+/g)),
  };
}
