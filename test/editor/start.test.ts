import { join } from 'node:path';
import { expect, test } from 'vitest';
import { startCodeServer } from '../../scripts/editor/code-server';
import { serveLoginLink } from '../../scripts/editor/login-link';
import { tempFolder } from '../support';

test("npm start's editor opens only for someone who has its link", async ({ onTestFinished }) => {
  const folder = tempFolder();
  const profile = { userData: folder, extensions: join(folder, 'extensions') };
  const password = 'made-up-for-this-test';
  const { authority, stop } = await startCodeServer(profile, {
    env: { PATH: process.env.PATH, HOME: folder },
    password,
  });
  onTestFinished(stop);
  const page = new URL(`http://${authority}/?folder=${folder}`);
  const { link, close } = await serveLoginLink(page, password);
  onTestFinished(() => void close());
  const visit = (url, cookie = '') => fetch(url, { redirect: 'manual', headers: { cookie } });

  expect((await visit(page)).headers.get('location')).toContain('login');
  expect((await visit(new URL('/guess', link))).status).toBe(404);
  const { headers } = await visit(link);
  expect(headers.get('location')).toBe(page.href);
  const [cookie, ...attributes] = headers.get('set-cookie').split('; ');
  expect(attributes).toEqual(['Path=/', 'SameSite=Lax']);
  // Such a cookie would be checked anew, and slowly, for each of a page's files.
  expect(cookie).not.toContain('argon2');
  expect((await visit(page, cookie)).status).toBe(200);
});
