import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { expect, test } from 'vitest';
import { contributes } from '../../package.json';

const ROOT = join(import.meta.dirname, '../..');
const filesIn = (folder, pattern) =>
  readdirSync(join(ROOT, folder), { recursive: true })
    .filter((name) => pattern.test(name))
    .map((name) => join(ROOT, folder, name));
const pages = [join(ROOT, 'README.md'), join(ROOT, 'CHANGELOG.md'), ...filesIn('docs', /\.md$/)];
const proseOf = (page) => readFileSync(page, 'utf8').replace(/^```[^]*?^```/gm, '');
const found = (page, pattern) => [...proseOf(page).matchAll(pattern)].map(([, text]) => text);

const anchorsOf = (page) =>
  found(page, /^#+ (.*)$/gm).map((heading) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\d _-]/gu, '')
      .replaceAll(' ', '-'),
  );

const links = pages.flatMap((page) =>
  found(page, /\]\((?!https?:)([^)\s]+)\)/g).map((link) => {
    const [path, anchor] = link.split('#');
    const file = path ? resolve(dirname(page), path) : page;
    return { where: `${relative(ROOT, page)}: ${link}`, file, anchor };
  }),
);

test('every link leads to a file, and to a heading in it', () => {
  const broken = links.filter(
    ({ file, anchor }) => !existsSync(file) || (anchor && !anchorsOf(file).includes(anchor)),
  );
  expect(broken.map(({ where }) => where)).toEqual([]);
});

test('every page and picture is linked to', () => {
  const linked = new Set(links.map(({ file }) => file));
  expect(filesIn('docs', /\.(md|png)$/).filter((file) => !linked.has(file))).toEqual([]);
});

test('what a guide has in bold is the name of a command or a view', () => {
  const names = [
    ...contributes.commands.map(({ title }) => title),
    ...Object.values(contributes.views).flatMap((views) => views.map(({ name }) => name)),
  ];
  const bold = filesIn('docs/guides', /\.md$/).flatMap((page) => found(page, /\*\*(.+?)\*\*/g));
  expect(bold.length).toBeGreaterThan(0);
  expect(bold.filter((name) => !names.includes(name))).toEqual([]);
});
