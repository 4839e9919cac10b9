import { mkdir, stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { figureTable, timings, whole, type Figure } from '../report';
import { expectCount, repeat, type Bench, type Scenario } from '../scenario';
import { application, createDefinitions, createNamespace, numbered, yaml } from '../tools/fixtures';

const TRIES_PER_RUN = 5;
/** The editor waits this long after a keystroke before it checks. */
const TYPING_PAUSE_MS = 300;

const asDocuments = (objects: object[]) => objects.map(yaml).join('---\n');
const asList = (items: object[]) => yaml({ apiVersion: 'v1', kind: 'List', items });

function ofLines(lines: number, layout: (objects: object[]) => string): string {
  const each = layout([...application('a'), ...application('b')]).split('\n').length / 2 - 2;
  return layout(numbered('long', Math.ceil(lines / each)).flatMap(application));
}

/** Misspells the file's last `replicas`, and times the mark on it, then completion and hover there. */
function type({ editor }: Bench, file: string) {
  return editor.observe(() =>
    editor.evaluate(
      async ({ commands, languages, window, Range, Uri }, { file, pause }) => {
        const shown = await window.showTextDocument(Uri.file(file));
        const { document } = shown;
        const at = document.positionAt(document.getText().lastIndexOf('replicas'));
        const marks: number[] = [];
        const answers: { ms: number; size: number }[] = [];
        for (const [from, to, wanted] of [
          ['r', 'x', 1],
          ['x', 'r', 0],
        ] as const) {
          await shown.edit((edit) => edit.replace(new Range(at, at.translate(0, from.length)), to));
          const typed = performance.now();
          while (
            languages.getDiagnostics(document.uri).filter(({ code }) => code === 'unknown-field')
              .length !== wanted
          )
            await new Promise((resolve) => setTimeout(resolve, 2));
          marks.push(performance.now() - typed - pause);
        }
        for (const provider of ['CompletionItem', 'Hover']) {
          const started = performance.now();
          const answer = await commands.executeCommand<unknown[] | { items: unknown[] }>(
            `vscode.execute${provider}Provider`,
            document.uri,
            at,
          );
          const { length: size } = 'items' in answer ? answer.items : answer;
          answers.push({ ms: performance.now() - started, size });
        }
        return { check: marks[0] ?? NaN, completion: answers[0], hover: answers[1] };
      },
      { file, pause: TYPING_PAUSE_MS },
    ),
  );
}

async function figuresOf(bench: Bench, file: string, what: string): Promise<Figure[]> {
  await type(bench, file);
  const runs = await repeat(bench.runs * TRIES_PER_RUN, () => type(bench, file));
  for (const { completion, hover } of runs) {
    expectCount('suggestions', completion?.size, 6);
    expectCount('hovers', hover?.size, 1);
  }
  const quick = (name: 'completion' | 'hover') => ({
    what: `${what}: ${name}`,
    ours: runs.map((run) => run[name]?.ms ?? NaN),
    target: { atMost: 50 },
  });
  return [
    {
      what: `${what}: checks, after the pause`,
      ...timings(runs.map(({ check, hold }) => ({ ms: check, hold }))),
      target: { atMost: 100 },
    },
    quick('completion'),
    quick('hover'),
  ];
}

export const typing: Scenario = async (bench) => {
  const { api, editor, size } = bench;
  const [lines, manifests] = [size(5000), size(2000)];
  const namespace = await createNamespace(api);
  await createDefinitions(api, size(500));
  const folder = await editor.freshWindow({ 'kubeops.namespace': namespace });
  await mkdir(join(folder, 'apps'));
  for (const name of numbered('app', manifests))
    await writeFile(join(folder, 'apps', `${name}.yaml`), asDocuments(application(name)));
  const [documents, list] = [join(folder, 'documents.yaml'), join(folder, 'list.yaml')];
  await writeFile(documents, ofLines(lines, asDocuments));
  await writeFile(list, ofLines(lines, asList));
  await editor.command('kubeops.list', { kind: 'ConfigMap', namespace });

  const indexing = await editor.observe(() =>
    editor.evaluate(async ({ commands }) => {
      const started = performance.now();
      const found = await commands.executeCommand<unknown[]>(
        'vscode.executeWorkspaceSymbolProvider',
        'deploy/app-00000',
      );
      return { ms: performance.now() - started, found: found.length };
    }),
  );
  expectCount('symbols', indexing.found, 1);
  return figureTable([
    {
      what: `Index a workspace of ${whole(manifests)} manifests, once`,
      ...timings([indexing]),
      target: { atMost: 1500 },
    },
    ...(await figuresOf(bench, documents, `${whole(lines)} lines of documents`)),
    ...(await figuresOf(bench, list, `${whole(lines)} lines of one List`)),
    {
      what: 'The .vsix',
      unit: 'MB',
      ours: [(await stat(bench.vsix)).size / 1e6],
      target: { atMost: 2.5 },
    },
  ]);
};
