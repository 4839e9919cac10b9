import { expect, test } from 'vitest';
import { alignWithTemplate, doubtAbout, type TemplateAction } from '../../src/ops/manifest';

/** A language of its own: `<role>`, `<lines 4>` with an indentation, and `<lines 4 key>` with a key. */
function placed(template: string, output: string, marked: string) {
  const actions = [...template.matchAll(/<(\w+)(?: (\d+))?(?: (\w+))?>/g)].map(
    ({ index, 0: whole, 1: role, 2: indent, 3: key }): TemplateAction => ({
      start: index,
      end: index + whole.length,
      role: role as TemplateAction['role'],
      indent: indent ? Number(indent) : undefined,
      keys: key ? new Set([key]) : undefined,
    }),
  );
  const start = output.indexOf('¦');
  const text = output.replace('¦', '');
  const place = alignWithTemplate(template, actions, text)({ start, end: start + marked.length });
  const line = template.slice(0, place.start).split('\n').length;
  return `${line} ${place.match} ${template.slice(place.start, place.end)}`;
}

const PROBES = `spec:
<if>
  probe: <lines 4>
<else>
  probe:
    httpGet:
      path: /
      port: <word>
<end>
  name: x
`;

test.each([
  [
    'a key below lines that were left out and added',
    'a: 1\n<if>\nb: 2\n<end>\nc:\n  <lines 2>\nd: <word>\n',
    'a: 1\nc:\n  x: 1\n  d: 2\n¦d: 3\n',
    'd',
    '7 text d',
  ],
  [
    'a printed value',
    'a: 1\nb: "<word>:<word>"\n',
    'a: 1\nb: ¦"x:y"\n',
    '"x:y"',
    '2 action "<word>:<word>"',
  ],
  [
    'a line of a block',
    'c:\n  <lines 2>\nd: 1\n',
    'c:\n  x: 1\n  ¦d: 1\nd: 1\n',
    'd',
    '2 action <lines 2>',
  ],
  [
    'a later round of a loop',
    'l:\n<loop>\n- name: <word>\n  <if>\n  port: 1\n  <end>\n<end>\nm:\n- name: z\n  port: 1\n',
    'l:\n- name: a\n- name: b\n  ¦port: 1\n- name: c\nm:\n- name: z\n  port: 1\n',
    'port',
    '5 text port',
  ],
  [
    'the branch that explains all of its lines',
    PROBES,
    'spec:\n  probe:\n    httpGet:\n      path: /\n      ¦port: 80\n  name: x\n',
    'port',
    '8 text port',
  ],
  [
    'a block that resembles the other branch',
    PROBES,
    'spec:\n  probe:\n    httpGet:\n      ¦pth: /\n      port: 80\n  name: x\n',
    'pth',
    '3 action <lines 4>',
  ],
  [
    'one of two blocks, by its indentation',
    'a:\n  b:\n<lines 4>\n<lines 2>\n',
    'a:\n  b:\n    x: 1\n  ¦y: 1\n',
    'y',
    '4 action <lines 2>',
  ],
  [
    'one of two blocks, by its keys',
    'a:\n<lines 2 x>\n<lines 2 y>\n',
    'a:\n  x: 1\n  ¦y: 1\n',
    'y',
    '3 action <lines 2 y>',
  ],
  ['either of two blocks', 'a:\n<lines 2>\n<lines 2>\n', 'a:\n  ¦y: 1\n', 'y', '2 guess <lines 2>'],
  [
    'one document of several',
    'kind: A\nx: 1\n---\nkind: B\nx: 1\n',
    'kind: B\n¦x: 1\n',
    'x',
    '5 text x',
  ],
  [
    'a definition by its use',
    '<define>\na: 1\n<end>\n<lines>\n',
    '¦a: 1\n',
    'a',
    '4 action <lines>',
  ],
  [
    'a printed key',
    'd:\n<loop>\n  <word>: <word>\n<end>\n',
    'd:\n  a: 1\n  ¦b: 2\n',
    'b',
    '3 action <word>: <word>',
  ],
  [
    'lines that end in CRLF',
    'a: 1\r\n<if>\r\nb: 2\r\n<end>\r\n',
    'a: 1\r\n¦b: 2\r\n',
    'b',
    '3 text b',
  ],
  [
    'nothing for a line that no line explains',
    'a: 1\nb: 2\n',
    'a: 1\n¦z: 0\nb: 2\n',
    'z',
    '1 unknown a: 1',
  ],
])('finds %s', (_, template, output, marked, expected) => {
  expect(placed(template, output, marked)).toBe(expected);
});

test('a very long template is searched by its text alone', () => {
  const template = Array.from({ length: 5000 }, (_, at) => `key${at}: 1\n`).join('');
  expect(placed(template, template.replace('key4000', '¦key4000'), 'key4000')).toBe(
    '4001 text key4000',
  );
});

test('doubt is put into words, without the value', () => {
  const place = { start: 0, end: 0, actions: [] };
  expect(doubtAbout({ ...place, match: 'action' }, 'a: 1')).toBe('');
  expect(doubtAbout({ ...place, match: 'unknown' }, '  - token: secret')).toBe(
    ' It is not known which line of the template made the rendered "token".',
  );
});
