import { randomBytes } from 'node:crypto';
import { afterAll, beforeAll, type TestContext } from 'vitest';
import { kubectl, kubectlWith } from './kubectl';

export function uniqueName(prefix: string): string {
  return `${prefix}-${randomBytes(3).toString('hex')}`;
}

export interface TestNamespace {
  name: string;
  /** kubectl with this namespace as its default. */
  kubectl: typeof kubectl;
}

function unusedNamespace(prefix: string): TestNamespace {
  const name = uniqueName(prefix);
  return { name, kubectl: kubectlWith(`--namespace=${name}`) };
}

async function create({ name }: TestNamespace): Promise<void> {
  await kubectl('create', 'namespace', name);
  // Pods are refused until a controller has made this account.
  await kubectl(
    'wait',
    `--namespace=${name}`,
    'serviceaccount/default',
    '--for=create',
    '--timeout=60s',
  );
}

async function remove({ name }: TestNamespace): Promise<void> {
  await kubectl('delete', 'namespace', name, '--ignore-not-found', '--wait=false');
}

/** A namespace for the enclosing file or `describe`. Call it outside any test. */
export function useNamespace(prefix = 'test'): TestNamespace {
  const namespace = unusedNamespace(prefix);
  beforeAll(() => create(namespace));
  afterAll(() => remove(namespace));
  return namespace;
}

/** A namespace for one test, given that test's context. */
export async function freshNamespace(
  { onTestFinished }: Pick<TestContext, 'onTestFinished'>,
  prefix = 'test',
): Promise<TestNamespace> {
  const namespace = unusedNamespace(prefix);
  onTestFinished(() => remove(namespace));
  await create(namespace);
  return namespace;
}
