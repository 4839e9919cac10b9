import type { Area, Argument, Command } from '../../src/commands/framework';

const NOTICE = '<!-- Written by "npm run generate" from the declarations in src/commands. -->';

const COMMANDS_INTRODUCTION = `
Every command takes one argument object. With a tree row, a \`Uri\`, nothing, or \`interactive: true\`, it asks
for what it lacks, confirms what is destructive and shows its result. With any other object it never prompts,
unless the cluster is [protected](safety.md), and it returns plain JSON or rejects.

\`\`\`ts
await vscode.commands.executeCommand('kubeops.scale', { cluster: 'dev', kind: 'deploy', name: 'shop/web', replicas: 3, wait: true });
\`\`\`

- All take \`cluster\` (an alias, by default \`default\`) and \`connection\` ([fields](connections.md) that overlay it).
  Times are in seconds, and flags are false unless shown. An argument that a command does not know is an error.
- A **target** is \`kind\`, \`name\`, \`namespace\` and optionally \`apiVersion\`. \`kind\` may be \`StatefulSet\`,
  \`statefulsets\`, \`stateful_set\`, \`sts\` or \`statefulsets.apps\`, and \`name\` may be \`namespace/name\`. The namespace
  is the call's, else the alias's, else the context's, else \`default\`.
- **Write options** are \`dryRun\`, \`wait\` (until it is [ready](health.md), or gone) and \`timeout\` (600; 0 means no limit).
- An **Outcome** is \`{ action, ref, object, warnings, changeId }\`. \`action\` is \`created\`, \`configured\`, \`unchanged\`,
  \`deleted\`, \`absent\`, \`skipped\`, \`failed\` or \`unknown\` (the answer was lost). \`ref\` is itself a target.
  In a dry run, \`warnings\` hold all that a review would say, such as [whether the pods will start](review.md#whether-the-pods-will-start).
- An **error** has a \`code\`: \`InvalidArgument\`, \`InvalidConfig\`, \`InvalidManifest\`, \`Unreachable\`, \`Unauthorized\`,
  \`Forbidden\`, \`NotFound\`, \`Conflict\`, \`Rejected\`, \`Protected\`, \`Blocked\`, \`Failed\`, \`Timeout\` or \`Cancelled\`.
  If part of a batch fails, its \`outcomes\` say what happened to each object.
- Only \`get\`, \`list\` and \`readManifest\` return Secret values. An integer too large for a JavaScript number is a string.
`;

const TARGET = ['kind', 'name', 'namespace', 'apiVersion'];
const WRITE_OPTIONS = ['dryRun', 'wait', 'timeout'];

export function commandReference(areas: readonly Area[]): string {
  const sections = areas.flatMap(({ title, commands }) => [
    `## ${title}`,
    ...commands.filter(({ summary }) => summary).map(commandSection),
  ]);
  return [NOTICE, '# Commands', COMMANDS_INTRODUCTION, ...sections].join('\n\n');
}

function lineOf({ doc, fallback }: Argument): string {
  return fallback ? `${doc} Default: \`${JSON.stringify(fallback).replaceAll('"', '')}\`.` : doc;
}

function commandSection({ id, title, summary = '', returns, args }: Command): string {
  const docs = new Map(args.map((arg) => [arg.key, lineOf(arg)]));
  const defaultKind = args.find(({ key }) => key === 'kind')?.fallback as string | undefined;
  const takes = (keys: string[]) =>
    keys.every((key) => docs.has(key)) && keys.every((key) => docs.delete(key));
  takes(['cluster', 'connection']);
  const common = [
    takes(TARGET) && `a target${defaultKind ? ` (a \`${defaultKind}\` by default)` : ''}`,
    takes(WRITE_OPTIONS) && 'write options',
  ].filter(Boolean);
  return [
    `### \`kubeops.${id}\``,
    [
      `**${title}**:`,
      summary,
      common.length > 0 && `Takes ${common.join(' and ')}.`,
      returns && `Returns ${returns.replace(/\.$/, '')}.`,
    ]
      .filter(Boolean)
      .join(' '),
    [...docs].map(([key, doc]) => `- \`${key}\`: ${doc}`).join('\n'),
  ].join('\n\n');
}

export function settingsReference(areas: readonly Area[]): string {
  const sections = areas.flatMap(({ title, settings }) => {
    if (!settings) return [];
    const rows = Object.entries(settings).map(([name, setting]) => {
      const fallback =
        setting.default === undefined || setting.default === null
          ? ''
          : `\`${JSON.stringify(setting.default)}\``;
      const description = setting.markdownDescription
        .replace(/`#([\w.]+)#`/g, '`$1`')
        .replace(/\s+/g, ' ')
        .replaceAll('|', '\\|');
      return `| \`${name}\`${setting.restricted ? ' †' : ''} | ${fallback} | ${description} |`;
    });
    return [
      `## ${title}`,
      ['| Setting | Default | Meaning |', '| - | - | - |', ...rows].join('\n'),
    ];
  });
  return [
    NOTICE,
    '# Settings',
    'A † marks a setting that an untrusted workspace cannot set.',
    ...sections,
  ].join('\n\n');
}
