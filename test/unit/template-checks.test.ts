import { expect, test } from 'vitest';
import {
  locationAt,
  templateCheck,
  type TemplateContext,
  type TemplateDialect,
} from '../../src/ops';
import { surroundingsFor } from '../support/language';

async function marks(text: string, variables: TemplateContext = {}, dialect?: TemplateDialect) {
  const source = { text, file: '/project/a.yaml.j2' };
  const find = await templateCheck(source, {
    variables,
    dialect,
    signal: new AbortController().signal,
  });
  return (await find(await surroundingsFor(''))).map(
    ({ severity, start, end }) =>
      `${locationAt(source, start).line} ${severity} ${text.slice(start, end)}`,
  );
}

const POD = `{# A comment with {{ and
   two lines #}
{% macro probe(port) -%}
{ tcpSocket: { port: {{ port }} } }
{%- endmacro %}
{% set note %}
image: in a block
{% endset %}
apiVersion: v1
kind: Pod
metadata:
  name: {{ name | default('}}') }}
  annotations:
    raw: '{% raw %}{% if {{ x }}{% endraw %}'
spec:
  containers:
{% for each in containers %}
    - name: {{ each }}
{% if each == 'db' %}
      image: postgres
      tty: {{ tty }}
{% else %}
      image: nginx
      tty: true
{% endif %}
      livenessProbe: {{ probe(port) }}
      resources:
        {{ resources | to_nice_yaml | indent(8) }}
{% endfor %}
  restartPolicy: Never
`;
const RIGHT = {
  name: 'a',
  containers: ['web', 'db', 'cache'],
  tty: false,
  port: 80,
  resources: { limits: { cpu: 1 } },
};

test.for(['jinja', 'ansible'] as const)(
  'under the rules of %s, a finding is on the line that made it',
  async (dialect) => {
    const given = (more: TemplateContext, text = POD) =>
      marks(text, { ...RIGHT, ...more }, dialect);
    expect(await given({})).toEqual([]);
    expect(await given({ name: 'A' })).toEqual(["12 error {{ name | default('}}') }}"]);
    expect(await given({ tty: 'maybe' })).toEqual(['21 error {{ tty }}']);
    expect(await given({ port: 0 })).toEqual(['26 error {{ probe(port) }}']);
    expect(await given({ resources: { limits: { cpu: 'x' } } })).toEqual([
      '28 error {{ resources | to_nice_yaml | indent(8) }}',
    ]);
    expect(await given({}, POD.replace('tty: true', 'tyt: true'))).toEqual(['24 error tyt']);
    expect(await given({}, POD.replace('Never', 'Nevre').replaceAll('\n', '\r\n'))).toEqual([
      '30 error Nevre',
    ]);
    expect(await given({ tty: 'a: b' })).toEqual([expect.stringMatching(/^21 error/)]);
  },
);

test('a template that does not render has one mark, which is a hint if it has no variables', async () => {
  const text = 'apiVersion: v1\nkind: {{ kind }}\n';
  expect(await marks(text)).toEqual(['2 hint kind']);
  expect(await marks(text, { other: 1 })).toEqual(['2 warning kind']);
});

test('a long template is checked too', async () => {
  const data = Array.from({ length: 30_000 }, (_, at) => `  key${at}: some text\n`).join('');
  const text = `apiVersion: v1\nkind: ConfigMap\nmetadata: { name: a }\ndata:\n${data}immutable: {{ 1 }}\n`;
  expect(await marks(text)).toEqual(['30005 error {{ 1 }}']);
});
