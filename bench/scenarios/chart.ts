import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { output } from '../../scripts/machine/processes';
import { HELMS, installBundle, programOf } from '../../scripts/machine/programs';
import { figureTable, median, timings, whole } from '../report';
import { expectCount, repeat, type Bench, type Scenario } from '../scenario';
import { numbered } from '../tools/fixtures';

const TRIES_PER_RUN = 5;
/** The editor waits this long after a keystroke before it renders. */
const TYPING_PAUSE_MS = 300;

const HELPERS = `{{- define "big.labels" -}}
app.kubernetes.io/name: {{ .Chart.Name }}
app.kubernetes.io/instance: {{ .Release.Name }}
{{- end }}
`;

const valuesOf = (key: string) => `${key}:
  replicas: 1
  image: busybox
  env: { LEVEL: info }
  resources: { limits: { memory: 64Mi } }
`;

const templateOf = (key: string) => `apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}-${key}
  labels:
    {{- include "big.labels" . | nindent 4 }}
spec:
  replicas: {{ .Values.${key}.replicas }}
  selector:
    matchLabels:
      {{- include "big.labels" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "big.labels" . | nindent 8 }}
    spec:
      containers:
        - name: main
          image: {{ .Values.${key}.image | quote }}
          env:
            {{- range $name, $value := .Values.${key}.env }}
            - name: {{ $name }}
              value: {{ $value | quote }}
            {{- end }}
          {{- with .Values.${key}.resources }}
          resources:
            {{- toYaml . | nindent 12 }}
          {{- end }}
`;

/** Misspells `replicas`, and times the mark on it, and then the completion of `.Values.` */
function type({ editor }: Bench, file: string) {
  return editor.observe(() =>
    editor.evaluate(
      async ({ commands, languages, window, Range, Uri }, { file, pause }) => {
        const shown = await window.showTextDocument(Uri.file(file));
        const { document } = shown;
        const at = document.positionAt(document.getText().indexOf('replicas'));
        const marks: number[] = [];
        for (const [letter, wanted] of [
          ['x', 1],
          ['r', 0],
        ] as const) {
          await shown.edit((edit) => edit.replace(new Range(at, at.translate(0, 1)), letter));
          const typed = performance.now();
          while (languages.getDiagnostics(document.uri).length !== wanted)
            await new Promise((resolve) => setTimeout(resolve, 2));
          marks.push(performance.now() - typed - pause);
        }
        const started = performance.now();
        const { items } = await commands.executeCommand<{ items: unknown[] }>(
          'vscode.executeCompletionItemProvider',
          document.uri,
          document.positionAt(document.getText().indexOf('.Values.') + '.Values.'.length),
        );
        return { ms: marks[0] ?? NaN, completion: performance.now() - started, size: items.length };
      },
      { file, pause: TYPING_PAUSE_MS },
    ),
  );
}

export const chart: Scenario = async (bench) => {
  const [bundle] = HELMS.slice(-1);
  if (!bundle) throw new Error('No helm is listed.');
  await installBundle(bundle);
  const helm = programOf(bundle, 'helm');
  const keys = numbered('part', bench.size(100)).map((name) => name.replace('-', ''));
  const folder = join(await bench.editor.freshWindow({ 'kubeops.helm.path': helm }), 'big');
  await mkdir(join(folder, 'templates'), { recursive: true });
  const files = [
    ['Chart.yaml', 'apiVersion: v2\nname: big\nversion: 1.0.0\n'],
    ['values.yaml', keys.map(valuesOf).join('')],
    ['templates/_helpers.tpl', HELPERS],
    ...keys.map((key) => [`templates/${key}.yaml`, templateOf(key)] as const),
  ] as const;
  for (const [name, text] of files) await writeFile(join(folder, name), text);

  const file = join(folder, `templates/${keys[0] ?? ''}.yaml`);
  await type(bench, file);
  const runs = await repeat(bench.runs * TRIES_PER_RUN, async () => {
    const started = performance.now();
    await output(helm, ['template', 'big', folder]);
    return { helm: performance.now() - started, ...(await type(bench, file)) };
  });
  for (const { size } of runs) expectCount('suggestions', size, keys.length);
  const [what, ofHelm] = [`${whole(keys.length)} templates`, runs.map((run) => run.helm)];
  return figureTable([
    {
      what: `${what}: completion`,
      ours: runs.map((run) => run.completion),
      target: { atMost: 50 },
    },
    {
      what: `${what}: marks, after the pause`,
      ...timings(runs),
      peers: { 'helm template': ofHelm },
      target: { atMost: Math.round(median(ofHelm)) + 100 },
    },
  ]);
};
