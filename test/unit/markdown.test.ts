import MarkdownIt from 'markdown-it';
import { expect, test } from 'vitest';
import { codeBlock, inline, markdownTable } from '../../src/ops/reports/markdown';

const renderer = new MarkdownIt({ html: true, linkify: true });
const { escapeHtml } = renderer.utils;
const withoutCodeSpans = (markdown) => renderer.render(markdown).replace(/<\/?code>/g, '');

const TEXTS = [
  '![x](https://example.test/a.png) and [y](z)',
  '<img src=x> <b>bold</b> &amp;',
  '# Heading',
  '1. first',
  '- item',
  '---',
  '> quote',
  'a | b \\| c \\',
  '`code` ``` *stars* _low_ ~~gone~~ DB_PASSWORD=***',
  '`@team` www.example.test me@example.test #12 https://example.test/a|b',
];

test.for(TEXTS)('%s stays text', (text) => {
  expect(withoutCodeSpans(inline(text))).toBe(`<p>${escapeHtml(text)}</p>\n`);
  expect(withoutCodeSpans(markdownTable(['A', 'B'], [[text, 'b']])[0])).toContain(
    `<td>${escapeHtml(text)}</td>\n<td>b</td>`,
  );
});

test('a line break starts nothing new', () => {
  expect(inline('a\n\n# b\u2028c')).toBe('a \\# b c');
});

test('a log cannot end its code block', () => {
  const [block] = codeBlock(['a\n```', '````', '# b']);
  expect(renderer.parse(block, {}).map(({ type }) => type)).toEqual(['fence']);
});
