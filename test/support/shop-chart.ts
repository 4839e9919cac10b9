// A correct chart that uses what real ones do: tpl, range, index, a library, a subchart and global.
const chart = (name: string, more = '') => `apiVersion: v2\nname: ${name}\nversion: 1.0.0\n${more}`;

export const SHOP_CHART = {
  'Chart.yaml': chart(
    'shop',
    `appVersion: "2.1"
dependencies:
  - { name: lib, version: 1.0.0 }
  - name: cache
    alias: sessions
    version: 1.0.0
    condition: sessions.enabled
    import-values: [connection]
`,
  ),
  'values.yaml': `global:
  registry: localhost
# How many pods to run.
replicas: 1
logLevel: info
image:
  repository: busybox
  tag: "1"
port: 80
greeting: "Hello from {{ .Values.town }}"
town: Leeds
motto: fair
feature-flags:
  dark-mode: true
x-limits: &limits
  memory: 64Mi
resources:
  limits: *limits
env:
  - name: A
    value: a
ports:
  metrics: { number: 9090 }
podLabels: {}
ingress:
  enabled: false
sessions:
  enabled: true
  size: 2
`,
  'values.schema.json': JSON.stringify({
    type: 'object',
    properties: {
      replicas: { type: 'integer', minimum: 0 },
      logLevel: { $ref: '#/definitions/level' },
      image: {
        additionalProperties: false,
        required: ['repository'],
        properties: {
          repository: {},
          tag: { type: 'string' },
          digest: { description: 'Pins it.' },
        },
      },
    },
    definitions: { level: { enum: ['debug', 'info'], description: 'How much to log.' } },
  }),
  'values-prod.yaml': 'replicas: 3\nglobal:\n  registry: localhost\n',
  'files/motto.txt': 'Always {{ .Values.motto }}',
  'templates/_helpers.tpl': `{{/* The name of every object. */}}
{{- define "shop.name" -}}
{{ default .Release.Name .Values.nameOverride | trunc 63 }}
{{- end }}
{{- define "shop.probe" -}}
tcpSocket:
  port: {{ .port }}
{{- end }}
`,
  'templates/NOTES.txt': 'Visit {{ include "shop.name" . }}.\n',
  'templates/config.yaml': `apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "shop.name" . }}
data:
  level: {{ .Values.logLevel | quote }}
  greeting: {{ tpl .Values.greeting . | quote }}
  motto: {{ tpl (.Files.Get "files/motto.txt") . | quote }}
  dark: {{ index .Values "feature-flags" "dark-mode" | quote }}
  cache: {{ .Values.cachePort | quote }}
  zone: {{ (.Values.placement).zone | quote }}
  tier: {{ dig "tier" "name" "none" .Values.AsMap | quote }}
  team: {{ .Values.global.team | quote }}
  {{- if .Values.ingress.enabled }}
  host: {{ .Values.ingress.host }}
  {{- end }}
  {{- if hasKey .Values "extra" }}
  extra: {{ .Values.extra.text }}
  {{- end }}
`,
  'templates/web.yaml': `{{- $name := include "shop.name" . }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $name }}
spec:
  replicas: {{ .Values.replicas }}
  selector:
    matchLabels:
      {{- include "lib.labels" . | nindent 6 }}
  template:
    metadata:
      annotations:
        sum: {{ include (print $.Template.BasePath "/config.yaml") . | sha256sum | quote }}
      labels:
        {{- include "lib.labels" . | nindent 8 }}
        {{- with .Values.podLabels }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: {{ .Chart.Name }}
          image: {{ include "lib.image" (dict "image" .Values.image "root" $) }}
          envFrom:
            - configMapRef:
                name: {{ $name }}
          env:
            {{- range .Values.env }}
            - name: {{ .name }}
              value: {{ .value | quote }}
            {{- end }}
          ports:
            - containerPort: {{ .Values.port }}
            {{- range $key, $port := .Values.ports }}
            - name: {{ $key }}
              containerPort: {{ $port.number }}
            {{- end }}
          readinessProbe:
            {{- include "shop.probe" (dict "port" .Values.port) | nindent 12 }}
          resources:
            {{- toYaml .Values.resources | nindent 12 }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ $name }}
spec:
  selector:
    {{- include "lib.labels" . | nindent 4 }}
  ports:
    - port: {{ .Values.port }}
`,
  'charts/lib/Chart.yaml': chart('lib', 'type: library\n'),
  'charts/lib/templates/_lib.tpl': `{{- define "lib.labels" -}}
app: {{ .Release.Name }}
{{- end }}
{{- define "lib.image" -}}
{{ .root.Values.global.registry }}/{{ .image.repository }}:{{ .image.tag }}
{{- end }}
`,
  'charts/cache/Chart.yaml': chart('cache'),
  'charts/cache/values.yaml':
    'size: 1\n# What to drop first.\npolicy: oldest\nexports:\n  connection:\n    cachePort: 6379\n',
  'charts/cache/templates/cache.yaml': `apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}-cache
data:
  size: {{ .Values.size | quote }}
  policy: {{ .Values.policy }}
  registry: {{ .Values.global.registry }}
`,
};

export type ChartFileName = keyof typeof SHOP_CHART;

/** The chart's files, with one text replaced in one of them. */
export function shopChartWith(name: ChartFileName, from: string, to: string) {
  if (!SHOP_CHART[name].includes(from)) throw new Error(`${name} has no "${from}".`);
  return { ...SHOP_CHART, [name]: SHOP_CHART[name].replace(from, () => to) };
}
