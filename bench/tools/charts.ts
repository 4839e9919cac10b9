import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';

const TEMPLATE = `{{- range until (int .Values.objects) }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ $.Release.Name }}-{{ . }}
data:
  version: {{ $.Values.version | quote }}
{{- end }}
`;

/** Writes a chart of this many ConfigMaps, each of which holds the value `version`. Gives its path. */
export async function writeChart(parent: string, objects: number): Promise<string> {
  const chart = join(parent, `chart-${objects}`);
  await mkdir(join(chart, 'templates'), { recursive: true });
  await writeFile(join(chart, 'Chart.yaml'), 'apiVersion: v2\nname: shop\nversion: 1.0.0\n');
  await writeFile(join(chart, 'values.yaml'), `objects: ${objects}\nversion: first\n`);
  await writeFile(join(chart, 'templates/all.yaml'), TEMPLATE);
  return chart;
}
