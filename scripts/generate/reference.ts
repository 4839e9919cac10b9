import type { Area, Argument, Command } from '../../src/commands/framework';

const NOTICE = '<!-- Written by "npm run generate" from the declarations in src/commands. -->';

const COMMANDS_INTRODUCTION = `
Other extensions and keybindings can call every command on this page. A command takes one object of arguments. It returns plain JSON, or rejects with an error.

\`\`\`ts
await vscode.commands.executeCommand('kubeops.scale', { cluster: 'dev', kind: 'deploy', name: 'shop/web', replicas: 3, wait: true });
\`\`\`

Such a call asks no questions, unless the cluster is [protected](safety.md#protection). To make a command ask and show its result, as it does from a menu, add \`interactive: true\` or pass no argument.

## Arguments and results

- \`cluster\` is the name, or alias, of a cluster. The default is \`default\`. \`connection\` overrides that cluster's [connection fields](connections.md).
- A **target** is \`kind\`, \`name\`, \`namespace\` and optionally \`apiVersion\`. \`kind\` may be written as \`StatefulSet\`, \`statefulsets\`, \`stateful_set\`, \`sts\` or \`statefulsets.apps\`. \`name\` may be \`namespace/name\`.
- Without \`namespace\`, a target is in the cluster's default namespace. That comes from the cluster's settings, or else from its context, or else is \`default\`.
- The **write options** are \`dryRun\`, \`wait\` and \`timeout\`. \`wait\` waits until the object is [ready](health.md) or deleted. \`timeout\` is 600 by default, and 0 means no limit.
- Times are in seconds. Flags are false by default. An unknown argument is an error.
- An **Outcome** is \`{ action, ref, object, warnings, changeId }\`. \`action\` is \`created\`, \`configured\`, \`unchanged\`, \`deleted\`, \`absent\`, \`skipped\`, \`failed\` or \`unknown\`. The last means that the server's answer was lost. You can pass \`ref\` as a target. In a dry run, \`warnings\` has the warnings of the review, such as [whether the pods will start](review.md#whether-the-pods-will-start).
- An **error** has a \`code\`: \`InvalidArgument\`, \`InvalidConfig\`, \`InvalidManifest\`, \`Unreachable\`, \`Unauthorized\`, \`Forbidden\`, \`NotFound\`, \`Conflict\`, \`Rejected\`, \`Protected\`, \`Blocked\`, \`Failed\`, \`Timeout\` or \`Cancelled\`. If only some objects fail, the error's \`outcomes\` say what happened to each.
- [Secret values](safety.md#secret-values) are masked in the results of writes. An integer that is too large for a JavaScript number is returned as a string.
`;

const TARGET = ['kind', 'name', 'namespace', 'apiVersion'];
const WRITE_OPTIONS = ['dryRun', 'wait', 'timeout'];
const MANIFESTS = ['manifest', 'source', 'lines', 'recursive', 'template', 'templateContext'];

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
    id !== 'readManifest' && takes(MANIFESTS) && '[manifests](#kubeopsreadmanifest)',
    takes(WRITE_OPTIONS) && 'write options',
  ].filter((each) => each !== false);
  return [
    `### \`kubeops.${id}\``,
    [
      `**${title}**:`,
      summary,
      common.length > 0 && `Takes ${new Intl.ListFormat('en-GB').format(common)}.`,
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
