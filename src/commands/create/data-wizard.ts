import * as vscode from 'vscode';
import type { Answers } from '../../editor/ui/answers';
import { notify } from '../../editor/ui/notify';
import { ask, choosePaths, pick, separator, type Choice } from '../../editor/ui/prompts';
import {
  count,
  hasCode,
  keyProblem,
  messageWithHint,
  readDataSources,
  REGISTRY_SECRET,
  registryData,
  TLS_SECRET,
  type DataContent,
  type DataSources,
  type Entries,
} from '../../ops';

const DOCKER_HUB = 'https://index.docker.io/v1/';

export interface WizardContent extends DataContent {
  readonly appendHash?: boolean;
}

export function pickSecretType(title: string, answers: Answers): Promise<string | undefined> {
  const choices = [
    { label: 'Opaque', description: 'Values, files or an .env file', value: undefined },
    { label: 'Docker Registry', description: 'A login for pulling images', value: REGISTRY_SECRET },
    { label: 'TLS', description: 'A certificate and its key', value: TLS_SECRET },
  ];
  return pick(choices, { title, placeholder: 'Type of Secret', answers, sticky: true });
}

export async function askForContent(
  title: string,
  secret: boolean,
  type?: string,
): Promise<WizardContent> {
  if (type === REGISTRY_SECRET)
    return { type, entries: await readDataSources(await askForLogin(title)) };
  if (type === TLS_SECRET) return { type, entries: await readDataSources(await askForKeyPair()) };
  return { type, ...(await collectEntries(title, secret)) };
}

async function askForLogin(title: string): Promise<DataSources> {
  const check = (text: string) => (text.trim() ? undefined : 'This cannot be empty.');
  const server = (
    await ask({ title, prompt: "The registry's server.", value: DOCKER_HUB, check })
  ).trim();
  const username = (await ask({ title, prompt: `The user name on ${server}.`, check })).trim();
  const password = await ask({
    title,
    prompt: `The password or token of ${username}.`,
    password: true,
    check,
  });
  return { data: registryData({ server, username, password }) };
}

async function askForKeyPair(): Promise<DataSources> {
  const [certificate] = await choosePaths({ title: 'The certificate, in PEM form' });
  const [key] = await choosePaths({ title: 'Its private key, in PEM form' });
  return {
    files: [
      { key: 'tls.crt', path: certificate },
      { key: 'tls.key', path: key },
    ],
  };
}

type Step = { readonly appendHash: boolean } | (() => Promise<Entries>);

/** A step that fails or is dismissed leads back to the list, so that nothing typed before is lost. */
async function collectEntries(title: string, secret: boolean): Promise<WizardContent> {
  let entries: Entries = new Map();
  for (;;) {
    const step = await pick(stepsFrom(title, entries, secret), {
      title,
      placeholder: count(entries.size, 'key'),
      sticky: true,
    });
    if (typeof step !== 'function') return { entries, ...step };
    try {
      entries = await step();
    } catch (error) {
      if (hasCode(error, 'InvalidArgument', 'NotFound')) notify('error', messageWithHint(error));
      else if (!hasCode(error, 'Cancelled')) throw error;
    }
  }
}

function stepsFrom(title: string, entries: Entries, secret: boolean) {
  const step = (label: string, icon: string, value: Step, description?: string): Choice<Step> => ({
    label,
    description,
    value,
    iconPath: new vscode.ThemeIcon(icon),
  });
  const adding = (choose: () => Promise<DataSources>) => async () =>
    readDataSources(await choose(), entries);
  const without = (key: string) => () =>
    Promise.resolve(new Map([...entries].filter(([other]) => other !== key)));
  const add = [
    step(
      'Add a Value…',
      'add',
      adding(() => askForValue(title, entries, secret)),
    ),
    step(
      'Add Files…',
      'files',
      adding(async () => ({
        files: (await choosePaths({ title: 'Files to add', canSelectMany: true })).map((path) => ({
          path,
        })),
      })),
      'Each becomes a key',
    ),
    step(
      'Add an .env File…',
      'symbol-variable',
      adding(async () => ({ envFile: (await choosePaths({ title: 'An .env file' }))[0] })),
      'Each line becomes a key',
    ),
  ];
  const finish = [
    step('Create', 'check', { appendHash: false }),
    step(
      'Create with a Hash Suffix',
      'check',
      { appendHash: true },
      'The name changes whenever the content does',
    ),
  ];
  if (entries.size === 0) return [...add, ...finish.slice(0, 1)];
  const keys = [...entries].map(([key, value]) =>
    step(key, 'symbol-key', without(key), count(value.length, 'byte')),
  );
  return [...finish, ...add, separator('Choose a key to remove it'), ...keys];
}

async function askForValue(title: string, entries: Entries, secret: boolean): Promise<DataSources> {
  const key = await ask({
    title,
    prompt: 'The key.',
    check: (typed) =>
      entries.has(typed) ? `There already is a key "${typed}".` : keyProblem(typed),
  });
  return {
    data: {
      [key]: await ask({ title, prompt: `The value of ${key}, as plain text.`, password: secret }),
    },
  };
}
