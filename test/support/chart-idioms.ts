// Small charts that helm installs, each in a style that is easy to misread.
const chart = (name: string, more = '') => `apiVersion: v2\nname: ${name}\nversion: 1.0.0\n${more}`;

const printing = (text: string, name = 'top') =>
  `apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: ${name}\ndata:\n  text: |\n    (${text})\n`;

/** A chart whose one template prints `text`. */
export const chartPrinting = (text: string, values = '', more: Record<string, string> = {}) => ({
  'Chart.yaml': chart('top'),
  'values.yaml': values,
  'templates/config.yaml': printing(text),
  ...more,
});

const schema = (content: object) => ({ 'values.schema.json': JSON.stringify(content) });

const withSubchart = (values: string, more: Record<string, string>) =>
  chartPrinting('a', values, {
    'Chart.yaml': chart('top', 'dependencies: [{ name: db, version: 1.0.0, condition: db.up }]\n'),
    'charts/db/Chart.yaml': chart('db'),
    'charts/db/templates/config.yaml': printing('{{ toJson .Values }}', 'db'),
    ...more,
  });

export const BUDGET_VERSION =
  'policy/{{ if .Capabilities.APIVersions.Has "policy/v1beta1" }}v1beta1{{ else }}v1{{ end }}';

export const budgetIn = (version: string) =>
  `apiVersion: ${version}\nkind: PodDisruptionBudget\nmetadata: { name: a }\nspec: { minAvailable: 1 }\n`;

const BROKEN = '{{ include "gone" . }}{{ .Values.nope }}';

export const CHART_IDIOMS = {
  'a comparison with nil': chartPrinting('{{ if ne .Values.ttl nil }}{{ .Values.ttl }}{{ end }}'),
  'a converted value that is tested later': chartPrinting(
    '{{ $size := int .Values.size }}{{ if gt $size 0 }}{{ $size }}{{ end }}',
  ),
  'a converted value that gets a default later': chartPrinting(
    '{{ $zone := .Values.zone | quote }}{{ default "a" $zone }}',
  ),
  'a loop that skips items': chartPrinting(
    '{{ range .Values.hosts }}{{ .name }}{{ if not .tls }}{{ continue }}{{ end }}{{ .tls }}{{ end }}',
    'hosts: [{ name: a }]',
  ),
  'a context with other values merged over it': chartPrinting(
    '{{ include "port" (merge (dict "Values" .Values.web) .) }}',
    'web: { port: 1 }',
    { 'templates/_port.tpl': '{{ define "port" }}{{ .Values.port }}{{ end }}' },
  ),
  'a switch in a dict that is set anew': chartPrinting(
    `{{ $state := dict "first" true }}{{ $_ := set $state "first" false }}{{ if $state.first }}${BROKEN}{{ end }}`,
  ),
  'a switch in the values that is set anew': chartPrinting(
    `{{ $_ := set .Values.web "up" false }}{{ if .Values.web.up }}${BROKEN}{{ end }}`,
    'web: { up: true }',
  ),
  'a template in a string': chartPrinting('{{ tpl "{{ .Values.town }}" . }}', 'town: Leeds'),
  'the whole context as JSON': chartPrinting('{{ toJson . | sha256sum }}', 'town: Leeds'),
  'values that a template replaces': chartPrinting('{{ .Values.tag }}', 'defaults: { tag: a }', {
    'templates/zz.yaml': '{{ $_ := set $ "Values" (mergeOverwrite .Values.defaults .Values) }}',
  }),
  'a computed name and the context in a dict': chartPrinting(
    '{{ include (print "by." "tag") (dict "root" $) }}',
    'tag: a',
    { 'templates/_by.tpl': '{{ define "by.tag" }}{{ .root.Values.tag }}{{ end }}' },
  ),
  'an API version that only old clusters have': chartPrinting('a', '', {
    'templates/budget.yaml': budgetIn(BUDGET_VERSION),
  }),
  'files that helm does not render': chartPrinting('a', '', {
    '.helmignore': '*.bak\ntemplates/old/\n',
    'templates/config.yaml.bak': BROKEN,
    'templates/old/config.yaml': BROKEN,
    'templates/.config.yaml.swp': BROKEN,
    'templates/_usage.tpl': `Use it so: ${BROKEN}`,
  }),
  'a strict schema and a subchart that is off': withSubchart('db: { up: false }', {
    'charts/db/values.yaml': 'size: 1',
    ...schema({ properties: { db: { additionalProperties: false, properties: { up: {} } } } }),
  }),
  "a strict schema and a subchart's own global": withSubchart('', {
    'charts/db/values.yaml': 'global: { zone: a }',
    ...schema({ additionalProperties: false, properties: { db: {} } }),
  }),
  'a schema that requires a subchart without values': withSubchart(
    '',
    schema({ required: ['db'] }),
  ),
  "a subchart's schema that requires a global": withSubchart('global: { zone: a }', {
    'charts/db/templates/config.yaml': printing('{{ .Values.global.zone }}', 'db'),
    'charts/db/values.schema.json': JSON.stringify({
      required: ['global'],
      properties: { global: { required: ['zone'] } },
    }),
  }),
  'a keyword beside $ref in draft 7': chartPrinting(
    '{{ .Values.port }}',
    'port: 1',
    schema({
      $schema: 'http://json-schema.org/draft-07/schema#',
      properties: { port: { $ref: '#/definitions/port', type: 'string' } },
      definitions: { port: { type: 'integer' } },
    }),
  ),
};
