import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { readInput, readVariables, renderTemplate } from '../../src/ops';

const folder = join(import.meta.dirname, '../fixtures/jinja');
const read = (name: string) => readFileSync(join(folder, name), 'utf8');
const render = async (text, context = {}, dialect?) =>
  (await renderTemplate({ text, file: 't.yaml.j2' }, context, dialect)).text;
const errorOf = (rendering: Promise<unknown>) =>
  rendering.then(
    () => expect.unreachable(),
    (error) => error,
  );

// scripts/record-jinja.py has recorded the results from the real programs.
const cases = JSON.parse(read('cases.json'));
const variables = await readVariables({ text: cases.variables.join('\n') });

describe.each(['jinja', 'ansible'])('as %s renders it', (dialect) => {
  test.each(Object.entries(cases[dialect]))('%s', async (template, expected) => {
    const rendering = render(template, variables, dialect);
    if (expected !== null) expect(await rendering).toBe(expected);
    else expect(await errorOf(rendering)).toMatchObject({ code: 'InvalidManifest' });
  });
});

test.each([
  ['values', { version: '2.0', ratio: '2.0', debug: 'off', order: 'web;db;cache;' }],
  ['arguments', { size: 'medium', script: 'set -e\nmake\n' }],
  [
    'filters',
    {
      format: 'db:5432',
      quote: "echo 'two words'",
      ternary: 'tls',
      regex_replace: 'feature-login',
      to_nice_yaml: 'log:\n    level: info\n',
    },
  ],
])('a manifest with %s needs no dialect', async (name, data) => {
  const input = {
    paths: [join(folder, `jinja-${name}.yaml.j2`)],
    variablesFor: () => readVariables({ text: read('jinja-variables.yaml') }),
  };
  const [{ object }] = await readInput(input, new AbortController().signal);
  expect(object.data).toEqual(data);
});

describe('Salt', () => {
  const pillar = { app: { ports: [80, 443], name: 'é"', on: true } };

  test.each([
    ["{{ salt['pillar.get']('app:ports:1') }} {{ salt.pillar.get('app:no', 1) }}", '443 1'],
    ["{{ salt['grains.get']('os') }}|{{ pillar | traverse('app/on', 0, '/') }}", '|True'],
    ['{{ pillar.app | yaml }}', `{name: é", 'on': true, ports: [80, 443]}`],
    ['{{ pillar.app.ports | yaml(False) }}', '- 80\n- 443'],
    ['{{ pillar.app | json }}', '{"name": "é\\"", "on": true, "ports": [80, 443]}'],
    ["{{ {'b': 1, 'a': 2} | tojson }} {{ ['a', 'A'] | unique }}", `{"b": 1, "a": 2} ['a', 'A']`],
    [`{{ ['a"', none, 2.0, true] | map('yaml_encode') | join(' ') }}`, '"a\\"" null 2.0 true'],
    [`{{ 1 | yaml_dquote }} {{ "it's" | yaml_squote }}`, `"1" 'it''s'`],
    ["{{ ['yes', 'on', 2, none] | map('to_bool') | list }}", '[True, False, True, False]'],
    ["{{ 'abcd' | regex_search('^(.*)BC(.*)$', ignorecase=True) }}", "('a', 'd')"],
    ["{{ 'abcd' | regex_match('bc') }} {{ 'a' | sequence }} {{ [1, 4] | avg }}", "None ['a'] 2.5"],
    [
      "{{ 'a' | base64_encode }} {{ ('a' | sha256)[:8] }} {{ '5.0' | to_num }}",
      'YQ== ca978112 5.0',
    ],
    ["{{ 'random' | uuid }}", '3652b285-26ad-588e-a5dc-c2ee65edc804'],
    ['{% load_yaml as a %}\nb: {{ 1 + 1 }}\n{% endload %}{{ a.b + 1 }}', '3'],
    ['#jinja2: {"trim_blocks": true}\n{% if 1 %}\na{% endif %}', 'a'],
  ])('%s', async (template, expected) => {
    expect(await render(template, { pillar }, 'salt')).toBe(expected);
  });
});

describe('variables', () => {
  test("a call's JSON has exact integers, and a render does not change it", async () => {
    const context = { n: 2, half: 0.5, big: 2n ** 63n - 1n, list: [] };
    expect(await render('{{ [n, half, big] }}{% do list.append(1) %}{{ list }}', context)).toBe(
      '[2, 0.5, 9223372036854775807][1]',
    );
    expect(context.list).toEqual([]);
  });

  test('a file with a byte order mark and CRLF reads like a clean one', async () => {
    const context = await readVariables({ text: '\ufeff{\r\n\t"a": [2.0, 1e3]\r\n}' });
    expect(await render('\ufeff{% if 1 %}\r\n{{ a }}\r\n{% endif %}', context, 'ansible')).toBe(
      '[2.0, 1000.0]\n',
    );
  });

  test("Ansible's !unsafe text is no template, and its vault is never taken for text", async () => {
    const context = await readVariables({
      text: 'a: !unsafe "{{ $labels.job }}"\nb: !vault |\n  $ANSIBLE_VAULT;1.1\nc: "x{{ d }}"',
    });
    expect(await render('{{ a }}', context, 'ansible')).toBe('{{ $labels.job }}');
    await expect(render('{{ b | b64encode }}', context)).rejects.toThrow('Ansible Vault');
    await expect(render('\n{{ c }}', context, 'ansible')).rejects.toThrow(
      't.yaml.j2:2:4: In the variable "c": "d" is undefined.',
    );
  });

  test.each([
    ['a: 1\nb: [', 2],
    ['- a', 1],
  ])('%j is refused with its line', async (text, line) => {
    expect(await errorOf(readVariables({ text, file: 'v.yaml' }))).toMatchObject({
      location: { file: 'v.yaml', line },
    });
  });

  test.each([
    ['```yaml\na: 1\n```\n', 1, 'This is a Markdown fence'],
    ['a: 1\n```\n', 2, 'This is a Markdown fence'],
    ['```json\n{"a": 1}\n```\n', 1, 'This is a Markdown fence'],
    ['a:\u00a01\n', 1, 'This line has a no-break space'],
    ['a: 1\nb:\u00a02\nc: 3\n', 2, 'This line has a no-break space'],
    ['a:\n\u00a0\u00a0b: 1\n', 2, 'This line has a no-break space'],
  ])('%j is told what was pasted along', async (text, line, words) => {
    expect(await errorOf(readVariables({ text, file: 'v.yaml' }))).toMatchObject({
      message: expect.stringContaining(words),
      location: { line },
    });
  });

  test('a no-break space in a value is kept', async () => {
    const context = await readVariables({ text: 'a: 1\u00a0km' });
    expect((await renderTemplate({ text: '{{ a }}' }, context)).text).toBe('1\u00a0km');
  });
});

describe('faults', () => {
  test.each([
    ['{{ tag }}', 'tag', '"tag" is undefined.'],
    ['{{ tag|b64encode }}', 'tag', '"tag" is undefined.'],
    ['{{ "v" ~ app.tag }}', 'app.tag', '"app.tag" is undefined.'],
    ['{% if tag.name %}{% endif %}', 'tag', '"tag" is undefined.'],
    ['{{ app.key | nope }}', 'nope', 'There is no filter "nope".'],
    ['{{ app.key | indent(wide=2) }}', 'indent', 'There is no argument "wide".'],
    ['{{ app.key + 1 }}', 'app', '"+" does not take str and int.'],
    ['{{ app.key | from_json }}', 'from_json', 'The text is not valid JSON.'],
    ['{% for %}', '%}', 'Jinja expects a name here, not "%}".'],
    ['{% for a in b %}', 'for', 'This "for" has no "endfor".'],
    [
      '{% include "a" %}',
      'include',
      'A template cannot read another file, so "include" is not available.',
    ],
  ])('%s is named at its place, without any value', async (written, place, reason) => {
    const error = await errorOf(render(`a: 1\nb: ${written}\n`, { app: { key: 'hunter2' } }));
    expect(error.message).toBe(`t.yaml.j2:2:${written.indexOf(place) + 4}: ${reason}`);
  });

  test.each([
    [
      "{% for a in range(999) %}{% for b in range(999) %}{% do 'a' * 99999 %}{% endfor %}{% endfor %}",
      '2 million steps',
    ],
    ['{{ range(10 ** 10) }}', 'limit of 2 million'],
    ["{{ 'a' * 10 ** 10 }}", 'limit of 4 MB'],
    ['{{ 9 ** (9 ** 9) }}', 'too large'],
    ['{% macro m() %}{{ m() }}{% endmacro %}{{ m() }}', 'without end'],
    ['{% set l = [] %}{% do l.append(l) %}{{ l }}', 'without end'],
  ])('%s ends', async (template, reason) => {
    await expect(render(template)).rejects.toThrow(reason);
  });
});

test('a rendered line leads back to the template’s', async () => {
  const rendered = await renderTemplate(
    { text: '{% for n in range(5) %}\n- {{ n }}\n{% endfor %}\nport: {{ 1 }}\n' },
    {},
  );
  const start = rendered.text.indexOf('port');
  expect(rendered.placeOf!({ start, end: start + 4 }).start).toBe(
    rendered.template!.indexOf('port'),
  );
});
